// The `scroll` action. Returns true if there was no room to scroll.

import { queryAll, select, styleOf } from "../dom.js";
import { aimed } from "./aimed.js";

/** @param {Element} element */
const overflows = (element) => element.scrollHeight > element.clientHeight + 1;

/** @param {Element} element */
const isPane = (element) => overflows(element) && /auto|scroll/.test(styleOf(element).overflowY);

/** @param {Element} element */
const areaOf = (element) => element.clientWidth * element.clientHeight;

/** The page, or its largest pane if the page itself does not scroll. */
function mainPane() {
  const page = document.scrollingElement ?? document.documentElement;
  if (overflows(page)) return page;
  const panes = queryAll("*").filter(isPane);
  return panes.sort((a, b) => areaOf(b) - areaOf(a))[0] ?? page;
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

/** @param {{ direction: string | null, hasTarget: boolean }} request */
export function main({ direction, hasTarget }) {
  if (!hasTarget) return scrollPane(mainPane(), direction ?? "down");
  // The target is in view already. With a direction, it or a pane in it is scrolled as well.
  if (!direction) return false;
  const { element } = aimed().target;
  const pane = [element, ...select(element, "*")].find(isPane);
  return pane ? scrollPane(pane, direction) : false;
}
