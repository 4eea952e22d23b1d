// The lists at the side: open pages, and the activity log.

/** @import { Entry, WatchedPage } from "./daemon.js" */
import { refreshPicture } from "./daemon.js";
import { byId, fromTemplate, ownerOf, part, setText } from "./dom.js";

const MAX_ENTRIES = 200;
const THUMBNAIL_WIDTH = 240;
const STATES = { held: "Taken over", asking: "Needs you", working: "Working", idle: "Idle" };

/** @type {Map<string, HTMLElement>} */
const rows = new Map();

/** @param {WatchedPage} page */
function stateOf(page) {
  if (page.isHeld) return "held";
  if (page.reasons.length) return "asking";
  return page.isBusy ? "working" : "idle";
}

/**
 * Rows are changed in place and never moved, so that the focus stays where it is.
 * @param {WatchedPage[]} pages
 * @param {string | undefined} chosenId
 */
export function showPages(pages, chosenId) {
  byId("pages-panel").hidden = !pages.length;
  setText(byId("pages-title"), `Open pages · ${pages.length}`);
  for (const [id, row] of rows) {
    if (pages.some((page) => page.pageId === id)) continue;
    row.remove();
    rows.delete(id);
  }
  for (const page of pages) {
    const row = rows.get(page.pageId) ?? addRow(page.pageId);
    const wasChosen = part(row, "button").ariaCurrent === "true";
    part(row, "button").ariaCurrent = String(page.pageId === chosenId);
    setText(part(row, ".title"), page.title || page.url);
    setText(part(row, ".owner"), ownerOf(page));
    setText(part(row, ".state"), STATES[stateOf(page)]);
    part(row, ".state").dataset.state = stateOf(page);
    if (page.pageId === chosenId && !wasChosen) scrollListTo(row);
  }
}

/**
 * `scrollIntoView` would also scroll a phone's window away from the picture.
 * @param {HTMLElement} row
 */
function scrollListTo(row) {
  const list = byId("pages").getBoundingClientRect();
  const { top, bottom } = row.getBoundingClientRect();
  byId("pages").scrollTop += Math.min(top - list.top, 0) + Math.max(bottom - list.bottom, 0);
}

/** @param {string} pageId */
function addRow(pageId) {
  const row = fromTemplate("page-row");
  part(row, "button").onclick = () => {
    location.replace(`#${pageId}`);
    byId("viewer").scrollIntoView({ block: "nearest" });
  };
  rows.set(pageId, row);
  byId("pages").append(row);
  return row;
}

export async function refreshThumbnails() {
  for (const [pageId, row] of rows) {
    if (document.hidden || !row.checkVisibility()) return;
    await refreshPicture(
      /** @type {HTMLImageElement} */ (part(row, "img")),
      pageId,
      THUMBNAIL_WIDTH,
    );
  }
}

/** @param {Entry[]} entries The new ones, oldest first. */
export function addActivity(entries) {
  const list = byId("activity");
  for (const entry of entries) {
    const row = fromTemplate("activity-row");
    const isTakeover = entry.call === "watch.hold";
    const what = [...new Set(entry.actions)].join(", ") || entry.call;
    setText(part(row, ".call"), isTakeover ? "takeover" : what);
    setText(part(row, ".owner"), ownerOf(isTakeover ? { ...entry, agent: "you" } : entry));
    setText(part(row, "time"), new Date(entry.time).toLocaleTimeString());
    setText(part(row, ".address"), entry.address.replace(/^https?:\/\//, ""));
    setText(part(row, ".outcome"), entry.outcome);
    part(row, ".outcome").dataset.outcome = entry.outcome;
    row.title = `${new Date(entry.time).toLocaleString()}\n${entry.agent}\n${entry.address}`;
    list.prepend(row);
  }
  while (list.children.length > MAX_ENTRIES) list.lastElementChild?.remove();
  byId("no-activity").hidden = list.children.length > 0;
  list.hidden = !list.children.length;
}
