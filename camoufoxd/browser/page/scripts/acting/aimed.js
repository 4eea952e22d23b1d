// What target.js last found, for the scripts that then act on it, and where input would go.

import { isA, rootsOf, styleOf } from "../dom.js";
import { persistent } from "../state.js";

/**
 * An element, and for the mouse a point on it in its own frame's viewport.
 * @typedef {{ element: HTMLElement, x: number, y: number, isOffCenter?: boolean }} Spot
 * @typedef {object} Aimed
 * @property {Spot} target
 * @property {Spot} drop The end of a drag.
 * @property {Map<string, HTMLElement>} byToken The elements of this step's aims.
 * @property {string} token The key of the last aim.
 */

/** chromium/tabs/tab.py reads `target.element` too. */
export const aimed = () => persistent("aimed", () => /** @type {Aimed} */ ({ byToken: new Map() }));

/** @param {Node} node */
export const windowOf = (node) =>
  /** @type {Window & typeof globalThis} */ (node.ownerDocument?.defaultView);

/**
 * The frame that holds the element, unless it is in the document that this script runs in.
 * @param {Element} element
 */
export const frameOf = (element) =>
  element.ownerDocument === document ? null : windowOf(element).frameElement;

/**
 * Its index among its parent's elements.
 * @param {Node} node
 */
export const placeOf = (node) =>
  Array.prototype.indexOf.call(node.parentNode?.children ?? [], node);

/** This window, and those of the same-origin frames under it. */
export const sameOriginWindows = () =>
  rootsOf(document).flatMap((root) => /** @type {Document} */ (root).defaultView ?? []);

/**
 * The element that would get a key, through shadow roots and same-origin frames.
 * @param {Document | ShadowRoot} [root]
 * @returns {HTMLElement | null}
 */
export function focusedElement(root = document) {
  const active = /** @type {HTMLIFrameElement | null} */ (root.activeElement);
  const inner = active?.shadowRoot ?? active?.contentDocument;
  return (inner && focusedElement(inner)) ?? active;
}

/**
 * Whether the field shows dots in place of its text.
 * @param {Element} field
 */
export const isConcealed = (field) =>
  isA(field, "input[type=password]") ||
  /disc|circle|square/.test(styleOf(field).getPropertyValue("-webkit-text-security"));
