// What kind of field an element is.

import { attribute, isA, isTag, select } from "../dom.js";
import { isConcealed, windowOf } from "./aimed.js";
import { EDITOR_INPUTS, EDITORS } from "./controls.js";

const NOT_TYPABLE = /^(button|checkbox|file|hidden|image|radio|reset|submit)$/;
// These show a picker or separate segments, and take only a whole value.
const PICKERS = /^(date|time|month|week|range|color)/;
const FIELDS =
  "input:not([type=hidden]),select,textarea,[contenteditable]:not([contenteditable=false]),[role=slider]";
// The parts of code editors that are not their text.
const CODE_PANELS = ".find-widget,.cm-panels,.CodeMirror-dialog,.ace_search";

/**
 * The field that a label is for.
 * @param {Element} element
 */
export const controlOf = (element) => (isTag(element, "label") ? element.control : null);

/**
 * @param {Element | null} element
 * @returns {element is HTMLInputElement | HTMLTextAreaElement}
 */
export const isTextControl = (element) => isTag(element, "input") || isTag(element, "textarea");

/**
 * The field that the element is, labels, or holds as its only one.
 * @param {HTMLElement} element
 * @returns {HTMLElement}
 */
export function fieldOf(element) {
  const own = controlOf(element) ?? element;
  // A code editor has ordinary fields too, such as its Find box.
  if (isA(own, FIELDS) && !isA(own, EDITOR_INPUTS)) return own;
  const editor = /** @type {HTMLElement | null} */ (own.closest(EDITORS));
  if (editor && own.closest(CODE_PANELS)) return onlyFieldIn(own);
  if (editor) return editor;
  return own.isContentEditable ? own : onlyFieldIn(own);
}

/** @param {HTMLElement} container */
function onlyFieldIn(container) {
  const editors = select(container, EDITORS);
  const inner = editors.length ? editors : select(container, FIELDS);
  return inner.length === 1 ? inner[0] : container;
}

/**
 * The element that takes a field's keys, which a code editor may keep out of sight.
 * @param {HTMLElement} field
 */
export function keyTarget(field) {
  if (!isA(field, EDITORS)) return field;
  const inputs = select(field, EDITOR_INPUTS);
  return inputs.find((each) => !isA(each, ".ime-text-area")) ?? field;
}

/**
 * @param {HTMLElement} field
 * @returns {{ kind?: string, problem?: string, isConcealed?: boolean }} See `Aim.kind` in script.py.
 */
export function inspectField(field) {
  if (isA(field, EDITORS)) return { kind: "code" };
  if (isA(field, ":disabled")) return { problem: "disabled" };
  if (isTag(field, "select")) return { kind: "select" };
  if (isTextControl(field) && !NOT_TYPABLE.test(field.type)) {
    if (field.readOnly) return { problem: "read_only" };
    if (PICKERS.test(field.type)) return { kind: "picker" };
    const isRevealed = isA(field, "[autocomplete*=password i],[name*=password i]");
    return { kind: field.localName, isConcealed: isConcealed(field) || isRevealed };
  }
  if (attribute(field, "role") === "slider") return { kind: "slider" };
  return field.isContentEditable ? { kind: "rich" } : { problem: "not_typable" };
}

/**
 * Sets the value past any setter that the page put on the element, or React would see no change.
 * @param {HTMLInputElement} input
 * @param {string} value
 */
export function setNativeValue(input, value) {
  const { prototype } = windowOf(input).HTMLInputElement;
  Object.getOwnPropertyDescriptor(prototype, "value")?.set?.call(input, value);
}

/** @param {Element} field */
export function announceChange(field) {
  for (const type of ["input", "change"]) {
    field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  }
}
