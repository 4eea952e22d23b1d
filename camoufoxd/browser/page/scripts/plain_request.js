// Asks for another address of the tab's own origin, and gives the answer without rendering it.

import { bodyOf } from "./file.js";

/**
 * Null where the request failed, as it does on a redirect to another origin.
 * @param {{ url: string, isAnonymous: boolean, maxBytes: number, timeoutMs: number }} options
 */
export async function main({ url, isAnonymous, maxBytes, timeoutMs }) {
  // A service worker may add the user's token to the request, or answer with the user's copy.
  if (navigator.serviceWorker?.controller) return null;
  try {
    const response = await fetch(url, {
      mode: "same-origin",
      credentials: isAnonymous ? "omit" : "same-origin",
      cache: "no-store",
      headers: { Accept: "text/html,*/*;q=0.8" },
      signal: AbortSignal.timeout(timeoutMs),
    });
    const names = ["content-type", "cache-control", "retry-after", "date"];
    return {
      url: response.url,
      status: response.status,
      headers: Object.fromEntries(names.map((name) => [name, response.headers.get(name) ?? ""])),
      file: await bodyOf(response, maxBytes),
    };
  } catch {
    return null;
  }
}
