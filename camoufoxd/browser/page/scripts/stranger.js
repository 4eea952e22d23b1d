// Asks for the page again without cookies, to learn whether anybody would be given what it says.

import { isElement, pageBody, pageTitle, walk } from "./dom.js";

const TIMEOUT_MS = 3000;

/** @param {string} text */
const wordsOf = (text) => text.match(/[\p{L}\p{N}]+/gu) ?? [];

/** The page's text, with the values of its fields and the addresses of its links. */
function shownText() {
  const parts = [pageTitle(document)];
  const body = pageBody(document);
  if (!body) return parts;
  walk(body, true, (node) => {
    if (!isElement(node))
      parts.push(node.nodeType === Node.TEXT_NODE ? (node.nodeValue ?? "") : "");
    else if (node instanceof HTMLTextAreaElement) parts.push(node.value);
    else for (const name of ["href", "value", "alt"]) parts.push(node.getAttribute(name) ?? "");
    return true;
  });
  return parts;
}

/** @param {string} source */
function wordsSent(source) {
  // Parsing spells out the entities. Nothing in a parsed document runs or loads.
  const parsed = new DOMParser().parseFromString(source, "text/html");
  return new Set([...wordsOf(source), ...wordsOf(parsed.documentElement.outerHTML)]);
}

export async function main() {
  try {
    const response = await fetch(location.href, {
      credentials: "omit",
      cache: "no-store",
      redirect: "error",
      headers: { Accept: "text/html,*/*;q=0.8" },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const sent = wordsSent(await response.text());
    const isSame = shownText().every((text) => wordsOf(text).every((word) => sent.has(word)));
    return {
      isSame: response.ok && isSame,
      cacheControl: String(response.headers.get("cache-control") ?? ""),
    };
  } catch {
    // It was redirected, or the page's security policy forbids the request.
    return { isSame: false, cacheControl: "" };
  }
}
