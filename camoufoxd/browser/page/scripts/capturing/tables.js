// @ts-nocheck
// Tables that only style makes. Read cell after cell, an empty one would shift the rest.

import { boxOf, childrenOf, elementsIn, styleOf } from "../dom.js";

const FEWEST_COLUMNS = 3;
const LONGEST_HEAD = 40;
const LONGEST_CELL = 300;

const shownParts = (parent) =>
  elementsIn(parent).filter((part) => styleOf(part).display !== "none");
const hasLooseText = (parent) =>
  childrenOf(parent).some((node) => node.nodeType === 3 && node.data.trim());

// Each row's cells, from rows that are elements or from the tracks of one grid.
function cellsByRow(element, { style, display }) {
  const [count, first] = [element.childElementCount, element.firstElementChild];
  const tracks =
    display === "grid"
      ? style.gridTemplateColumns.split(" ").filter((each) => each.endsWith("px")).length
      : 0;
  if (tracks >= FEWEST_COLUMNS && count >= 2 * tracks && count % tracks === 0) {
    const cells = shownParts(element);
    return Array.from({ length: cells.length / tracks }, (_, row) =>
      cells.slice(row * tracks, (row + 1) * tracks),
    );
  }
  const width = count > 1 && first.childElementCount;
  const areAlike = width >= FEWEST_COLUMNS && element.lastElementChild.childElementCount === width;
  if (!areAlike || !/flex|grid|table-row/.test(styleOf(first).display)) return [];
  const rows = shownParts(element);
  return rows.some(hasLooseText) ? [] : rows.map(shownParts);
}

// Cards in rows line up too, but have no row of plain names above them.
export function drawnTable(element, look) {
  const rows = cellsByRow(element, look);
  const [head, ...body] = rows;
  if (
    !body.length ||
    body.some((row) => row.length !== head.length) ||
    rows.flat().length < element.childElementCount
  )
    return null;
  const words = (cell) => cell.textContent.trim();
  const isName = (cell, at) =>
    (words(cell) || !at) &&
    words(cell).length <= LONGEST_HEAD &&
    !cell.querySelector("a,img,input,select");
  const cells = body.flat();
  if (
    !head.every(isName) ||
    cells.every(words) ||
    cells.some((cell) => words(cell).length > LONGEST_CELL)
  )
    return null;
  if (
    element.querySelector("[role=row],table,pre") ||
    element.closest("[role=grid],[role=table],[role=treegrid]")
  )
    return null;
  const lefts = head.map((cell) => boxOf(cell).left);
  const isInLine = (row) => row.every((cell, at) => Math.abs(boxOf(cell).left - lefts[at]) < 2);
  return new Set(lefts).size === head.length && body.every(isInLine) && !hasLooseText(element)
    ? rows
    : null;
}
