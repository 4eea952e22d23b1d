// Tells record_copies.js what the page writes with `navigator.clipboard`, which fires no event.

import { callInPage } from "./page_world.js";

/**
 * Runs in the page's world. Wrapping a window twice only reports each copy twice.
 * @param {string} eventName
 */
function wrap(eventName) {
  /** @param {Record<string, string>} contents */
  const report = (contents) =>
    dispatchEvent(new CustomEvent(eventName, { detail: JSON.stringify(contents) }));

  /** @param {ClipboardItem[]} items */
  async function reportItems([item]) {
    /** @type {Record<string, string>} */
    const contents = {};
    for (const type of item.types.filter((each) => each.startsWith("text/"))) {
      contents[type] = await (await item.getType(type)).text();
    }
    report(contents);
  }

  /** @type {Record<string, (argument: any) => unknown>} */
  const reporters = {
    writeText: (text) => report({ "text/plain": String(text) }),
    write: (items) => reportItems(items).catch(() => {}),
  };

  /** @param {any} view */
  function wrapWindow(view) {
    // Only secure pages have this interface.
    const prototype = view.Clipboard?.prototype;
    for (const [name, reporter] of Object.entries(reporters)) {
      if (!prototype?.[name]) continue;
      prototype[name] = new Proxy(prototype[name], {
        apply(original, self, given) {
          reporter(given[0]);
          return Reflect.apply(original, self, given);
        },
      });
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
    callInPage(wrap, event);
    return true;
  } catch {
    // The page's policy forbids scripts from outside.
    return false;
  }
}
