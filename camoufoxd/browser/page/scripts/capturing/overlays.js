// Finds a modal by what it does, not by its markup: its backdrop takes every click on the page.

import { CONTROLS } from "../acting/controls.js";
import { boxOf, contains, hostOf, isA, parentOf, queryAll, styleOf } from "../dom.js";
import { isOnTop, isVisible } from "../visibility.js";

// Leaves room for a scroll bar.
const FILLED_SHARE = 0.95;

/** @param {HTMLElement} element */
function fillsWindow(element) {
  const { width, height } = boxOf(element);
  return width >= innerWidth * FILLED_SHARE && height >= innerHeight * FILLED_SHARE;
}

/**
 * Like `document.elementFromPoint`, but into shadow roots.
 * @param {number} x
 * @param {number} y
 */
function elementAt(x, y) {
  let found = document.elementFromPoint(x, y);
  while (found?.shadowRoot?.host) {
    const inner = found.shadowRoot.elementFromPoint(x, y);
    if (!inner || hostOf(inner) !== found) break;
    found = inner;
  }
  return /** @type {HTMLElement | undefined} */ (found ?? undefined);
}

/** The topmost modal <dialog>, or else the fixed layer that lies over the page's controls. */
export function findBackdrop() {
  const dialog = queryAll("dialog:modal").findLast(isOnTop);
  if (dialog) return dialog;
  let layer = elementAt(2, 2);
  while (layer && !(styleOf(layer).position === "fixed" && fillsWindow(layer)))
    layer = parentOf(layer);
  if (!layer) return null;
  const backdrop = layer;
  const covers = queryAll(CONTROLS).some((each) => {
    if (each.ownerDocument !== document || contains(backdrop, each) || !isVisible(each))
      return false;
    const { left, top, width, height } = boxOf(each);
    return contains(backdrop, elementAt(left + width / 2, top + height / 2));
  });
  return covers ? backdrop : null;
}

/**
 * Whether the element is the modal, or floats above it as its menus and messages do.
 * @param {HTMLElement} element
 * @param {CSSStyleDeclaration} style
 * @param {HTMLElement} backdrop
 */
export function isInFront(element, style, backdrop) {
  if (element === backdrop) return true;
  if (contains(element, backdrop)) return false;
  const floats =
    /fixed|absolute/.test(style.position) ||
    (style.position === "relative" && parentOf(element) === parentOf(backdrop)) ||
    isA(element, "[role$=dialog],[role=alert]");
  return floats && element.ownerDocument === document && isOnTop(element);
}
