// Keeps `navigator.clipboard` to the page's own session.
//
// Writing fires no event, so it is reported to record_copies.js. Reading could give another
// session's text, and in Firefox waits for ever on a prompt. So a page reads only what it wrote.

import { callInPage, wrap } from "./page_world.js";

/**
 * Runs in the page's world. It is safe to run again, for frames that are new.
 * @param {string} eventName
 */
function wrapClipboard(eventName) {
  /** @type {Record<string, string> | null} */
  let written = null;
  for (const type of ["copy", "cut"]) {
    /** @param {Event} event */
    const forget = (event) => {
      if (event.isTrusted) written = null;
    };
    addEventListener(type, forget, true);
  }

  /** @param {Record<string, string>} contents By media type. */
  function report(contents) {
    written = contents;
    dispatchEvent(new CustomEvent(eventName, { detail: JSON.stringify(contents) }));
  }

  function ownContents() {
    if (!written) throw new DOMException("Read permission denied.", "NotAllowedError");
    return written;
  }

  /** @type {Record<string, (original: () => unknown, argument: any) => Promise<unknown>>} */
  const replacements = {
    async writeText(original, text) {
      report({ "text/plain": String(text) });
      return original();
    },
    async write(original, /** @type {ClipboardItem[]} */ [item]) {
      await original();
      /** @type {Record<string, string>} */
      const contents = {};
      for (const type of item.types.filter((each) => each.startsWith("text/"))) {
        contents[type] = await (await item.getType(type)).text();
      }
      report(contents);
    },
    readText: async () => ownContents()["text/plain"] ?? "",
    read: async () => [new ClipboardItem(ownContents())],
  };

  /** @param {any} view */
  function wrapWindow(view) {
    // Only secure pages have this interface.
    const prototype = view.Clipboard?.prototype;
    for (const [name, replacement] of Object.entries(replacements)) {
      if (!prototype?.[name]) continue;
      wrap(prototype, name, (original, self, given) =>
        replacement(() => Reflect.apply(original, self, given), given[0]),
      );
    }
    for (const frame of view.document.querySelectorAll("iframe")) {
      if (frame.contentDocument) wrapWindow(frame.contentWindow);
    }
  }
  wrapWindow(window);
}

/** @param {{ event: string }} request */
export function main({ event }) {
  try {
    callInPage(wrapClipboard, event);
  } catch {
    // The page's policy forbids scripts from outside.
  }
}
