// Finds a page's lists, and among them the virtualized ones, which hold only the rows in view.

import { attribute, boxOf, elementsIn, parentOf, select, styleOf } from "./dom.js";

export const GRID_ROW = "[role=row][aria-rowindex]";

/**
 * The tag and the first class, which the rows of a list share.
 * @param {Element} element
 */
export function kindOf(element) {
  const [firstClass] = (attribute(element, "class") ?? "").trim().split(/\s/);
  return `${element.localName}.${firstClass}`;
}

/** @param {Element[]} rows */
const countKinds = (rows) => new Set(rows.map(kindOf)).size;

/** @param {Element} element */
const hasText = (element) => Boolean(element.textContent.trim());

/**
 * The children that share a tag and have text, if there are at least `fewest` on several lines.
 * @param {Element} parent
 * @param {number} fewest
 * @returns {HTMLElement[]}
 */
export function rowsOf(parent, fewest) {
  if (parent.childElementCount < fewest) return [];
  const byTag = new Map();
  for (const child of elementsIn(parent)) {
    if (!child.offsetHeight || !hasText(child)) continue;
    if (!byTag.has(child.localName)) byTag.set(child.localName, []);
    byTag.get(child.localName).push(child);
  }
  /** @type {HTMLElement[]} */
  const rows = [...byTag.values()].sort((a, b) => b.length - a.length)[0] ?? [];
  if (rows.length < fewest) return [];
  const lines = new Set(rows.map((row) => Math.round(boxOf(row).top)));
  return lines.size > 1 ? rows : [];
}

/**
 * The top and bottom of the rows together, in the viewport.
 * @param {Element[]} rows
 */
export function extentOf(rows) {
  const boxes = rows.map(boxOf);
  return {
    top: Math.min(...boxes.map((box) => box.top)),
    bottom: Math.max(...boxes.map((box) => box.bottom)),
  };
}

/**
 * The element's rows, or those of a list that it wraps at most `depth` levels down.
 * @param {Element} element
 * @param {number} depth
 * @returns {HTMLElement[]}
 */
function rowsWithin(element, depth) {
  const rows = rowsOf(element, 4);
  if (rows.length || !depth || element.childElementCount > 4) return rows;
  const lists = elementsIn(element).map((child) => rowsWithin(child, depth - 1));
  return lists.find((found) => found.length) ?? [];
}

/**
 * The rows that `sizer` reserves room for, if it belongs to a virtualized list. It is either a tall
 * box around the rows, or an empty spacer beside them.
 * @param {HTMLElement} sizer
 */
function virtualizedRows(sizer) {
  const isSpacer = !hasText(sizer);
  if (isSpacer && sizer.querySelector("img,canvas,video,iframe,svg")) return [];
  const container = isSpacer ? (sizer.closest("tr") ?? sizer).parentElement : sizer;
  const rows = container ? rowsWithin(container, 3) : [];
  const list = rows[0]?.parentElement;
  if (!container || !list) return [];

  const spacers = elementsIn(container).filter((child) => child.style?.height && !hasText(child));
  const isMargin = isSpacer && list !== container && spacers.length < 2 && !scrolls(container);
  const isProse = rows.length < 8 && /^(p|section)$/.test(rows[0].localName);
  const isUniform = countKinds(rows) <= 3 && rows.length / list.childElementCount >= 0.6;
  const holdsTheText = list.textContent.length > container.textContent.length * 0.7;
  if (isMargin || isProse || !isUniform || !holdsTheText) return [];

  const { top, bottom } = extentOf(rows);
  const fillsPane = bottom - top >= Math.min(paneOf(rows[0]).clientHeight, innerHeight) * 0.7;
  const hasRoomForMore = sizer.offsetHeight > (bottom - top) * (isSpacer ? 0.5 : 1.5);
  return fillsPane && hasRoomForMore ? rows : [];
}

/**
 * The rows of each virtualized list. A script reserves room for the absent rows, so the size or
 * the rows' positions are in style attributes.
 * @param {Element} area
 * @returns {HTMLElement[][]}
 */
export function recycledLists(area) {
  const sized = select(area, '[style*="height"],[style*="padding"]').slice(0, 2000);
  const placed = select(area, '[style*="top"]:nth-child(4),[style*="translate"]:nth-child(4)');
  const lists = new Map();
  for (const sizer of new Set([...sized, ...placed.map((row) => row.parentElement)])) {
    const rows = sizer && sizer.offsetHeight >= 600 ? virtualizedRows(sizer) : [];
    if (rows.length) lists.set(rows[0].parentElement, rows);
  }
  return [...lists.values()];
}

/** @param {Element} element */
export function scrolls(element) {
  const overflows = element.scrollHeight > element.clientHeight + 20;
  return overflows && /auto|scroll/.test(styleOf(element).overflowY);
}

/**
 * The nearest ancestor that scrolls, or else the page.
 * @param {Element} element
 * @returns {Element}
 */
export function paneOf(element) {
  const { documentElement, scrollingElement } = element.ownerDocument;
  for (let up = parentOf(element); up && up !== documentElement; up = parentOf(up)) {
    if (scrolls(up)) return up;
  }
  return scrollingElement ?? documentElement;
}

/** @param {Element} parent */
function tallestChild(parent) {
  let tallest = null;
  for (const child of elementsIn(parent)) {
    if (child.scrollHeight > (tallest?.scrollHeight ?? 0)) tallest = child;
  }
  return tallest;
}

/**
 * The rows of the list that holds most of the area's text, if there is one.
 * @param {Element} area
 */
export function chiefList(area) {
  /** @type {Element | null} */
  let list = area;
  for (let depth = 0; list && depth < 30; depth++) {
    const rows = list.childElementCount <= 2000 ? rowsOf(list, 5) : [];
    if (rows.length && rows.length >= list.childElementCount * 0.6 && countKinds(rows) <= 3) {
      return list.textContent.length >= area.textContent.length * 0.4 ? rows : [];
    }
    list = tallestChild(list);
  }
  return [];
}
