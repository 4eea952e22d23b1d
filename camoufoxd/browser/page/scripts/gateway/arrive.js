// The first look at a document on the gateway, whose API shows neither its cache nor its cookies.

import { outlastEvent } from "../settling/events.js";

// Waiting here is cheaper than looking again and again, but holds one of the gateway's three slots.
const PARSING_MS = 200;

export async function main() {
  if (document.readyState === "loading")
    await outlastEvent(document, "DOMContentLoaded", PARSING_MS);
  const mayHaveStrictCookie = await seesStrictCookie();
  return { mayHaveStrictCookie, leaving: reloadIfCached() };
}

async function seesStrictCookie() {
  try {
    // Such a site gets an extra navigation first, and a search engine would take that for a robot.
    if (!document.cookie || new URLSearchParams(location.search).has("q")) return false;
    // Gecko does not tell a cookie's SameSite, and no browser has this API on plain http.
    const cookies = (await window.cookieStore?.getAll()) ?? [{}];
    return cookies.some((cookie) => (Reflect.get(cookie, "sameSite") ?? "strict") === "strict");
  } catch {
    return false;
  }
}

/** Returns the id of the document that is being left, or 0 if it stays. */
function reloadIfCached() {
  const [navigation] = /** @type {(PerformanceNavigationTiming & { deliveryType?: string })[]} */ (
    performance.getEntriesByType("navigation")
  );
  const wasNotTransferred = navigation?.transferSize === 0 && navigation.decodedBodySize > 0;
  if (navigation?.deliveryType !== "cache" && !wasNotTransferred) return 0;
  try {
    // This drops the page's listeners: the gateway would answer "Leave this page?" with no.
    if (document.contentType === "text/html") document.open();
    // opener.js needs its own again.
    performance.dispatchEvent(new Event("cfx-follow"));
  } catch {
    // An isolated world may not call it.
  }
  location.reload();
  return performance.timeOrigin;
}
