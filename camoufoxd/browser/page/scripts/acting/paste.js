// Plays a paste key to the page, with the session's own clipboard in place of the browser's.

import { takeBytes } from "../transfer.js";
import { focusedElement, windowOf } from "./aimed.js";
import { fireClipboardEvent, insertText } from "./inserting.js";

/**
 * @param {HTMLElement} target
 * @param {Record<string, string>} contents By media type.
 */
function paste(target, contents) {
  // An event that a script made has no default action.
  if (fireClipboardEvent(target, "paste", contents).isHandled) return;
  const { "text/plain": text, "text/html": html } = contents;
  if (html && target.isContentEditable) target.ownerDocument.execCommand("insertHTML", false, html);
  else if (text) insertText(target, text);
}

/** @param {{ key: KeyboardEventInit }} request The contents have been sent before, as JSON. */
export function main({ key }) {
  const contents = JSON.parse(takeBytes());
  // A key's handler may move the focus, as spreadsheets do to catch the paste.
  const focused = () => focusedElement() ?? document.documentElement;
  /** @param {string} type */
  const fireKey = (type) => {
    const options = { ...key, bubbles: true, cancelable: true, composed: true };
    return focused().dispatchEvent(new (windowOf(focused()).KeyboardEvent)(type, options));
  };
  if (fireKey("keydown")) paste(focused(), contents);
  fireKey("keyup");
}
