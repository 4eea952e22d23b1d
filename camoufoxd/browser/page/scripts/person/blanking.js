// Blanks elements for the length of a screenshot. An animation does it, which leaves the DOM and
// the focus alone. What to look for is never sent here, where a page might overhear it.

import { isConcealed } from "../acting/aimed.js";
import { isTextControl } from "../acting/fields.js";
import { attribute, childrenOf, isElement, isText, pageBody, walk } from "../dom.js";
import { persistent } from "../state.js";

// By its opacity alone, a capture could take the element for one that is about to fade in.
const BLANK = { opacity: 0, color: "transparent" };

/**
 * What the element draws itself, without its child elements.
 * @param {HTMLElement} element
 */
function ownText(element) {
  if (isTextControl(element) && isConcealed(element)) return "";
  const nodes = childrenOf(element).filter(isText);
  const texts = [nodes.map((node) => node.data).join(""), attribute(element, "alt")];
  if (isTextControl(element)) texts.push(element.value, element.placeholder);
  return texts.join(" ").trim().toWellFormed();
}

/** @type {() => { listed: HTMLElement[], animations: Animation[] }} */
const state = () => persistent("blanking", () => ({ listed: [], animations: [] }));

/** The text of each element that has any. */
export function list() {
  restore();
  const { listed } = state();
  const body = pageBody(document);
  if (!body) return [];
  walk(body, true, (node) => {
    if (isElement(node) && ownText(node)) listed.push(node);
    return true;
  });
  return listed.map(ownText);
}

/** @param {{ indexes: number[] }} request Places in that list. */
export function blank({ indexes }) {
  const chosen = indexes.flatMap((index) => state().listed[index] ?? []);
  state().animations = chosen.map((each) => each.animate(BLANK, { fill: "forwards" }));
}

export function restore() {
  for (const animation of state().animations.splice(0)) animation.cancel();
  state().listed = [];
}
