// A field's selection, as indexes into its text. They count UTF-16 units.

import { isText, rootOf } from "../dom.js";
import { isTextControl } from "./fields.js";
import { textOf } from "./rich_text.js";

/** @param {HTMLElement} field */
function positionsIn(field) {
  /** @type {{ node: Node, offset: number, index: number }[]} */
  const positions = [];
  textOf([field], (node, offset, index) => positions.push({ node, offset, index }));
  return positions;
}

/**
 * @param {HTMLElement} field
 * @returns {Selection | null}
 */
function selectionFor(field) {
  // Chromium keeps a shadow root's selection from the document.
  const root = rootOf(field);
  return Reflect.get(root, "getSelection")?.call(root) ?? field.ownerDocument.getSelection();
}

/**
 * The start and the end, or null if the caret is not in the field or cannot be read.
 * @param {HTMLElement} field
 */
export function selectedRange(field) {
  if (isTextControl(field)) {
    return field.selectionStart === null ? null : [field.selectionStart, field.selectionEnd];
  }
  const selection = selectionFor(field);
  if (!selection?.rangeCount || !field.contains(selection.anchorNode)) return null;
  const range = selection.getRangeAt(0);
  const positions = positionsIn(field);
  const start = positions.find(({ node, offset }) => range.comparePoint(node, offset) >= 0);
  const end = positions.findLast(({ node, offset }) => range.comparePoint(node, offset) <= 0);
  if (!start || !end) return null;
  return range.collapsed ? [end.index, end.index] : [start.index, end.index];
}

/**
 * @param {HTMLElement} field
 * @param {number} start
 * @param {number} end
 */
export function selectRange(field, start, end) {
  if (isTextControl(field)) {
    if (field.selectionStart !== null) field.setSelectionRange(start, end);
    return;
  }
  const positions = positionsIn(field);
  // Of the positions at one index, the innermost is in the formatting that the new text is to get.
  /** @param {number} index */
  const at = (index) => {
    const all = positions.filter((each) => each.index === index);
    const inText = all.filter((each) => isText(each.node));
    return inText.length ? inText : all.slice(-1);
  };
  const to = at(end)[0];
  const from = start === end ? to : at(start).at(-1);
  if (from && to) selectionFor(field)?.setBaseAndExtent(from.node, from.offset, to.node, to.offset);
}
