// Which elements get a ref, and the marks from which content/snapshot tells their role and state.

import { CONTROLS, EDITOR_INPUTS, EDITORS, HEADINGS } from "../acting/controls.js";
import { attribute, boxOf, hostOf, isA, isInSvg, isTag, rootOf, select, styleOf } from "../dom.js";
import { iconName, labelText, replacedName, spacedName } from "../names.js";
import { closestWithRef } from "../refs.js";
import { isShown } from "../visibility.js";
import { hasReportedListener, isCustomControl } from "./custom-controls.js";
import { isImageReplacement } from "./hiding.js";
import { attributeHtml, mark } from "./html.js";

const EDITOR_PANEL_CONTROLS = "input,textarea,select,button,[role=button],[role=checkbox]";
const EDITOR_LINES = ".view-line,.CodeMirror-line,.cm-line,.ace_line";

/** @param {string} name */
const nameMark = (name) => (name ? mark("name", name) : "");

/**
 * A control with no visible text is also told by its colour.
 * @param {HTMLElement} element
 * @param {CSSStyleDeclaration} style
 */
function nameMarks(element, style) {
  if (element.innerText?.trim()) return nameMark(spacedName(element));
  // The words inside a closed dropdown are those of its items.
  if (isA(element, "[aria-haspopup]") && element.querySelector(CONTROLS)) return "";
  const paint = isInSvg(element) ? style.fill : style.backgroundColor;
  return (
    nameMark(iconName(element, style)) + (paint.startsWith("rgb(") ? mark("colour", paint) : "")
  );
}

/**
 * A checkbox, radio button or file input that is not rendered is worked through its label.
 * @param {HTMLElement} field
 */
function labelMarks(field) {
  if (!isTag(field, "input") || !/^(checkbox|radio|file)$/.test(field.type)) return null;
  if (isShown(field) && styleOf(field).display !== "none") return null;
  return (
    mark("role", field.type === "file" ? "button" : field.type) +
    (field.checked ? mark("state", "checked") : "")
  );
}

/**
 * For what has no words: its size, and for a shape, its middle within its drawing.
 * @param {Element} element
 */
function geometryOf(element) {
  const { x, y, width, height } = boxOf(element);
  const size = `size=${Math.round(width)}x${Math.round(height)}`;
  const drawing = /** @type {SVGElement} */ (element).ownerSVGElement;
  if (!drawing) return Math.max(width, height) >= 60 ? size : "";
  const outer = boxOf(drawing);
  return `${size} at=${Math.round(x + width / 2 - outer.x)},${Math.round(y + height / 2 - outer.y)}`;
}

/** @param {HTMLInputElement} field Or a <select> or <textarea>. */
function fieldMarks(field) {
  // A custom control keeps such a field only to submit its value.
  if (isA(field, '[aria-hidden=true][tabindex="-1"]')) return null;
  // The browser shows the reason in a bubble, which is no part of the page.
  const isRefused = rootOf(field).activeElement === field && isA(field, ":is(:user-invalid)");
  return nameMark(labelText(field)) + (isRefused ? mark("invalid", field.validationMessage) : "");
}

/** @param {Element} editor */
function editorMarks(editor) {
  const lines = select(editor, EDITOR_LINES).sort((a, b) => a.offsetTop - b.offsetTop);
  const value = lines
    .map((line) => line.textContent)
    .join(" ")
    .replaceAll("\u200b", "");
  return (
    mark("role", "textbox") + mark("name", "Code editor") + mark("value", value.slice(0, 5000))
  );
}

/** @param {HTMLElement} body A frame's body that can be edited. */
export function editorFrameMarks(body) {
  const frame = body.ownerDocument.defaultView?.frameElement;
  const name = attribute(body, "aria-label") || (frame && attribute(frame, "title")) || "Editor";
  return mark("role", "textbox") + attributeHtml("aria-label", name);
}

/**
 * A drawn switch may keep its state in a checkbox that is not rendered.
 * @param {Element} element
 */
function holdsCheckedBox(element) {
  const boxes = select(element, "input[type=checkbox],input[type=radio]");
  return boxes.length === 1 && isA(boxes[0], ":checked") && !isShown(boxes[0]);
}

/**
 * The marks of a control or a heading, which may be none. Null for an element that gets no ref.
 * @param {HTMLElement} element
 * @param {CSSStyleDeclaration} style
 * @returns {string | null}
 */
export function controlMarks(element, style) {
  const editor = element.closest(EDITORS);
  if (editor === element) return editorMarks(editor);
  if (editor && (!isA(element, EDITOR_PANEL_CONTROLS) || element.closest(EDITOR_INPUTS)))
    return null;
  const isHeading = isA(element, HEADINGS);
  if (isHeading && !hasReportedListener(element)) return "";
  if (isA(element, "[role=presentation],[role=none]") && element.parentElement?.closest(CONTROLS))
    return null;
  if (isA(element, "input,select,textarea"))
    return fieldMarks(/** @type {HTMLInputElement} */ (element));
  const name = element.localName;
  // A component that says it is a button gets the ref, not the real button inside it.
  if (name === "button" && hostOf(element)?.matches("[role=button]")) return null;
  if (isA(element, CONTROLS)) return element.isContentEditable ? "" : nameMarks(element, style);
  if (isTag(element, "label") && element.control) return labelMarks(element.control);
  if (name === "canvas" || (name === "svg" && element.clientWidth >= 100)) {
    return mark("role", "canvas") + mark("state", geometryOf(element));
  }
  if (!isCustomControl(element, style)) return isHeading ? "" : null;
  const drags = attribute(element, "draggable") === "true" || /move|grab|resize/.test(style.cursor);
  const state = [
    drags ? "draggable" : "",
    holdsCheckedBox(element) ? "checked" : "",
    element.innerText?.trim() ? "" : geometryOf(element),
  ].join(" ");
  return mark("role", "button") + mark("state", state) + nameMarks(element, style);
}

/**
 * Like `controlMarks`, for a control whose words are hidden and which shows a picture instead.
 * @param {HTMLElement} element
 * @param {CSSStyleDeclaration} style
 */
export function iconMarks(element, style) {
  if (!isImageReplacement(element, style) || isA(element, HEADINGS)) return null;
  if (closestWithRef(element.parentElement, CONTROLS)) return null;
  const marks = controlMarks(element, style);
  if (marks === null) return null;
  const classes = attributeHtml("class", attribute(element, "class") ?? "");
  return mark("role", "button") + nameMark(replacedName(element)) + classes + marks;
}
