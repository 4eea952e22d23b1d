// @ts-nocheck
// What a page holds back until it is scrolled or clicked.

import { attribute, isA, isShown } from "./dom.js";
import { chiefList, recycledLists } from "./lists.js";

const FEEDS =
  '[role=feed],[class*="infinite" i],[data-infinite-scroll],[hx-trigger*="revealed"],[hx-trigger*="intersect"]';
const SENTINELS =
  '[id*="sentinel" i],[class*="sentinel" i],[id*="more" i]:empty,[class*="loader" i]';
const TABS = "[role=tab],[data-bs-toggle=tab],[data-toggle=tab],[data-bs-toggle=pill]";

// Where a grid or list states its size: the most that any of them lacks.
function statedSize(area) {
  let worst = { rows: 0, statedRows: 0, columns: 0, statedColumns: 0 };
  const distinct = (elements, name) =>
    new Set([...elements].map((each, at) => attribute(each, name) ?? `#${at}`)).size;
  const consider = (size) => {
    const lack = (each) => Math.max(each.statedRows - each.rows, each.statedColumns - each.columns);
    if (lack(size) > lack(worst)) worst = size;
  };
  const whole = (value) => Math.min(Math.max(parseInt(value, 10) || 0, 0), 1e9);
  for (const grid of area.querySelectorAll("[aria-rowcount],[aria-colcount]")) {
    if (!isShown(grid.closest("canvas") ?? grid)) continue;
    const cells = grid.querySelectorAll("[aria-colindex]");
    const columns = distinct(cells, "aria-colindex");
    const statedColumns = cells.length ? whole(attribute(grid, "aria-colcount")) : 0;
    const rows = distinct(grid.querySelectorAll("[role=row],tr"), "aria-rowindex");
    consider({ rows, statedRows: whole(attribute(grid, "aria-rowcount")), columns, statedColumns });
  }
  const item = area.querySelector(
    "[aria-setsize]:not([role=tab],[role=radio],[role=menuitem],[role=treeitem])",
  );
  if (item && isShown(item)) {
    const statedRows = whole(attribute(item, "aria-setsize"));
    const rows = area.querySelectorAll(`[aria-setsize="${statedRows}"]`).length;
    consider({ rows, statedRows, columns: 0, statedColumns: 0 });
  }
  return worst;
}

function unloadedTabs(area) {
  const hasContent = (panel) =>
    Boolean(panel?.textContent.trim() || panel?.querySelector("img,iframe,canvas,svg,input"));
  const tabs = [...area.querySelectorAll(TABS)].filter(isShown);
  const panelOf = (tab) => {
    const named = ["aria-controls", "data-bs-target", "data-target", "href"].map((name) =>
      attribute(tab, name),
    );
    const byId = named
      .map((id) => id && document.getElementById(id.replace(/^#/, "")))
      .find(Boolean);
    return (
      byId ??
      (tab.id
        ? document.querySelector(`[role=tabpanel][aria-labelledby="${CSS.escape(tab.id)}"]`)
        : null)
    );
  };
  const isChosen = (tab) =>
    attribute(tab, "aria-selected") === "true" || tab.classList.contains("active");
  const leadsAway = (tab) =>
    /^[^#]/.test(attribute(tab, "href") ?? "") && !tab.href.startsWith("javascript:");
  const panels = new Map(tabs.map((tab) => [tab, panelOf(tab)]));
  const inUse = new Set(tabs.filter(isChosen).map((tab) => panels.get(tab)));
  const others = tabs.filter(
    (tab) => !isChosen(tab) && !leadsAway(tab) && !isA(tab, ":disabled,[aria-disabled=true]"),
  );
  const lacking = others.filter(
    (tab) => !hasContent(panels.get(tab)) || inUse.has(panels.get(tab)),
  ).length;
  // Panels that no attribute ties to their tabs.
  const claimed = new Set(panels.values());
  const spare = [...area.querySelectorAll("[role=tabpanel]")].filter(
    (p) => !claimed.has(p) && hasContent(p) && !isShown(p),
  );
  return tabs.some(isChosen) ? Math.max(lacking - spare.length, 0) : 0;
}

// Only scrolling can tell for sure, and that takes time. These signs say that it is worth a try.
function mayLoadMore(area) {
  if (area.querySelector(FEEDS)) return true;
  const listens = /IntersectionObserver|onscroll|["']scroll["']/;
  const hasSign =
    [...document.querySelectorAll("script:not([src])")].some((script) =>
      listens.test(script.text),
    ) ||
    performance.getEntriesByType("resource").some((entry) => /fetch|xml/.test(entry.initiatorType));
  const rows = chiefList(area);
  if (!rows.length) return false;
  if (hasSign || area.querySelector(SENTINELS)) return true;
  const next = rows.at(-1).nextElementSibling ?? rows[0].parentElement.nextElementSibling;
  return area.textContent.length < 20000 && next?.localName === "div" && !next.textContent.trim();
}

export function gapsOf(area, isScripted) {
  return {
    ...statedSize(area),
    unloadedTabs: unloadedTabs(area),
    recycles: isScripted && recycledLists(area).length > 0,
    mayLoadMore: isScripted && mayLoadMore(area),
  };
}
