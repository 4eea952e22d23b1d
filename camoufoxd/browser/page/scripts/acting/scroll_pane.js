// The `scroll` action. Each export returns true if there was no room to scroll.

import { parentOf, queryAll, select, styleOf } from "../dom.js";
import { aimed } from "./aimed.js";

/** @param {Element} element */
const overflows = (element) => element.scrollHeight > element.clientHeight + 1;

/** @param {Element} element */
const isPane = (element) => overflows(element) && /auto|scroll/.test(styleOf(element).overflowY);

/** @param {Element} element */
const areaOf = (element) => element.clientWidth * element.clientHeight;

const page = () => document.scrollingElement ?? document.documentElement;

const panesBySize = () =>
  queryAll("*")
    .filter(isPane)
    .sort((a, b) => areaOf(b) - areaOf(a));

/** The page, or its largest pane if the page itself does not scroll. */
const mainPane = () => (overflows(page()) ? page() : (panesBySize()[0] ?? page()));

/** @param {Element} element */
const paneWithin = (element) => [element, ...select(element, "*")].find(isPane);

/**
 * @param {Element | undefined} element
 * @returns {Element}
 */
function paneAround(element) {
  if (!element) return page();
  return isPane(element) ? element : paneAround(parentOf(element));
}

/**
 * @param {Element} pane
 * @param {string} direction
 */
function scrollPane(pane, direction) {
  const screen = Math.min(pane.clientHeight, innerHeight) * 0.9;
  /** @type {Record<string, number>} */
  const distance = {
    down: screen,
    up: -screen,
    bottom: pane.scrollHeight,
    top: -pane.scrollHeight,
  };
  const before = pane.scrollTop;
  pane.scrollBy({ top: distance[direction], behavior: "instant" });
  return pane.scrollTop === before;
}

/** @param {{ direction: string }} request */
export const scrollMain = ({ direction }) => scrollPane(mainPane(), direction);

/** @param {{ direction: string }} request Scrolls the first pane that has room, the page first. */
export const scrollAny = ({ direction }) =>
  [page(), ...panesBySize()].every((pane) => scrollPane(pane, direction));

/** @param {{ direction: string }} request Scrolls the target, or a pane in it. */
export function scrollTarget({ direction }) {
  const pane = paneWithin(aimed().target.element);
  return pane ? scrollPane(pane, direction) : false;
}

/** @param {{ direction: string }} request Scrolls the list that the target is, holds or is in. */
export function scrollList({ direction }) {
  const { target } = aimed();
  const pane = paneWithin(target.element) ?? paneAround(target.element);
  // Remembered, since a row that named the list may be dropped as the list scrolls.
  target.element = /** @type {HTMLElement} */ (pane);
  return scrollPane(pane, direction);
}
