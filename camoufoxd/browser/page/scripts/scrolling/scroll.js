// One step of scrolling through a page and its panes. scrolling.py drives it.
// It ends by rewriting the page's virtualized lists, so it is only for a tab that is then closed.

import { boxOf, elementsIn, isA, parentOf, queryAll, rootsOf, select, styleOf } from "../dom.js";
import { extentOf, GRID_ROW, paneOf, recycledLists, rowsOf, scrolls } from "../lists.js";
import { persistent } from "../state.js";
import { recordFor, recordRows, showAllRows } from "./rows.js";

/** @import { ListRecord } from "./rows.js" */

/**
 * The pane that is being scrolled.
 * @typedef {object} Pass
 * @property {Element} pane
 * @property {Element} scope Where its rows are: the pane, or a grid around it with the header.
 * @property {Element | undefined} sideways The element that scrolls a wide grid's columns.
 */

/**
 * @typedef {object} Progress
 * @property {Set<Element>} visited
 * @property {ListRecord[]} records
 * @property {number} chars The length of all recorded rows.
 * @property {Pass | null} pass
 */

// The share of a screenful that one step scrolls, so that steps overlap.
const STEP = 0.85;

/** @returns {Progress} */
const noProgress = () => ({ visited: new Set(), records: [], chars: 0, pass: null });

/** @param {Element} pane */
const isPage = (pane) => pane === pane.ownerDocument.scrollingElement;

/** @param {Element} pane */
const viewOf = (pane) => (isPage(pane) ? { top: 0, bottom: pane.clientHeight } : boxOf(pane));

/** @param {Element} element */
function isContentPane(element) {
  if (element.localName === "html" || element.clientHeight < 60 || !scrolls(element)) return false;
  return Boolean(element.textContent.trim()) && !element.closest("pre,textarea,select,nav");
}

/** @param {Element} element */
function scrollsSideways(element) {
  return (
    element.scrollWidth > element.clientWidth + 20 && /auto|scroll/.test(styleOf(element).overflowX)
  );
}

/**
 * Goes to the top of a pane not yet visited. Inner ones are first, since the page may never end.
 * @param {Set<Element>} visited
 * @returns {Pass | null}
 */
function startNextPane(visited) {
  const pages = rootsOf(document).flatMap(
    (root) => ("scrollingElement" in root && root.scrollingElement) || [],
  );
  const panes = [...queryAll("*").filter(isContentPane), ...pages.reverse()];
  const pane = panes.find((each) => !visited.has(each));
  if (!pane) return null;
  visited.add(pane);
  if (!isPage(pane)) pane.scrollIntoView({ block: "nearest", behavior: "instant" });
  pane.scrollTo({ top: 0, behavior: "instant" });
  const grid =
    pane.closest("[aria-colcount]") ??
    (isPage(pane) ? null : pane.querySelector("[aria-colcount]"));
  if (!grid) return { pane, scope: pane, sideways: undefined };
  const sideways = [pane, ...select(grid, "*")].find(scrollsSideways);
  return { pane, scope: grid.contains(pane) ? grid : pane, sideways };
}

/**
 * @param {Element} list
 * @param {Element} pane
 */
function rowsInPane(list, pane) {
  if (!list.firstElementChild) return [];
  const gridRows = elementsIn(list).filter((child) => isA(child, GRID_ROW));
  if (gridRows.length) return gridRows;
  const rows = rowsOf(list, 3);
  return rows.length && paneOf(rows[0]) === pane ? rows : [];
}

/**
 * @param {Progress} progress
 * @param {Pass} pass
 */
function recordLists(progress, { pane, scope, sideways }) {
  const view = viewOf(pane);
  const origin = view.top - pane.scrollTop;
  const recorded = new Set(progress.records.map((record) => record.list));
  for (const list of [scope, ...queryAll("*", scope)]) {
    const rows = rowsInPane(list, pane);
    if (!rows.length) continue;
    const { top, bottom } = extentOf(rows);
    const isNearView = bottom > view.top - innerHeight && top < view.bottom + innerHeight;
    if (!isNearView && !recorded.has(list)) continue;
    progress.chars += recordRows(
      recordFor(progress.records, list),
      rows,
      origin,
      Boolean(sideways),
    );
  }
}

/**
 * Whether a virtualized list has yet to draw the rows for this scroll position.
 * @param {Element} pane
 * @param {Element[]} rows
 */
function lagsBehind(pane, rows) {
  const view = viewOf(pane);
  const container = boxOf(rows[0].parentElement?.parentElement ?? pane);
  if (container.top >= view.bottom || container.bottom <= view.top) return false;
  const { top, bottom } = extentOf(rows);
  const slack = (2 * (bottom - top)) / rows.length + 60;
  const isAtEnd = pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 2;
  const isBlankBelow = !isAtEnd && bottom < Math.min(view.bottom, container.bottom) - slack;
  const isBlankAbove = top > Math.max(view.top, container.top) + slack;
  return isBlankBelow || isBlankAbove;
}

/**
 * Returns whether the pane moved.
 * @param {Element} pane
 * @param {{ left: number } | { top: number }} distance
 */
function scrollBy(pane, distance) {
  const { scrollLeft, scrollTop } = pane;
  pane.scrollBy({ ...distance, behavior: "instant" });
  return Math.abs(pane.scrollLeft - scrollLeft) + Math.abs(pane.scrollTop - scrollTop) >= 1;
}

/**
 * @param {Progress} progress
 * @param {boolean} force Moves on even if rows are still missing.
 */
function stepDown(progress, force) {
  if (!progress.pass) return "done";
  recordLists(progress, progress.pass);
  const { pane } = progress.pass;
  const area = isPage(pane) ? pane : (parentOf(pane) ?? pane);
  const lists = recycledLists(area).filter((rows) => paneOf(rows[0]) === pane);
  if (!force && lists.some((rows) => lagsBehind(pane, rows))) return "blank";
  let distance = Math.min(pane.clientHeight, innerHeight);
  if (lists.length && !isPage(pane)) {
    // A list draws rows beyond the view, and those need no step of their own.
    const drawnTo = Math.min(...lists.map((rows) => extentOf(rows).bottom));
    distance = Math.max(distance, drawnTo - viewOf(pane).top);
  }
  return scrollBy(pane, { top: distance * STEP }) ? "middle" : "end";
}

/**
 * Goes on to a wide grid's next columns, or else to the next pane.
 * @param {Progress} progress
 */
function startNextPass(progress) {
  const { pass } = progress;
  if (pass?.sideways && scrollBy(pass.sideways, { left: pass.sideways.clientWidth * STEP })) {
    pass.pane.scrollTo({ top: 0, behavior: "instant" });
  } else {
    progress.pass = startNextPane(progress.visited);
  }
  return progress.pass ? "middle" : "done";
}

/** @param {Progress} progress */
function finish(progress) {
  // Otherwise the page would redraw its lists as their height changes.
  for (const root of rootsOf(document)) {
    const listener = ("defaultView" in root && root.defaultView) || root;
    listener.addEventListener("scroll", (event) => event.stopImmediatePropagation(), true);
  }
  for (const record of progress.records) {
    if (record.dropsRows && record.list.isConnected) showAllRows(record);
  }
  return "done";
}

/** @param {{ command: "next_pass" | "step" | "finish", force?: boolean }} options */
export function main({ command, force = false }) {
  const progress = persistent("scroll", noProgress);
  const at = { next_pass: startNextPass, step: stepDown, finish }[command](progress, force);
  return { at, chars: progress.chars, height: progress.pass?.pane.scrollHeight ?? 0 };
}
