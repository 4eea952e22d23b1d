// Keeps a copy of each row that a virtualized list shows while it is scrolled.

import { attribute, boxOf, elementsIn, parentOf, select } from "../dom.js";
import { kindOf } from "../lists.js";

const INDEX_ATTRIBUTES = ["aria-rowindex", "aria-posinset", "data-index", "data-item-index"];

/**
 * A row as it is in the page now.
 * @typedef {object} SeenRow
 * @property {HTMLElement} element
 * @property {string} text
 * @property {boolean} isIndexed Whether the page numbers it. Otherwise its position is its key.
 * @property {string} key
 * @property {number[]} order
 */

/**
 * All that one list has shown.
 * @typedef {object} ListRecord
 * @property {Element} list
 * @property {string} path Recognizes the list if the page makes its element anew.
 * @property {Map<string, SeenRow>} rows By key. Their elements are copies.
 * @property {Map<string, string>} lastKeys The key of each text at the last step.
 * @property {boolean} dropsRows Whether the page has removed rows that it showed.
 */

/**
 * @param {Element | undefined} element
 * @returns {string}
 */
const pathOf = (element) => (element ? `${pathOf(parentOf(element))}>${kindOf(element)}` : "");

/**
 * The list's record, which is added to `records` if it is new.
 * @param {ListRecord[]} records
 * @param {Element} list
 */
export function recordFor(records, list) {
  const known = records.find((each) => each.list === list);
  if (known) return known;
  const path = pathOf(list);
  const replaced = records.find((each) => each.path === path && !each.list.isConnected);
  if (replaced) {
    replaced.list = list;
    return replaced;
  }
  /** @type {ListRecord} */
  const record = { list, path, rows: new Map(), lastKeys: new Map(), dropsRows: false };
  records.push(record);
  return record;
}

/**
 * @param {HTMLElement} element
 * @param {number} origin Where the top of the pane's content is in the viewport.
 * @returns {SeenRow}
 */
function seenRow(element, origin) {
  const index = INDEX_ATTRIBUTES.map((name) => attribute(element, name)).find(Boolean) ?? "";
  const isIndexed = /^\d+$/.test(index);
  const { top, left } = boxOf(element);
  const order = isIndexed ? [Number(index), 0] : [Math.round(top - origin), Math.round(left)];
  const key = isIndexed ? `#${index}` : order.join(" ");
  return { element, text: element.textContent, isIndexed, key, order };
}

/**
 * A wide grid shows only some of a row's columns at a time, so earlier cells are carried over.
 * @param {HTMLElement} row
 * @param {HTMLElement | undefined} earlierCopy
 */
function copyOf(row, earlierCopy) {
  const copy = /** @type {HTMLElement} */ (row.cloneNode(true));
  const columns = new Set(
    select(copy, "[aria-colindex]").map((cell) => attribute(cell, "aria-colindex")),
  );
  for (const cell of earlierCopy ? select(earlierCopy, "[aria-colindex]") : []) {
    if (!columns.has(attribute(cell, "aria-colindex"))) copy.append(cell);
  }
  return copy;
}

/**
 * Adds the rows that are new or changed to the record. Returns the length of their text.
 * @param {ListRecord} record
 * @param {HTMLElement[]} elements
 * @param {number} origin Where the top of the pane's content is in the viewport.
 * @param {boolean} scrollsSideways
 */
export function recordRows(record, elements, origin, scrollsSideways) {
  const seen = elements.map((element) => seenRow(element, origin));
  const textCounts = new Map();
  for (const { text } of seen) textCounts.set(text, (textCounts.get(text) ?? 0) + 1);

  // Rows shift as a list learns their real heights. One that was just seen elsewhere has moved.
  for (const { text, key, isIndexed } of seen) {
    const lastKey = record.lastKeys.get(text);
    if (isIndexed || textCounts.get(text) > 1 || !lastKey || lastKey === key) continue;
    if (record.rows.get(lastKey)?.text === text) record.rows.delete(lastKey);
  }
  record.lastKeys = new Map(seen.map(({ text, key }) => [text, key]));

  let addedChars = 0;
  for (const row of seen) {
    const kept = record.rows.get(row.key);
    if (kept?.text === row.text) continue;
    record.rows.set(row.key, { ...row, element: copyOf(row.element, kept?.element) });
    addedChars += row.text.length;
  }

  record.dropsRows ||= [...record.rows.values()].some(
    (row) => !row.isIndexed && !textCounts.has(row.text),
  );
  record.dropsRows ||= seen[0].isIndexed && (record.rows.size > seen.length || scrollsSideways);
  return addedChars;
}

/**
 * Replaces the list by a copy with every row that it has shown. The rows must be in the page for
 * a capture to read their style, and in a copy the page's scripts cannot remove them.
 * @param {ListRecord} record
 */
export function showAllRows({ list, rows }) {
  const sorted = [...rows.values()].sort(
    (a, b) => a.order[0] - b.order[0] || a.order[1] - b.order[1],
  );
  const copies = sorted.map(({ element }) => element);
  const whole = /** @type {HTMLElement} */ (list.cloneNode(false));
  const others = elementsIn(list).filter((child) => child.localName !== copies[0].localName);
  whole.append(...others.map((child) => child.cloneNode(true)), ...copies);
  // Where the list had placed them, they could count as off the screen.
  for (const element of [whole, ...copies, ...select(whole, "[aria-colindex]")]) {
    for (const name of ["transform", "translate", "top", "left"])
      element.style?.setProperty(name, "initial", "important");
  }
  list.replaceWith(whole);
}
