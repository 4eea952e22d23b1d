// Puts text in at the caret all at once, without the browser's clipboard.

import { windowOf } from "./aimed.js";

/**
 * Dispatches a clipboard event. Returns its data, and whether the page handled it itself.
 * @param {Element} target
 * @param {"copy" | "paste"} type
 * @param {Record<string, string>} contents By media type.
 */
export function fireClipboardEvent(target, type, contents) {
  const view = windowOf(target);
  const options = { bubbles: true, cancelable: true, composed: true };
  // Firefox ignores `clipboardData`, and makes its own from `dataType` and `data`.
  const inFirefox = { dataType: "text/plain", data: contents["text/plain"] ?? "" };
  const clipboardData = new view.DataTransfer();
  const event = new view.ClipboardEvent(type, { ...options, ...inFirefox, clipboardData });
  const data = event.clipboardData ?? clipboardData;
  for (const [format, value] of Object.entries(contents)) {
    if (data.getData(format) !== value) data.setData(format, value);
  }
  const isHandled = !target.dispatchEvent(event);
  return { data, isHandled };
}

/**
 * Replaces the selection, with the events and the limits that real input has.
 * @param {Element} target The focused element.
 * @param {string} text
 */
export function insertText(target, text) {
  target.ownerDocument.execCommand(text ? "insertText" : "delete", false, text);
}
