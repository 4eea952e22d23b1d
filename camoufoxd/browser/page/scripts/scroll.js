// @ts-nocheck
// biome-ignore-all lint: not yet typed
// One step of scrolling through a page and its panes, keeping a copy of each row that passes.

import { attribute, boxOf, elementsIn, isA, parentOf, rootsOf, styleOf } from "./dom.js";
import { extentOf, GRID_ROW, kindOf, paneOf, recycledLists, rowsOf, scrolls } from "./lists.js";

const STATE = Symbol.for("cfxScroll");
const INDEXES = ["aria-rowindex", "aria-posinset", "data-index", "data-item-index"];
const STRIDE = 0.85;

const isPage = (pane) => pane === pane.ownerDocument.scrollingElement;
const viewOf = (pane) =>
  isPage(pane) ? { top: 0, left: 0, bottom: pane.clientHeight } : boxOf(pane);
const everythingIn = (root) => rootsOf(root).flatMap((each) => [...each.querySelectorAll("*")]);

// Inner panes first, since the page itself may never end.
function nextPane(state) {
  const isWorthIt = (e) =>
    e.clientHeight >= 60 &&
    scrolls(e) &&
    e.textContent.trim() &&
    !e.closest("pre,textarea,select,nav");
  const pages = rootsOf(document)
    .map((root) => root.scrollingElement)
    .filter(Boolean)
    .reverse();
  const panes = [
    ...everythingIn(document).filter((e) => e.localName !== "html" && isWorthIt(e)),
    ...pages,
  ];
  const pane = panes.find((each) => !state.visited.has(each));
  if (!pane) return null;
  state.visited.add(pane);
  if (!isPage(pane)) pane.scrollIntoView({ block: "nearest", behavior: "instant" });
  pane.scrollTo({ top: 0, behavior: "instant" });
  const grid =
    pane.closest("[aria-colcount]") ??
    (isPage(pane) ? null : pane.querySelector("[aria-colcount]"));
  const isWide = (e) =>
    e.scrollWidth > e.clientWidth + 20 && /auto|scroll/.test(styleOf(e).overflowX);
  const across = grid && [pane, ...grid.querySelectorAll("*")].find(isWide);
  return { pane, scope: grid?.contains(pane) ? grid : pane, across };
}

function pathOf(element) {
  return element?.nodeType === 1 ? `${pathOf(parentOf(element))}>${kindOf(element)}` : "";
}

// A list's box may be made anew for each drawing, and is then known by its place.
function recordFor(state, list) {
  let record = state.byList.get(list);
  if (!record) {
    const path = pathOf(list);
    record = state.records.find((each) => each.path === path && !each.list.isConnected);
    if (!record) state.records.push((record = { path, rows: new Map(), recent: new Map() }));
    state.byList.set(list, record);
  }
  return Object.assign(record, { list });
}

function keep(state, record, rows, pane) {
  const origin = viewOf(pane).top - pane.scrollTop;
  const seen = rows.map((row) => {
    const [index, box] = [INDEXES.map((name) => attribute(row, name)).find(Boolean), boxOf(row)];
    const [y, x] = [Math.round(box.top - origin), Math.round(box.left)];
    const isIndexed = /^\d+$/.test(index ?? "");
    return {
      row,
      text: row.textContent,
      key: isIndexed ? `#${index}` : `${y} ${x}`,
      order: isIndexed ? [+index, 0] : [y, x],
    };
  });
  const times = new Map();
  for (const { text } of seen) times.set(text, (times.get(text) ?? 0) + 1);
  for (const each of seen) {
    // Rows shift as a list learns their real heights. One that was just seen elsewhere has moved.
    const earlier =
      times.get(each.text) === 1 && each.key[0] !== "#" && record.recent.get(each.text);
    if (earlier && earlier !== each.key && record.rows.get(earlier)?.text === each.text)
      record.rows.delete(earlier);
  }
  for (const { row, text, key, order } of seen) {
    const kept = record.rows.get(key);
    if (kept?.text === text) continue;
    const copy = row.cloneNode(true);
    const columns = new Set(
      [...copy.querySelectorAll("[aria-colindex]")].map((cell) => attribute(cell, "aria-colindex")),
    );
    for (const cell of kept?.copy.querySelectorAll("[aria-colindex]") ?? []) {
      if (!columns.has(attribute(cell, "aria-colindex"))) copy.append(cell);
    }
    record.rows.set(key, { copy, text, order });
    state.chars += text.length;
    state.news++;
  }
  record.recent = new Map(seen.map(({ text, key }) => [text, key]));
  record.present = seen.map(({ key }) => key);
  record.lost ||= [...record.rows.keys()].some(
    (key) =>
      !record.present.includes(key) &&
      !key.startsWith("#") &&
      !times.has(record.rows.get(key).text),
  );
  record.lost ||=
    seen[0].key[0] === "#" && (record.rows.size > seen.length || Boolean(state.now.across));
}

