// A Playwright selector for the aimed element, since the gateway's mouse takes nothing else.

import { hostOf } from "../dom.js";
import { aimed, frameOf, placeOf } from "./aimed.js";
import { guardClick } from "./guard.js";

/** @param {Element} element */
function stepTo(element) {
  // Other tag names would need escaping, or differ in case.
  const tag = /^[a-z][a-z0-9-]*$/.test(element.localName) ? element.localName : "";
  return `${tag}:nth-child(${placeOf(element) + 1})`;
}

/**
 * @param {Element} element
 * @returns {string}
 */
function selectorFor(element) {
  const host = element.parentElement ? undefined : hostOf(element);
  const parent = element.parentElement ?? host;
  if (!parent) {
    const frame = frameOf(element);
    return frame ? `${selectorFor(frame)} >> internal:control=enter-frame >> :root` : ":root";
  }
  if (!parent.shadowRoot) return `${selectorFor(parent)} > ${stepTo(element)}`;
  // To Playwright, a host's children are its own followed by those of its shadow root.
  return `${selectorFor(parent)} > ${stepTo(element)} >> nth=${host ? -1 : 0} >> :scope`;
}

/**
 * Null if the element's center, where the gateway would click, belongs to something else. Empty if
 * the element is gone.
 * @param {{ willClick: boolean }} request The caller must then lift the guard.
 */
export function main({ willClick }) {
  const spot = aimed().target;
  if (!spot?.element.isConnected) return "";
  if (spot.isOffCenter) return null;
  if (willClick) guardClick(spot.element);
  return selectorFor(spot.element);
}
