// @ts-nocheck
// Finds the lists of a page, and those that hold only the rows in view.

import { attribute, boxOf, elementsIn, parentOf, styleOf } from "./dom.js";

export const GRID_ROW = "[role=row][aria-rowindex]";
export const kindOf = (element) =>
  `${element.localName}.${(attribute(element, "class") ?? "").trim().split(/\s/)[0]}`;

// Its children that are alike and have text, if there are enough to call them rows.
export function rowsOf(parent, fewest) {
  if (parent.childElementCount < fewest) return [];
  const byTag = new Map();
  for (const child of elementsIn(parent)) {
    if (!child.offsetHeight || !child.textContent.trim()) continue;
    if (!byTag.has(child.localName)) byTag.set(child.localName, []);
    byTag.get(child.localName).push(child);
  }
  const rows = [...byTag.values()].sort((a, b) => b.length - a.length)[0] ?? [];
  return rows.length >= fewest && new Set(rows.map((row) => Math.round(boxOf(row).top))).size > 1
    ? rows
    : [];
}

export function extentOf(rows) {
  const boxes = rows.map(boxOf);
  return {
    top: Math.min(...boxes.map((box) => box.top)),
    bottom: Math.max(...boxes.map((box) => box.bottom)),
  };
}

function rowsWithin(element, depth) {
  const rows = rowsOf(element, 4);
  if (rows.length || !depth || element.childElementCount > 4) return rows;
  return (
    elementsIn(element)
      .map((child) => rowsWithin(child, depth - 1))
      .find((found) => found.length) ?? []
  );
}

// A list that recycles its rows keeps room for the absent ones: in a tall box around the
// rows, or in an empty one beside them. A script sets that room, so it is in a style attribute.
export function recycledLists(area) {
  const sized = [...area.querySelectorAll('[style*="height"],[style*="padding"]')].slice(0, 2000);
  const placed = [
    ...area.querySelectorAll('[style*="top"]:nth-child(4),[style*="translate"]:nth-child(4)'),
  ];
  const lists = new Map();
  for (let room of new Set([...sized, ...placed.map((row) => row.parentElement)])) {
    if (!(room.offsetHeight >= 600)) continue;
    const height = room.offsetHeight;
    const isSpacer = !room.textContent.trim();
    if (isSpacer && room.querySelector("img,canvas,video,iframe,svg")) continue;
    if (isSpacer) room = (room.closest("tr") ?? room).parentElement;
    const rows = room ? rowsWithin(room, 3) : [];
    if (!rows.length) continue;
    const { top, bottom } = extentOf(rows);
    const kinds = new Set(rows.map(kindOf)).size;
    const looksLikeProse = rows.length < 8 && /^(p|section)$/.test(rows[0].localName);
    const around =
      (room.textContent.length - rows[0].parentElement.textContent.length) /
      room.textContent.length;
    // The rows in hand fill a screenful, and the room is for at least as many again.
    const pane = Math.min(paneOf(rows[0]).clientHeight, innerHeight);
    const isSparse = height > (bottom - top) * (isSpacer ? 0.5 : 1.5) && bottom - top >= pane * 0.7;
    const hasTwin =
      elementsIn(room).filter((child) => child.style?.height && !child.textContent.trim()).length >
      1;
    const isMereMargin = isSpacer && rows[0].parentElement !== room && !hasTwin && !scrolls(room);
    if (isMereMargin) continue;
    const share = rows.length / rows[0].parentElement.childElementCount;
    if (isSparse && kinds <= 3 && share >= 0.6 && around < 0.3 && !looksLikeProse)
      lists.set(rows[0].parentElement, rows);
  }
  return [...lists.values()];
}

export function scrolls(element) {
  return (
    element.scrollHeight > element.clientHeight + 20 &&
    /auto|scroll/.test(styleOf(element).overflowY)
  );
}

export function paneOf(element) {
  const page = element.ownerDocument.scrollingElement ?? element.ownerDocument.documentElement;
  for (
    let up = parentOf(element);
    up && up !== element.ownerDocument.documentElement;
    up = parentOf(up)
  ) {
    if (scrolls(up)) return up;
  }
  return page;
}

// The list that most of the area's text is in, if there is one.
export function chiefList(area) {
  let at = area;
  for (let depth = 0; at && depth < 30; depth++) {
    const rows = at.childElementCount <= 2000 ? rowsOf(at, 5) : [];
    if (
      rows.length >= at.childElementCount * 0.6 &&
      rows.length &&
      new Set(rows.map(kindOf)).size <= 3
    ) {
      return at.textContent.length >= area.textContent.length * 0.4 ? rows : [];
    }
    const heights = elementsIn(at).map((child) => [child.scrollHeight, child]);
    at = heights.reduce((tallest, each) => (each[0] > tallest[0] ? each : tallest), [0, null])[1];
  }
  return [];
}
