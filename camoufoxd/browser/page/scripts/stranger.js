// Asks for the page again without cookies, to learn whether anybody would be given what it says.

import { attribute, isA, isElement, isText, pageBody, pageTitle, walk } from "./dom.js";

const TIMEOUT_MS = 3000;
const SHOWN_ATTRIBUTES = ["href", "value", "alt", "title", "aria-label", "placeholder"];

/** @param {string} text */
const wordsOf = (text) => text.match(/[\p{L}\p{N}]+/gu) ?? [];

/**
 * Each word, and each pair of neighbours. With words alone, a long public page would vouch for a
 * private sentence.
 * @param {string} text
 */
function phrasesOf(text) {
  const words = wordsOf(text);
  return [...words, ...words.slice(1).map((word, index) => `${words[index]} ${word}`)];
}

/** The page's text, with what its fields hold, its labels and the addresses of its links. */
function shownText() {
  const parts = [pageTitle(document)];
  const body = pageBody(document);
  if (!body) return parts;
  walk(body, true, (node) => {
    if (isText(node)) parts.push(node.data);
    if (!isElement(node)) return null;
    // A form's token differs at each request, and is no part of what we keep.
    if (isA(node, "input[type=hidden]")) return null;
    if (isA(node, "textarea, input:not([type=checkbox], [type=radio], [type=range], [type=color])"))
      parts.push(/** @type {HTMLInputElement} */ (node).value);
    for (const name of SHOWN_ATTRIBUTES) parts.push(attribute(node, name) ?? "");
    return true;
  });
  return parts;
}

/** @param {string} source */
function phrasesSent(source) {
  // Parsing spells out the entities. Nothing in a parsed document runs or loads.
  const root = new DOMParser().parseFromString(source, "text/html").documentElement;
  return new Set([source, root.outerHTML, root.textContent].flatMap(phrasesOf));
}

export async function main() {
  try {
    // A service worker may add the user's token to the request, or answer with the user's copy.
    if (navigator.serviceWorker?.controller) return { isSame: false, cacheControl: "" };
    const response = await fetch(location.href, {
      credentials: "omit",
      cache: "no-store",
      redirect: "error",
      headers: { Accept: "text/html,*/*;q=0.8" },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const sent = phrasesSent(await response.text());
    const isSame = shownText().every((text) => phrasesOf(text).every((each) => sent.has(each)));
    return {
      isSame: response.ok && isSame,
      cacheControl: String(response.headers.get("cache-control") ?? ""),
    };
  } catch {
    // It was redirected, or the page's security policy forbids the request.
    return { isSame: false, cacheControl: "" };
  }
}
