// Tables that are made with CSS alone. Read as plain text, an empty cell would shift the rest.

import { boxOf, childrenOf, elementsIn, isText, styleOf } from "../dom.js";

/** @import { Appearance } from "./appearance.js" */

const MIN_COLUMNS = 3;
const MAX_HEADER_CHARS = 40;
const MAX_CELL_CHARS = 300;

/** @param {Element} parent */
const shownChildren = (parent) =>
  elementsIn(parent).filter((child) => styleOf(child).display !== "none");

/** @param {Element} parent */
const hasLooseText = (parent) =>
  childrenOf(parent).some((node) => isText(node) && node.data.trim());

/** @param {Element} cell */
const lengthOf = (cell) => cell.textContent.trim().length;

/**
 * Each row's cells, from the tracks of one grid or from rows that are elements.
 * @param {Element} element
 * @param {Appearance} appearance
 * @returns {HTMLElement[][]}
 */
function cellsByRow(element, { style, display }) {
  const count = element.childElementCount;
  if (display === "grid") {
    const columns = style.gridTemplateColumns
      .split(" ")
      .filter((track) => track.endsWith("px")).length;
    if (columns >= MIN_COLUMNS && count >= 2 * columns && count % columns === 0) {
      const cells = shownChildren(element);
      return Array.from({ length: cells.length / columns }, (_, row) =>
        cells.slice(row * columns, (row + 1) * columns),
      );
    }
  }
  const first = element.firstElementChild;
  if (count < 2 || !first || first.childElementCount < MIN_COLUMNS) return [];
  if (element.lastElementChild?.childElementCount !== first.childElementCount) return [];
  if (!/flex|grid|table-row/.test(styleOf(first).display)) return [];
  const rows = shownChildren(element);
  return rows.some(hasLooseText) ? [] : rows.map(shownChildren);
}

/**
 * @param {Element} cell
 * @param {number} column The corner cell may be empty.
 */
function isHeader(cell, column) {
  const length = lengthOf(cell);
  return (
    (length > 0 || column === 0) &&
    length <= MAX_HEADER_CHARS &&
    !cell.querySelector("a,img,input,select")
  );
}

/**
 * The rows of the table that the element draws, if it draws one with an empty cell. Cards line up
 * in rows too, but have no row of plain headers above them.
 * @param {Element} element
 * @param {Appearance} appearance
 */
export function cssTable(element, appearance) {
  const rows = cellsByRow(element, appearance);
  const [head, ...body] = rows;
  if (!body.length || body.some((row) => row.length !== head.length)) return null;
  if (rows.flat().length < element.childElementCount || !head.every(isHeader)) return null;
  const lengths = body.flat().map(lengthOf);
  if (!lengths.includes(0) || lengths.some((length) => length > MAX_CELL_CHARS)) return null;
  if (element.querySelector("[role=row],table,pre")) return null;
  if (element.closest("[role=grid],[role=table],[role=treegrid]")) return null;
  const lefts = head.map((cell) => boxOf(cell).left);
  const linesUp = body.every((row) =>
    row.every((cell, at) => Math.abs(boxOf(cell).left - lefts[at]) < 2),
  );
  return new Set(lefts).size === head.length && linesUp && !hasLooseText(element) ? rows : null;
}