function remember(state) {
  const { pane, scope } = state.now;
  const view = viewOf(pane);
  for (const list of [scope, ...everythingIn(scope)]) {
    const gridRows = list.firstElementChild
      ? elementsIn(list).filter((child) => isA(child, GRID_ROW))
      : [];
    if (!gridRows.length && list.childElementCount < 3) continue;
    const rows = gridRows.length ? gridRows : rowsOf(list, 3);
    if (!rows.length || (!gridRows.length && paneOf(rows[0]) !== pane)) continue;
    const { top, bottom } = extentOf(rows);
    const isNear = bottom > view.top - innerHeight && top < view.bottom + innerHeight;
    if (isNear || state.byList.has(list)) keep(state, recordFor(state, list), rows, pane);
  }
}

// A list that recycles its rows has not yet drawn those for this place.
function isBlank(pane, lists) {
  const view = viewOf(pane);
  return lists.some((rows) => {
    const { top, bottom } = extentOf(rows);
    const slack = (2 * (bottom - top)) / rows.length + 60;
    const room = boxOf(rows[0].parentElement.parentElement ?? pane);
    const isInView = room.top < view.bottom && room.bottom > view.top;
    const isAtEnd = pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 2;
    return (
      isInView &&
      ((!isAtEnd && bottom < Math.min(view.bottom, room.bottom) - slack) ||
        top > Math.max(view.top, room.top) + slack)
    );
  });
}

function stride(pane, side, size) {
  const before = pane[side];
  pane.scrollBy({ [side === "scrollTop" ? "top" : "left"]: size * STRIDE, behavior: "instant" });
  return Math.abs(pane[side] - before) >= 1;
}

// Puts every row that was seen into a copy of its list, which the page's scripts do not know.
function restore(state) {
  for (const root of rootsOf(document)) {
    (root.defaultView ?? root).addEventListener(
      "scroll",
      (event) => event.stopImmediatePropagation(),
      true,
    );
  }
  const byOrder = (a, b) => a.order[0] - b.order[0] || a.order[1] - b.order[1];
  for (const { list, rows, lost } of state.records) {
    if (!lost || !list.isConnected) continue;
    const copies = [...rows.values()].sort(byOrder).map(({ copy }) => copy);
    const whole = list.cloneNode(false);
    const others = elementsIn(list).filter((child) => child.localName !== copies[0].localName);
    whole.append(...others.map((child) => child.cloneNode(true)), ...copies);
    for (const box of [whole, ...copies, ...whole.querySelectorAll("[aria-colindex]")]) {
      // Where the list had placed them, they could count as off the screen.
      for (const name of ["transform", "translate", "top", "left"])
        box.style?.setProperty(name, "initial", "important");
    }
    list.replaceWith(whole);
  }
}

export function main({ order, mayMove }) {
  const state = (document[STATE] ??= {
    visited: new Set(),
    byList: new WeakMap(),
    records: [],
    chars: 0,
    news: 0,
  });
  const report = (at) => ({
    at,
    chars: state.chars,
    news: state.news,
    height: state.now?.pane.scrollHeight ?? 0,
  });
  if (order === "restore") {
    restore(state);
    return report("done");
  }
  if (order === "next") {
    const { pane, across } = state.now ?? {};
    if (across && stride(across, "scrollLeft", across.clientWidth))
      pane.scrollTo({ top: 0, behavior: "instant" });
    else state.now = nextPane(state);
    return report(state.now ? "middle" : "done");
  }
  const { pane } = state.now;
  remember(state);
  const lists = recycledLists(isPage(pane) ? pane : parentOf(pane)).filter(
    (rows) => paneOf(rows[0]) === pane,
  );
  if (!mayMove && isBlank(pane, lists)) return report("blank");
  // A list draws rows beyond the view, and those need no visit of their own.
  const drawn =
    lists.length && !isPage(pane)
      ? Math.min(...lists.map((rows) => extentOf(rows).bottom)) - viewOf(pane).top
      : 0;
  return report(
    stride(pane, "scrollTop", Math.max(drawn, Math.min(pane.clientHeight, innerHeight)))
      ? "middle"
      : "end",
  );
}
