// Refs, such as "e12": the names by which a caller refers to elements.

import { queryAll } from "./dom.js";
import { persistent } from "./state.js";

/**
 * The lowest number that the daemon has not seen in a ref yet, across all of the tab's frames.
 * @typedef {{ next: number }} RefCounter
 */

// A capture may be thrown away after it has given out refs, so the document keeps count as well.
const known = () => persistent("refs", noRefs);

/** @returns {{ next: number, numbers: WeakMap<Element, number> }} */
const noRefs = () => ({ next: 0, numbers: new WeakMap() });

/**
 * The element's ref, or "" if it has none.
 * @param {Element} element
 */
export function refOf(element) {
  const number = known().numbers.get(element);
  return number === undefined ? "" : `e${number}`;
}

/**
 * The element's ref, which is a new one if it had none.
 * @param {Element} element
 * @param {RefCounter} counter
 */
export function assignRef(element, counter) {
  let number = known().numbers.get(element);
  if (number === undefined) {
    number = Math.max(counter.next, known().next);
    known().next = number + 1;
    known().numbers.set(element, number);
  }
  counter.next = Math.max(counter.next, number + 1);
  return `e${number}`;
}

/**
 * Passes a ref that has lost its element on to another.
 * @param {Element} element
 * @param {string} ref
 */
export const bindRef = (element, ref) => known().numbers.set(element, Number(ref.slice(1)));

/** @param {Element} element */
export const releaseRef = (element) => known().numbers.delete(element);

/**
 * The element with that ref, if it is still in the page.
 * @param {string} ref
 */
export function elementWithRef(ref) {
  return queryAll("*").find((element) => refOf(element) === ref);
}

/**
 * Like `element.closest(selector)`, among the elements that have a ref.
 * @param {Element | null | undefined} element
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
export function closestWithRef(element, selector = "*") {
  let found = element?.closest(selector);
  while (found && !refOf(found)) found = found.parentElement?.closest(selector);
  return /** @type {HTMLElement | null} */ (found ?? null);
}
