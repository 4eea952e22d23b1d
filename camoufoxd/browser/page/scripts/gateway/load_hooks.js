// Runs before a gateway's page, beside timer_hooks.js. It counts the scripts and data that are on
// their way, and tells whether the page can be waiting for anything else.

import { HIDDEN_WORK, hook } from "../settling/hooking.js";
import { LOADING } from "../settling/timer_events.js";
import { serve } from "../watching/asking.js";

// As `_DUE_SECONDS` and `_DRAWING_SECONDS` in chromium/tabs/pending.py.
const DUE_MS = 2000;
const DRAWING_MS = 60;
// No hook sees the request that this makes, so the page's code is searched for it.
const IMPORT_CALL = /\bimport\s*[(/]/;
// Code that this runs may have been fetched, and so not searched.
const EVAL_CALL = /\b(eval|Function)\s*\(/;
// An image, a style sheet or a video tells by these that its request, which no hook sees, has ended.
const LOAD_EVENTS = ["load", "error", "loadedmetadata", "loadeddata", "canplay", "canplaythrough"];

const { fetch } = window;
const now = performance.now.bind(performance);

/**
 * When each request began.
 * @type {Map<object, number>}
 */
const requests = new Map();
/**
 * When each script was added, or null once it has been read.
 * @type {Map<HTMLScriptElement, number | null>}
 */
const scripts = new Map();
let answeredAt = -Infinity;
let hasHiddenWork = false;
let mayEval = false;
let mayHaveDownload = false;

function noteHiddenWork() {
  hasHiddenWork = true;
}

function noteDownload() {
  mayHaveDownload = true;
}

/** @param {Promise<unknown>} answer */
async function track(answer) {
  requests.set(answer, now());
  await answer.catch(() => {});
  requests.delete(answer);
  answeredAt = now();
}

/** @param {string} code */
function searchCode(code) {
  if (IMPORT_CALL.test(code)) noteHiddenWork();
  mayEval ||= EVAL_CALL.test(code);
}

/** @param {unknown} target What the page listens to for one of `LOAD_EVENTS`. */
function noteLoadListener(target) {
  // Scripts are counted, and the body's events are the window's.
  if (target instanceof Element && !target.matches("script,body")) noteHiddenWork();
}

/** @param {HTMLScriptElement} script */
async function readScript(script) {
  try {
    // A service worker would make a real request of this.
    if (navigator.serviceWorker?.controller) return noteHiddenWork();
    const response = await fetch(script.src, { cache: "only-if-cached", mode: "same-origin" });
    searchCode(await response.text());
  } catch {
    noteHiddenWork();
  } finally {
    scripts.set(script, null);
  }
}

/** @param {MutationRecord[]} changes */
function findScriptsAndFrames(changes) {
  if (window.length > 0) noteHiddenWork();
  const removed = changes.flatMap((change) => [...change.removedNodes]);
  for (const node of [...document.scripts, ...removed]) {
    if (node instanceof HTMLIFrameElement) noteHiddenWork();
    if (!(node instanceof HTMLScriptElement) || node.noModule || scripts.has(node)) continue;
    scripts.set(node, now());
    node.addEventListener("load", () => readScript(node));
    node.addEventListener("error", () => scripts.set(node, null));
  }
}

function searchDocument() {
  for (const type of LOAD_EVENTS) {
    for (const element of document.querySelectorAll(`[on${type}]`)) {
      noteLoadListener(element);
      searchCode(element.getAttribute(`on${type}`) ?? "");
    }
  }
  for (const script of scripts.keys()) {
    if (script.type === "module") noteHiddenWork();
    searchCode(script.text);
  }
}

/** @returns {import("../settling/effects.js").Loading} */
function report() {
  /** @param {number} began */
  const isDue = (began) => now() - began < DUE_MS;
  const unread = [...scripts].flatMap(([{ src }, added]) => (src && added !== null ? [added] : []));
  // Some scripts never load, such as those that `innerHTML` made.
  if (!unread.every(isDue)) noteHiddenWork();
  searchDocument();
  if (mayEval && answeredAt > 0) noteHiddenWork();
  const due = [...requests.values(), ...unread].filter(isDue).length;
  return {
    requests: requests.size,
    due: due + Number(now() - answeredAt < DRAWING_MS),
    isComplete: !hasHiddenWork,
    mayHaveDownload,
  };
}

export function main() {
  hook(window, "fetch", (_, answer) => {
    const response = /** @type {Promise<Response>} */ (answer);
    track(response.then((arriving) => arriving.clone().body?.pipeTo(new WritableStream())));
  });
  hook(XMLHttpRequest.prototype, "send", (_, __, self) => {
    const request = /** @type {XMLHttpRequest} */ (self);
    // A synchronous one has ended already.
    if (request.readyState === request.DONE) answeredAt = now();
    else track(new Promise((resolve) => request.addEventListener("loadend", resolve)));
  });
  hook(window, "WebSocket", noteHiddenWork);
  hook(window, "EventSource", noteHiddenWork);
  hook(HTMLImageElement.prototype, "decode", noteHiddenWork);
  hook(FontFace.prototype, "load", noteHiddenWork);
  hook(EventTarget.prototype, "addEventListener", ([type], _, self) => {
    if (LOAD_EVENTS.includes(String(type))) noteLoadListener(self);
  });
  for (const type of LOAD_EVENTS) {
    const handler = Object.getOwnPropertyDescriptor(HTMLElement.prototype, `on${type}`);
    hook(handler, "set", (_, __, self) => noteLoadListener(self));
    if (handler) Object.defineProperty(HTMLElement.prototype, `on${type}`, handler);
  }
  // The observer does not look into shadow roots.
  hook(Element.prototype, "attachShadow", noteHiddenWork);
  for (const [owner, names] of HIDDEN_WORK) {
    for (const name of names) hook(owner, name, noteHiddenWork);
  }
  hook(window, "open", noteDownload);
  hook(HTMLElement.prototype, "click", noteDownload);
  hook(HTMLFormElement.prototype, "submit", noteDownload);
  hook(HTMLFormElement.prototype, "requestSubmit", noteDownload);
  hook(EventTarget.prototype, "dispatchEvent", ([event]) => {
    if (event instanceof MouseEvent) noteDownload();
  });
  addEventListener("beforeunload", noteDownload);
  // From opener.js: the document before this one may have begun one.
  performance.addEventListener("cfx-redirected", noteDownload);
  new MutationObserver(findScriptsAndFrames).observe(document, { childList: true, subtree: true });
  serve(LOADING, report);
}
