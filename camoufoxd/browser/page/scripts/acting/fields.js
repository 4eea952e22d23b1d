// @ts-nocheck
// Readies a field for typing, and fills those that take no keys.

import { attribute, isA } from "../dom.js";
import { EDITORS } from "./controls.js";
import { contains, fold } from "./finding.js";

const NOT_TYPABLE = /^(button|checkbox|file|hidden|image|radio|reset|submit)$/;
const TAKES_ONLY_A_VALUE = /^(date|time|month|week|range|color)/;
const FIELDS =
  "input:not([type=hidden]),select,textarea,[contenteditable]:not([contenteditable=false]),[role=slider]";

export function announce(field) {
  for (const type of ["input", "change"])
    field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

// The field that an element is, labels or alone holds.
export function fieldOf(element) {
  const editor = element.closest(EDITORS);
  if (editor) return editor;
  if (element.control || isA(element, FIELDS) || element.isContentEditable)
    return element.control ?? element;
  const editors = element.querySelectorAll(EDITORS);
  const inner = editors.length ? editors : element.querySelectorAll(FIELDS);
  return inner.length === 1 ? inner[0] : element;
}

export function choose(select, values) {
  if (select.localName !== "select") return { problem: "not_a_select" };
  if (select.disabled) return { problem: "disabled" };
  if (values.length !== 1 && !select.multiple) return { problem: "one_option" };
  const options = [...select.options];
  const chosen = values.map(
    (text) =>
      options.find((each) => fold(each.label) === fold(text)) ??
      options.find((each) => each.value === text),
  );
  if (chosen.includes(undefined)) return { problem: "no_option" };
  if (chosen.some((option) => isA(option, ":disabled"))) return { problem: "disabled" };
  for (const option of options) option.selected = chosen.includes(option);
  announce(select);
  return { done: true };
}

// A browser draws options itself, so no point is sure to hit one.
export function clickOption(option, action) {
  const select = option.closest("select");
  if (isA(option, ":disabled") || select.disabled) return { problem: "disabled" };
  select.focus();
  for (const each of select.options) each.selected = each === option;
  announce(select);
  for (const type of action === "double_click" ? ["click", "dblclick"] : ["click"]) {
    option.dispatchEvent(new MouseEvent(type, { bubbles: true }));
  }
  return { done: true };
}

function setValue(field, text) {
  // Past any setter of the page's, or React would see no change.
  const { set } = Object.getOwnPropertyDescriptor(
    field.ownerDocument.defaultView.HTMLInputElement.prototype,
    "value",
  );
  const before = field.value;
  const wanted = field.type === "datetime-local" ? text.trim().replace(" ", "T") : text.trim();
  set.call(field, wanted);
  const isTaken =
    field.type === "range"
      ? wanted && Number(field.value) === Number(wanted)
      : field.value.toLowerCase() === wanted.toLowerCase();
  if (!isTaken) {
    set.call(field, before);
    return { problem: { range: "bad_number", color: "bad_colour" }[field.type] ?? "bad_date" };
  }
  announce(field);
  return { done: true };
}

export const inputOf = (editor) =>
  editor.querySelector(".native-edit-context,.cm-content") ?? editor.querySelector("textarea");

export function readyToType(field, text) {
  if (isA(field, EDITORS)) {
    inputOf(field)?.focus();
    return { takes: "paste", isMac: /Mac/.test(navigator.platform) };
  }
  if (field.localName === "select") return choose(field, [text]);
  if (field.disabled || field.readOnly)
    return { problem: field.disabled ? "disabled" : "read_only" };
  const isInput =
    field.localName === "textarea" ||
    (field.localName === "input" && !NOT_TYPABLE.test(field.type));
  const isSlider = !isInput && attribute(field, "role") === "slider";
  if (!isInput && !isSlider && !field.isContentEditable) return { problem: "not_typable" };
  field.focus();
  if (isInput && TAKES_ONLY_A_VALUE.test(field.type)) return setValue(field, text);
  if (isInput) field.select();
  else if (!isSlider) field.ownerDocument.getSelection().selectAllChildren(field);
  // Keys go wherever the focus is, so a page that moves it must not get them.
  if (!contains(field.getRootNode().activeElement, field)) return { problem: "unfocusable" };
  return { takes: isSlider ? "arrows" : isInput ? "keys" : "text" };
}
