// A Playwright selector for the aimed element, since the gateway's mouse takes nothing else.

import { hostOf } from "../dom.js";
import { aimed, frameOf } from "./aimed.js";
import { guardClick, liftGuard } from "./guard.js";

/** @param {Element} element */
function stepTo(element) {
  let place = 1;
  for (let each = element.previousElementSibling; each; each = each.previousElementSibling) place++;
  // Other tag names would need escaping, or differ in case.
  const tag = /^[a-z][a-z0-9-]*$/.test(element.localName) ? element.localName : "";
  return `${tag}:nth-child(${place})`;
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
 * With `isDone`, returns whether the click missed and was blocked. Otherwise returns the selector,
 * or null if the element's center, where the gateway would click, belongs to something else.
 * @param {{ isDone?: boolean, willClick?: boolean }} request
 */
export function main({ isDone, willClick }) {
  if (isDone) return liftGuard();
  const spot = aimed().target;
  if (!spot?.element.isConnected) return "";
  if (spot.isOffCenter) return null;
  if (willClick) guardClick(spot.element);
  return selectorFor(spot.element);
}
