// Says which origin the aimed field belongs to, or puts a secret into it.

import { isTag, rootOf } from "../dom.js";
import { aimed, placeOf, windowOf } from "./aimed.js";
import { announceChange, setNativeValue } from "./fields.js";
import { follow } from "./redrawn.js";

/**
 * A selector that matches only this element, within its document or shadow root.
 * @param {Element} element
 * @returns {string}
 */
function cssPath(element) {
  if (element.parentNode === element.ownerDocument) return ":root";
  const above = element.parentElement ? cssPath(element.parentElement) : ":host";
  return `${above} > :nth-child(${placeOf(element) + 1})`;
}

/**
 * Makes the field show dots, even after a "show password" button, and keeps it from being copied.
 * An adopted style sheet is no part of the DOM. If the page removes it, captures find the secret
 * in the field: they mask it, and screenshots are refused.
 * @param {HTMLInputElement} original
 */
export function conceal(original) {
  const root = rootOf(original);
  const view = windowOf(original);
  const current = follow(original);
  const sheet = new view.CSSStyleSheet();
  let rule = "";
  function update() {
    const field = current();
    const wanted = field ? `${cssPath(field)} { -webkit-text-security: disc !important }` : "";
    if (wanted !== rule) sheet.replaceSync(wanted);
    rule = wanted;
  }
  update();
  // Firefox's isolated world reaches this list only through the page's own view of the root.
  const pagesRoot = /** @type {typeof root} */ (Reflect.get(root, "wrappedJSObject") ?? root);
  pagesRoot.adoptedStyleSheets.push(sheet);
  // Observers run before the next paint, so a field that has moved is never drawn in the clear.
  new view.MutationObserver(update).observe(root, { childList: true, subtree: true });

  /** @param {Event} event */
  const refuse = (event) => {
    if (event.target === current()) event.preventDefault();
  };
  for (const type of ["copy", "cut", "dragstart"]) root.addEventListener(type, refuse, true);
  // Otherwise going back would fill the field in again.
  view.addEventListener("pagehide", () => {
    const field = current();
    if (isTag(field, "input")) setNativeValue(field, "");
  });
}

/**
 * The boxes of a code that has one for each character, from this one on. Empty for any other field.
 * @param {HTMLInputElement} first
 * @param {number} count
 */
function boxesFrom(first, count) {
  const inputs = [...rootOf(first).querySelectorAll("input")];
  const boxes = inputs.slice(inputs.indexOf(first)).slice(0, count);
  return boxes.length === count && boxes.every((box) => box.maxLength === 1) ? boxes : [];
}

/**
 * Not by keys, which would follow the focus if a page around this one took it.
 * @param {HTMLInputElement} field
 * @param {string} text
 */
function fill(field, text) {
  conceal(field);
  setNativeValue(field, text);
  announceChange(field);
  field.dispatchEvent(new KeyboardEvent("keyup", { bubbles: true, composed: true }));
}

/** The origin of the aimed field, or "" if that is gone or in a frame of another one. */
export function fieldOrigin() {
  const field = aimed().target?.element;
  if (!isTag(field, "input") || !field.isConnected) return "";
  // No page can forge its location. A blank frame has none, and belongs to the page that made it.
  const isOwn = [location.origin, "null"].includes(field.ownerDocument.location.origin);
  return isOwn ? location.origin : "";
}

/**
 * Returns "typed", "spread" if it went into several boxes, or "moved" if the field is gone.
 * @param {{ origin: string, value: string }} request
 */
export function enter({ origin, value }) {
  if (fieldOrigin() !== origin) return "moved";
  const field = /** @type {HTMLInputElement} */ (aimed().target.element);
  const boxes = boxesFrom(field, value.length);
  for (const [place, box] of boxes.entries()) {
    box.focus();
    fill(box, value.charAt(place));
  }
  if (boxes.length) return "spread";
  fill(field, value);
  return "typed";
}
