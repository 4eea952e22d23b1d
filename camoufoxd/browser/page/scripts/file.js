// The bytes of the file that the tab shows, rather than the browser's viewer for it.
// They stay inside Blobs, because an isolated world cannot read the page's typed arrays.

import { skipLayout } from "./layout.js";

/**
 * @typedef {object} Fetched
 * @property {string} contentType
 * @property {string} [body] In base64. Absent where the file could not be had.
 * @property {boolean} [tooLarge]
 * @property {boolean} [isArriving]
 */

// A longer text, in base64, is never laid out.
const MAX_SHOWN_CHARS = 2 ** 21;

/** @param {{ maxBytes: number, url?: string }} options `url` is another file of the same origin. */
export async function main({ maxBytes, url = location.href }) {
  // These have scripts and a layout of their own, which are not ours to disturb.
  if (/html|svg/.test(document.contentType)) return fetchAgain(url, maxBytes);
  skipLayout(true);
  const file = await fetchAgain(url, maxBytes);
  skipLayout(file.tooLarge || file.isArriving || (file.body?.length ?? 0) > MAX_SHOWN_CHARS);
  return file;
}

/**
 * @param {string} url
 * @param {number} maxBytes
 * @returns {Promise<Fetched>}
 */
async function fetchAgain(url, maxBytes) {
  const response = await fetch(url, { cache: "force-cache", mode: "same-origin" }).catch(
    () => null,
  );
  // The address may answer only once, or the file's security policy may forbid the request.
  return response?.ok ? bodyOf(response, maxBytes) : shownText(maxBytes);
}

/**
 * @param {Response} response
 * @param {number} maxBytes
 * @returns {Promise<Fetched>}
 */
export async function bodyOf(response, maxBytes) {
  const contentType = response.headers.get("content-type") ?? "";
  const reader = response.body?.getReader();
  const chunks = [];
  let size = 0;
  while (reader) {
    const step = await reader.read();
    if (step.done) break;
    const chunk = new Blob([step.value]);
    chunks.push(chunk);
    size += chunk.size;
    if (size > maxBytes) {
      await reader.cancel();
      return { contentType, tooLarge: true };
    }
  }
  return { contentType, body: await toBase64(new Blob(chunks)) };
}

/**
 * A text file can still be taken from the browser's viewer.
 * @param {number} maxBytes
 * @returns {Promise<Fetched>}
 */
async function shownText(maxBytes) {
  const { contentType } = document;
  const shown = document.querySelector("body > pre");
  if (!shown || contentType.includes("html")) return { contentType };
  if (document.readyState === "loading") return { contentType, isArriving: true };
  const text = shown.textContent ?? "";
  if (new Blob([text]).size > maxBytes) return { contentType, tooLarge: true };
  // Not by `toBase64`: where the file's policy forbids scripts, a FileReader never calls back.
  const body = btoa(unescape(encodeURIComponent(text)));
  return { contentType: "text/plain; charset=utf-8", body };
}

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
function toBase64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}
