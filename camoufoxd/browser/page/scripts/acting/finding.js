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
import { assignRef, closestWithRef, elementWithRef, refOf } from "../refs.js";
import { isCovered, isVisible } from "../visibility.js";
import { fold } from "./matching.js";

/** @import { RefCounter } from "../refs.js" */
/** @typedef {{ element: HTMLElement, names: string[] }} Candidate */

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

/** @param {Element} element */
const labelledField = (element) => (isTag(element, "label") ? element.control : null);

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
    (each) => !controls.some((other) => other === labelledField(each)),
  );
  return distinct.length ? distinct : elements;
}

/**
 * @param {string} text
 * @param {boolean} wantsField
 */
function byText(text, wantsField) {
  const needle = fold(text);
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
  const modals = openModals();
  const inModals = visible.filter(({ element }) =>
    modals.some((modal) => contains(modal, element)),
  );
  let found = bestMatches(inModals, needle);
  if (!found.length) found = bestMatches(visible, needle);

  /** @type {((element: HTMLElement) => unknown)[]} */
  const tieBreakers = [
    // A library that draws its own select keeps the real one out of sight.
    (element) => !element.closest("select[aria-hidden=true]"),
    (element) => !isCovered(element),
    (element) => closestWithRef(element, ":not(h1,h2,h3,h4,h5,h6)") || labelledField(element),
    (element) => wantsField && isA(labelledField(element) ?? element, "input,select,textarea"),
  ];
  for (const isBetter of tieBreakers) {
    if (found.length > 1 && found.some(isBetter)) found = found.filter(isBetter);
  }
  return found;
}

/**
 * The elements that the target names. Throws for an invalid selector.
 * @param {{ kind: string, value: string }} target
 * @param {string} action
 * @returns {HTMLElement[]}
 */
export function candidates({ kind, value }, action) {
  if (kind === "text") return byText(value, /type|select|upload/.test(action));
  if (kind === "ref") {
    const element = elementWithRef(value);
    return element ? [element] : [];
  }
  return queryAll(value);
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
