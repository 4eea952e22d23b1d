// The gateway dismisses dialogs and file choosers without telling, so the page's functions for them
// are wrapped. Returns what has happened since the last call.

import { ask } from "../watching/asking.js";
import { recordErrors } from "../watching/error_hooks.js";
import { recordRequests } from "../watching/request_hooks.js";
import { callInPage, wrap } from "./page_world.js";

/**
 * @typedef {{ accept: boolean, text: string | null }} Answer How to answer a dialog.
 * @typedef {{ answer: Answer, events: object[], chooser?: HTMLInputElement }} Watcher
 */

/**
 * Runs in the page's world, and returns JSON.
 * @param {Answer} answer
 */
function exchange(answer) {
  // upload.js reads `chooser` under this key too.
  const key = Symbol.for("cfxWatcher");
  /** @type {Watcher} */
  const watcher = Reflect.get(document, key) ?? { answer, events: [] };
  watcher.answer = answer;
  if (key in document) return JSON.stringify(watcher.events.splice(0));
  Object.defineProperty(document, key, { value: watcher });

  /** @param {object} event */
  const report = (event) => {
    if (watcher.events.length < 20) watcher.events.push(event);
  };
  /** @param {HTMLInputElement} input */
  const openChooser = (input) => {
    watcher.chooser = input;
    report({ kind: "chooser" });
  };

  // A popup that closed itself during one of our calls would take the whole session with it.
  wrap(window, "close", () => report({ kind: "close" }));
  for (const kind of ["alert", "confirm", "prompt"]) {
    wrap(window, kind, (_original, _this, [message = "", suggested = ""]) => {
      const { accept, text } = watcher.answer;
      report({ kind, message: String(message).slice(0, 500).toWellFormed(), accepted: accept });
      if (kind === "confirm") return accept;
      if (kind === "prompt") return accept ? (text ?? String(suggested)) : null;
    });
  }
  // The click of an input that is not in the document never reaches the window.
  wrap(HTMLElement.prototype, "click", (click, element) =>
    element.type === "file" ? openChooser(element) : click.call(element),
  );
  /** @param {Event} event */
  const onClick = (event) => {
    const input = /** @type {HTMLInputElement} */ (event.composedPath()[0]);
    if (input.type !== "file") return;
    event.preventDefault();
    openChooser(input);
  };
  addEventListener("click", onClick, true);
  return "[]";
}

/** @param {Answer & { maxBodyChars: number }} request */
export function main({ maxBodyChars, ...answer }) {
  try {
    if (ask(window, "cfx-errors") === null) {
      callInPage(recordErrors, null);
      callInPage(recordRequests, maxBodyChars);
    }
    return JSON.parse(callInPage(exchange, answer));
  } catch {
    // The page's policy forbids scripts from outside.
    return null;
  }
}
