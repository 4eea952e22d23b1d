// Whether the browser renders an element. capturing/hiding.js builds on this to tell whether a
// person can see it, which is stricter and too slow to ask at every poll.

import { boxOf, contains, parentOf, rootOf, styleOf } from "./dom.js";

/**
 * Whether `display` and `visibility` let the element be rendered.
 * @param {Element | null | undefined} element
 */
export function isShown(element) {
  while (element && styleOf(element).display === "contents") {
    element = parentOf(element);
  }
  return !element || element.checkVisibility({ visibilityProperty: true });
}

/**
 * Whether the element has a box to act on, and so has each frame around it.
 * @param {Element | null} element
 * @returns {boolean}
 */
export function isVisible(element) {
  if (!element) return false;
  if (element.localName === "option") return isVisible(element.closest("select"));
  const frame = element.ownerDocument.defaultView?.frameElement;
  return isShown(element) && element.getClientRects().length > 0 && (!frame || isVisible(frame));
}

/**
 * The topmost element at the element's middle, or null if that is outside the window.
 * @param {Element} element
 */
function hitAt(element) {
  const { left, top, width, height } = boxOf(element);
  return rootOf(element).elementFromPoint(left + width / 2, top + height / 2);
}

/** @param {Element} element */
export const isOnTop = (element) => contains(element, hitAt(element));

/**
 * Whether something else lies over the element's middle.
 * @param {Element} element
 */
export function isCovered(element) {
  const hit = hitAt(element);
  return Boolean(hit) && !contains(element, hit) && !contains(hit, element);
}

/**
 * Trackers and consent scripts live in frames that are too small to read.
 * @param {HTMLElement} frame
 */
export function isContentFrame(frame) {
  return frame.offsetWidth >= 100 && frame.offsetHeight >= 40 && isShown(frame);
}

/**
 * A payment form has a frame for each field, which may be one line high and three digits wide.
 * @param {HTMLElement} frame
 */
export function isUsableFrame(frame) {
  return frame.offsetWidth >= 30 && frame.offsetHeight >= 14 && isShown(frame);
}
