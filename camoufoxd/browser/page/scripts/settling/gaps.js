// What a page holds back until it is scrolled or clicked.

import { attribute, isA, select } from "../dom.js";
import { chiefList, recycledLists } from "../lists.js";
import { isShown } from "../visibility.js";

const FEEDS =
  '[role=feed],[class*="infinite" i],[data-infinite-scroll],[hx-trigger*="revealed"],[hx-trigger*="intersect"]';
const SENTINELS =
  '[id*="sentinel" i],[class*="sentinel" i],[id*="more" i]:empty,[class*="loader" i]';
const TABS = "[role=tab],[data-bs-toggle=tab],[data-toggle=tab],[data-bs-toggle=pill]";
const LIST_ITEM = "[aria-setsize]:not([role=tab],[role=radio],[role=menuitem],[role=treeitem])";

/** @typedef {{rows: number, statedRows: number, columns: number, statedColumns: number}} Size */

/** @type {Size} */
const NO_SIZE = { rows: 0, statedRows: 0, columns: 0, statedColumns: 0 };

/**
 * @param {Element} element
 * @param {string} name
 */
function countIn(element, name) {
  const count = parseInt(attribute(element, name) ?? "", 10) || 0;
  return Math.min(Math.max(count, 0), 1e9);
}

/**
 * @param {Element[]} elements
 * @param {string} name The attribute with each one's index, which pinned copies share.
 */
const countDistinct = (elements, name) =>
  new Set(elements.map((each, at) => attribute(each, name) ?? `#${at}`)).size;

/**
 * @param {Element} grid
 * @returns {Size}
 */
function gridSize(grid) {
  const cells = select(grid, "[aria-colindex]");
  return {
    rows: countDistinct(select(grid, "[role=row],tr"), "aria-rowindex"),
    statedRows: countIn(grid, "aria-rowcount"),
    columns: countDistinct(cells, "aria-colindex"),
    statedColumns: cells.length ? countIn(grid, "aria-colcount") : 0,
  };
}

/**
 * Of the grids and lists that state their size, the one that lacks the most.
 * @param {Element} area
 */
function mostIncomplete(area) {
  const sizes = select(area, "[aria-rowcount],[aria-colcount]")
    .filter((grid) => isShown(grid.closest("canvas") ?? grid))
    .map(gridSize);
  const item = area.querySelector(LIST_ITEM);
  if (item && isShown(item)) {
    const statedRows = countIn(item, "aria-setsize");
    const rows = select(area, `[aria-setsize="${statedRows}"]`).length;
    sizes.push({ ...NO_SIZE, rows, statedRows });
  }
  /** @param {Size} size */
  const missing = (size) =>
    Math.max(size.statedRows - size.rows, size.statedColumns - size.columns);
  return sizes.reduce((worst, size) => (missing(size) > missing(worst) ? size : worst), NO_SIZE);
}

/** @param {Element} tab */
function panelOf(tab) {
  for (const name of ["aria-controls", "data-bs-target", "data-target", "href"]) {
    const id = attribute(tab, name)?.replace(/^#/, "");
    const panel = id && document.getElementById(id);
    if (panel) return panel;
  }
  if (!tab.id) return null;
  return document.querySelector(`[role=tabpanel][aria-labelledby="${CSS.escape(tab.id)}"]`);
}

/** @param {Element | null} panel */
const hasContent = (panel) =>
  Boolean(panel?.textContent.trim() || panel?.querySelector("img,iframe,canvas,svg,input"));

/** @param {Element} tab */
const isSelected = (tab) => isA(tab, "[aria-selected=true],.active");

/** @param {Element} tab */
const isLinkAway = (tab) => /^(?!#|\s*javascript:)./i.test(attribute(tab, "href") ?? "");

/** @param {Element} area */
function countUnloadedTabs(area) {
  const tabs = select(area, TABS).filter(isShown);
  const panelsInUse = new Set(tabs.filter(isSelected).map(panelOf));
  if (!panelsInUse.size) return 0;
  const unloaded = tabs
    .filter((tab) => !isSelected(tab) && !isLinkAway(tab))
    .filter((tab) => !isA(tab, ":disabled,[aria-disabled=true]"))
    .map(panelOf)
    .filter((panel) => !hasContent(panel) || panelsInUse.has(panel));
  // A hidden panel that no attribute ties to a tab still belongs to one.
  const tied = new Set(tabs.map(panelOf));
  const untied = select(area, "[role=tabpanel]").filter(
    (panel) => !tied.has(panel) && hasContent(panel) && !isShown(panel),
  );
  return Math.max(unloaded.length - untied.length, 0);
}

/**
 * Only scrolling can tell for sure, and that takes time. These signs say that it is worth a try.
 * @param {Element} area
 */
function mayLoadMore(area) {
  if (area.querySelector(FEEDS)) return true;
  const rows = chiefList(area);
  const last = rows.at(-1);
  if (!last) return false;
  const listensToScrolling = select(document, "script:not([src])").some((script) =>
    /IntersectionObserver|onscroll|["']scroll["']/.test(script.textContent),
  );
  // Most articles have fetched something. Unlike a feed, they have headings or figures in between.
  const isArticle =
    last.localName === "p" &&
    rows.slice(1).some((row, at) => row.previousElementSibling !== rows[at]);
  // load_hooks.js fetches a gateway's scripts from the cache.
  const scripts = select(document, "script[src]").map((script) => Reflect.get(script, "src"));
  const hasFetched =
    !isArticle &&
    performance
      .getEntriesByType("resource")
      .filter((entry) => !scripts.includes(entry.name))
      .some((entry) => /fetch|xml/.test(Reflect.get(entry, "initiatorType")));
  if (listensToScrolling || hasFetched || area.querySelector(SENTINELS)) return true;
  // An empty box after a short list may be a sentinel too.
  const next = last.nextElementSibling ?? last.parentElement?.nextElementSibling;
  return area.textContent.length < 20000 && next?.localName === "div" && !next.textContent.trim();
}

/**
 * @param {Element} area
 * @param {boolean} isScripted
 */
export function gapsOf(area, isScripted) {
  return {
    ...mostIncomplete(area),
    unloadedTabs: countUnloadedTabs(area),
    recycles: isScripted && recycledLists(area).length > 0,
    mayLoadMore: isScripted && mayLoadMore(area),
  };
}
