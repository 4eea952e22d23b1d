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

/**
 * "list" gives each element's text, and "blank" takes places in that list. Every command ends
 * the blanking before it.
 * @param {{ command: "list" | "blank" | "restore", indexes?: number[] }} request
 * @returns {string[]}
 */
export function main({ command, indexes = [] }) {
  /** @type {{ listed: HTMLElement[], animations: Animation[] }} */
  const state = persistent("blanking", () => ({ listed: [], animations: [] }));
  for (const animation of state.animations) animation.cancel();
  const chosen = indexes.flatMap((index) => state.listed[index] ?? []);
  state.animations = chosen.map((each) => each.animate(BLANK, { fill: "forwards" }));
  state.listed = [];
  const body = pageBody(document);
  if (command !== "list" || !body) return [];
  walk(body, true, (node) => {
    if (isElement(node) && ownText(node)) state.listed.push(node);
    return true;
  });
  return state.listed.map(ownText);
}
