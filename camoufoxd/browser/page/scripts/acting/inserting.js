// Puts text in at the caret all at once, without the browser's clipboard.

import { isText } from "../dom.js";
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

/**
 * Replaces the selection as typing would, so that the text takes the formatting that is there.
 * Editors with a model of their own cancel one of the events, and make the change themselves.
 * @param {Element} target The focused element.
 * @param {string} text One line.
 */
export function typeText(target, text) {
  const view = windowOf(target);
  const options = { bubbles: true, cancelable: true, composed: true, data: text };
  const before = new view.InputEvent("beforeinput", { ...options, inputType: "insertText" });
  if (!target.dispatchEvent(before)) return;
  // React's `onBeforeInput` listens for this older event.
  if (!target.dispatchEvent(new view.InputEvent("textInput", options))) return;
  const selection = target.ownerDocument.getSelection();
  const node = selection?.anchorNode;
  const isWholeNode = node && isText(node) && String(selection.getRangeAt(0)) === node.data;
  if (!isWholeNode || node !== selection.focusNode) return insertText(target, text);
  // Emptying the node would lose its link, or in Firefox the space after it.
  node.data = text;
  selection.collapse(node, text.length);
  const done = { ...options, cancelable: false, inputType: "insertText" };
  target.dispatchEvent(new view.InputEvent("input", done));
}
