// Narrows a target's matches to those in the row or card of another element.

import { closestRendered, contains, isA, isElement, isText, parentOf, walk } from "../dom.js";
import { ROWS } from "../redraws.js";
import { CONTROLS } from "./controls.js";

/** @param {Element} element */
function hasWordsOutsideButtons(element) {
  let found = false;
  walk(element, true, (node) => {
    found ||= isText(node) && node.data.trim() !== "";
    return found || (isElement(node) && isA(node, CONTROLS)) ? null : true;
  });
  return found;
}

/**
 * Whether two siblings are two cards of one list, and not two parts of one card.
 * @param {Element} one
 * @param {Element} other
 */
function areRivals(one, other) {
  const isAlike = one.localName === other.localName && one.classList[0] === other.classList[0];
  return isAlike && !isA(one, "td,th,[role$=cell]") && hasWordsOutsideButtons(other);
}

/**
 * The matches inside `anchor`, or else inside its nearest ancestor that has any. The search ends
 * at the anchor's row, so a row that lacks the control never borrows its neighbour's.
 * @param {HTMLElement} anchor
 * @param {(scope: HTMLElement) => HTMLElement[]} matchesIn
 */
export function inRowOf(anchor, matchesIn) {
  const row = closestRendered(anchor, ROWS);
  let found = matchesIn(anchor);
  for (let branch = anchor; !found.length && branch !== row; ) {
    const scope = parentOf(branch);
    if (!scope) break;
    found = matchesIn(scope);
    const own = branch;
    const rivals = scope === row ? [] : [...scope.children].filter((each) => areRivals(own, each));
    if (found.some((match) => rivals.some((rival) => contains(rival, match)))) return [];
    branch = scope;
  }
  return found;
}
