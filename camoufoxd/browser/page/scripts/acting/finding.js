// Finds the elements that an action's target names, and describes them for the caller.

import {
  closestRendered,
  contains,
  isA,
  isTag,
  NOT_TEXT,
  parentOf,
  queryAll,
  squeeze,
  styleOf,
} from "../dom.js";
import { attributeNames, labelText } from "../names.js";
import { followRedraws } from "../redraws.js";
import { assignRef, closestWithRef, elementWithRef, refOf } from "../refs.js";
import { isCovered, isOnTop, isVisible } from "../visibility.js";
import { controlOf } from "./fields.js";
import { fold } from "./matching.js";
import { inRowOf } from "./narrowing.js";
import { withLabels } from "./points.js";

/** @import { RefCounter } from "../refs.js" */
/** @typedef {{ element: HTMLElement, names: string[] }} Candidate */
/** @typedef {{ kind: string, value: string }} Part */

const CLICKABLE =
  "a[href],button,input,select,textarea,summary,label,option,[onclick],[role=button],[role=link],[role=tab],[role=option]";
export const MODALS =
  "dialog:modal,[aria-modal=true],[role=dialog],[role=alertdialog],[role=menu],[role=listbox]";
const MAX_DESCRIPTION_CHARS = 60;
const ROLE_BY_TAG = new Map([
  ["a", "link"],
  ["button", "button"],
  ["canvas", "canvas"],
  ["img", "img"],
  ["input", "textbox"],
  ["label", "label"],
  ["option", "option"],
  ["select", "combobox"],
  ["textarea", "textbox"],
]);

/** @param {HTMLElement} element */
const shownText = (element) => squeeze(element.innerText ?? element.textContent);

/** The dialogs and menus that lie over the page, and are not covered themselves. */
function openModals() {
  return queryAll(MODALS).filter((modal) => {
    const positions = [modal, parentOf(modal) ?? modal].map((each) => styleOf(each).position);
    const floats =
      isA(modal, ":modal,[aria-modal=true]") || /fixed|absolute/.test(positions.join());
    return floats && isVisible(modal) && !isCovered(modal);
  });
}

/**
 * Leaves out each element that holds another of them.
 * @param {HTMLElement[]} elements
 */
function innermost(elements) {
  const ancestors = new Set();
  for (const element of elements) {
    for (let up = parentOf(element); up && !ancestors.has(up); up = parentOf(up)) ancestors.add(up);
  }
  return elements.filter((element) => !ancestors.has(element));
}

/**
 * Exact matches beat partial ones, inner elements their parents, and controls plain text.
 * @param {Candidate[]} visible Each has a name that may hold `needle`.
 * @param {string} needle
 */
function bestMatches(visible, needle) {
  const exact = visible.filter(({ names }) => names.includes(needle));
  const matches = exact.length
    ? exact
    : visible.filter(({ names }) => names.some((name) => name.includes(needle)));
  const elements = innermost(matches.map(({ element }) => element));
  const controls = elements.flatMap((element) => closestRendered(element, CLICKABLE) ?? []);
  // A field and its label are one thing.
  const distinct = [...new Set(controls)].filter(
    (each) => !controls.some((other) => other === controlOf(each)),
  );
  return distinct.length ? distinct : elements;
}

/**
 * The visible elements with a name that may hold `needle`.
 * @param {string} needle
 */
function mentioning(needle) {
  /** @type {Candidate[]} */
  const visible = [];
  for (const element of queryAll("body *, :host *")) {
    if (NOT_TEXT.has(element.localName)) continue;
    const names = attributeNames(element).map(fold);
    // `textContent` rules most elements out, and is far quicker than `innerText`.
    const mayMatch = [fold(element.textContent), ...names].some((name) => name.includes(needle));
    if (!mayMatch || !isVisible(element)) continue;
    const shown = isTag(element, "option") ? element.label : shownText(element);
    visible.push({ element, names: [fold(shown), ...names] });
  }
  return visible;
}

/**
 * Matches in a dialog or menu come first, unless they are partial and one beside it is exact.
 * @param {Candidate[]} visible
 * @param {string} needle
 */
