// Keeps the page up to date with the daemon.

/** @import { Result, WatchedPage } from "./daemon.js" */
import { call } from "./daemon.js";
import { byId, repeat, setText } from "./dom.js";
import { addActivity, refreshThumbnails, showPages } from "./lists.js";
import { heldPageId, refreshViewer, showPage } from "./viewer.js";

// The pauses between calls, in milliseconds.
const PAUSES = { overview: 500, thumbnails: 2500, watching: 400, holding: 40 };

/** @type {WatchedPage[]} */
let pages = [];
let lastEntryId = 0;

/** @param {WatchedPage} page */
const isAsking = (page) => page.reasons.length > 0;

/** The address's fragment has the person's own choice. Without one, a request comes first. */
function chosenPage() {
  const id = heldPageId() ?? location.hash.slice(1);
  return pages.find((page) => page.pageId === id) ?? pages.findLast(isAsking) ?? pages.at(-1);
}

function render() {
  const chosen = chosenPage();
  showPages(pages, chosen?.pageId);
  showPage(chosen);
  byId("empty").hidden = pages.length > 0;
  const asking = pages.filter(isAsking);
  if (heldPageId()) return summarize("held", "You have the page");
  if (!asking.length) return summarize("live", "Live");
  const text = asking.length > 1 ? `${asking.length} pages need you` : "1 page needs you";
  const next =
    asking[(asking.findIndex((page) => page.pageId === chosen?.pageId) + 1) % asking.length];
  summarize("asking", text, next.pageId);
}

/**
 * @param {string} state
 * @param {string} text
 * @param {string} [pageId] The page that it links to.
 */
function summarize(state, text, pageId) {
  if (pageId) byId("summary").setAttribute("href", `#${pageId}`);
  else byId("summary").removeAttribute("href");
  byId("summary").dataset.state = state;
  setText(byId("summary"), text);
  document.title = state === "live" ? "camoufoxd" : `${text} · camoufoxd`;
}

/** @param {Result["error"]} error */
function showConnection(error) {
  byId("offline").hidden = !error;
  document.body.classList.toggle("is-offline", Boolean(error));
  byId("viewer").inert = Boolean(error);
  if (!error) return;
  const hasEnded = error.code === "watch_ended";
  summarize("offline", "Disconnected");
  setText(byId("offline-title"), hasEnded ? "The connection is lost" : "The daemon is not running");
  setText(
    byId("offline-advice"),
    hasEnded
      ? "The command has ended, as login does once you hand back, or a tunnel broke. Run camoufoxctl watch for a new address, or wait here for the tunnel."
      : "It starts with an agent's next call, or with camoufoxctl restart. This page then goes on by itself.",
  );
}

async function refreshOverview() {
  const overview = await call("overview", { after: lastEntryId });
  showConnection(overview.error);
  if (overview.error) return;
  pages = overview.pages;
  lastEntryId = overview.entries.at(-1)?.id ?? lastEntryId;
  addActivity(overview.entries);
  render();
}

addEventListener("hashchange", render);
await refreshOverview();
repeat(refreshOverview, () => PAUSES.overview);
repeat(refreshThumbnails, () => PAUSES.thumbnails);
repeat(refreshViewer, () => (heldPageId() ? PAUSES.holding : PAUSES.watching));
