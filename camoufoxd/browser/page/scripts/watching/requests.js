// A page's requests on a gateway: what request_hooks.js has recorded, and for the rest the little
// that the browser tells any script.

/** @import { Recorded } from "./request_hooks.js" */
import { isStored, persistent } from "../state.js";
import { ask } from "./asking.js";

const MAX_URL_CHARS = 2000;

function cookies() {
  try {
    return document.cookie.split(";");
  } catch {
    // A sandboxed document may not read them.
    return [];
  }
}

/** @param {PerformanceResourceTiming} entry */
const isForData = (entry) => /^(fetch|xmlhttprequest)$/.test(entry.initiatorType);

/**
 * @param {PerformanceResourceTiming} entry
 * @returns {Recorded & { isAsset: boolean }}
 */
function fromTiming(entry) {
  const isAsset = !isForData(entry) && !/navigation|frame|beacon/.test(entry.initiatorType);
  return {
    id: "",
    method: isAsset ? "GET" : "",
    url: entry.name,
    began: entry.startTime,
    isAsset,
    status: entry.responseStatus || undefined,
    milliseconds: Math.max(entry.responseEnd - entry.startTime, 0),
    answeredAt: Date.now() - (performance.now() - entry.responseEnd),
    sent: null,
  };
}

/** @returns {{ since?: number, requests?: Recorded[], authorizations?: string[] }} */
const askHooks = () => JSON.parse(ask(window, "cfx-requests") ?? "{}");

const start = () => persistent("requestLogStart", () => ({ time: 0 }));

/** Leaves the requests so far out of later logs. */
export function clear() {
  start().time = performance.now();
}

/** @param {{ id: string }} request */
export function bodies({ id }) {
  const { sent, received } = askHooks().requests?.find((each) => each.id === id) ?? {};
  return { sent: sent?.toWellFormed() ?? null, received: received?.toWellFormed() ?? null };
}

export function log() {
  const startTime = isStored("requestLogStart") ? start().time : 0;
  const { since = Infinity, requests = [], authorizations = [] } = askHooks();
  const entries = /** @type {PerformanceResourceTiming[]} */ ([
    ...performance.getEntriesByType("navigation"),
    ...performance.getEntriesByType("resource"),
  ]);
  // A page that kept `fetch` in a variable of its own gets past the hooks.
  const hookedUrls = new Set(requests.map((each) => each.url.split("#")[0]));
  const others = entries.filter((entry) => {
    const isHooked = entry.startTime >= since && hookedUrls.has(entry.name);
    return !(isForData(entry) && isHooked) && !entry.name.endsWith("/favicon.ico");
  });
  const all = [...others.map(fromTiming), ...requests]
    .filter((each) => each.began >= startTime)
    .sort((a, b) => a.began - b.began);
  return {
    requests: all.map(({ sent, received, ...request }) => ({
      ...request,
      url: request.url.slice(0, MAX_URL_CHARS),
    })),
    credentials: [...cookies(), ...authorizations],
    isComplete: false,
  };
}