function frontmost(visible, needle) {
  const modals = openModals();
  const inFront = visible.filter(
    ({ element, names }) =>
      modals.some((modal) => contains(modal, element)) &&
      names.some((name) => name.includes(needle)),
  );
  if (!inFront.length) return visible;
  if (inFront.some(({ names }) => names.includes(needle))) return inFront;
  const beside = visible.filter(
    ({ element, names }) => names.includes(needle) && refOf(element) && isOnTop(element),
  );
  return [...inFront, ...beside];
}

/**
 * Of several matches for a text, those that a person would most likely mean.
 * @param {HTMLElement[]} matches
 * @param {string} text
 * @param {boolean} wantsField
 */
function likeliest(matches, text, wantsField) {
  /** @type {((element: HTMLElement) => unknown)[]} */
  const tieBreakers = [
    // A library that draws its own select keeps the real one out of sight.
    (element) => !element.closest("select[aria-hidden=true]"),
    (element) => !isCovered(element),
    (element) => closestWithRef(element, ":not(h1,h2,h3,h4,h5,h6)") || controlOf(element),
    (element) => wantsField && isA(controlOf(element) ?? element, "input,select,textarea"),
    (element) => isWholeName(element, text),
  ];
  let found = matches;
  for (const isBetter of tieBreakers) {
    if (found.length > 1 && found.some(isBetter)) found = found.filter(isBetter);
  }
  return found;
}

/**
 * Tells "Design" from "✎ Design", where the sign has an element of its own.
 * @param {HTMLElement} element
 * @param {string} text
 */
function isWholeName(element, text) {
  const control = closestWithRef(element) ?? element;
  const names = [shownText(control), labelText(control), ...attributeNames(control)];
  return names.some((name) => fold(name) === fold(text));
}

/**
 * Returns a function that gives the part's matches within an element, or anywhere.
 * @param {Part} part
 * @returns {(scope?: HTMLElement) => HTMLElement[]}
 */
function matcherFor({ kind, value }) {
  if (kind === "text") {
    const needle = fold(value);
    const visible = mentioning(needle);
    return (scope) => {
      const inScope = visible.filter(({ element }) => contains(scope, element));
      return bestMatches(scope ? inScope : frontmost(visible, needle), needle);
    };
  }
  if (kind === "ref") followRedraws();
  const all = kind === "ref" ? [elementWithRef(value) ?? []].flat() : queryAll(value);
  return (scope) => all.filter((element) => !scope || contains(scope, element));
}

/**
 * The elements that a target names. Throws for an invalid selector.
 * @param {Part[]} parts Each narrows the matches of those before it.
 * @param {boolean} wantsField
 * @returns {HTMLElement[]}
 */
export function candidates([first, ...rest], wantsField) {
  let found = matcherFor(first)();
  for (const part of rest) {
    const shown = found.filter((each) => withLabels(each).some(isVisible));
    if (part.kind === "nth") {
      found = [shown.at(Number(part.value)) ?? []].flat();
    } else {
      const matchesIn = matcherFor(part);
      found = [...new Set(shown.flatMap((anchor) => inRowOf(anchor, matchesIn)))];
    }
  }
  const last = rest.at(-1) ?? first;
  return last.kind === "text" ? likeliest(found, last.value, wantsField) : found;
}

/** @param {string} text */
function truncate(text) {
  const letters = [...text];
  const kept = letters.slice(0, MAX_DESCRIPTION_CHARS).join("").toWellFormed();
  return letters.length > MAX_DESCRIPTION_CHARS ? `${kept}…` : kept;
}

/**
 * The text of the nearest ancestor that says more than the element, if that is short.
 * @param {HTMLElement} element
 * @param {string} ownText
 */
function surroundingText(element, ownText) {
  let text = "";
  for (let up = parentOf(element); up && text.length <= ownText.length + 1; up = parentOf(up))
    text = shownText(up);
  return text.length < 400 ? text : "";
}

/**
 * Describes an element that no capture may have listed. `near` tells it from similar ones.
 * @param {HTMLElement} element
 * @param {RefCounter | null} [counter] With it, an element that has no ref gets one.
 */
export function describe(element, counter) {
  const ownText = isA(element, "select,textarea") ? "" : shownText(element);
  return {
    ref: counter ? assignRef(element, counter) : refOf(element),
    role: ROLE_BY_TAG.get(element.localName) ?? "element",
    name: truncate(ownText || labelText(element) || attributeNames(element)[0] || ""),
    near: truncate(surroundingText(element, ownText)),
  };
}
