// The <head> of a capture: the title, the base address, and what the page states about itself.

import { attribute, pageTitle, select } from "../dom.js";
import { attributeHtml, escapeHtml, mark } from "./html.js";

const DATE_OR_AUTHOR = /date|author|creator|publish|issued|created|content_tier/i;
const COMMENTS = "[itemtype$=Comment],[itemtype$=Review],[itemtype$=Answer]";
const DECLARING =
  ":is(meta,link,script,[type=hidden],[itemscope],[typeof]):not([itemscope] *,[typeof] *)";
const DECLARING_SCRIPT = /ld\+json|sku/i;

/** @param {Element} meta */
function metaHtml(meta) {
  for (const key of ["property", "name", "itemprop"]) {
    const name = attribute(meta, key) ?? "";
    if (!DATE_OR_AUTHOR.test(name)) continue;
    if (key === "itemprop" && meta.closest(COMMENTS)) return "";
    return `<meta${attributeHtml(key, name)}${attributeHtml("content", attribute(meta, "content") ?? "")}>`;
  }
  return "";
}

/** @param {Element} script */
function linkedDataHtml({ textContent }) {
  if (
    textContent.length >= 500_000 ||
    !/datePublished|author|isAccessibleForFree/.test(textContent)
  )
    return "";
  return `<script type="application/ld+json">${textContent.replaceAll("<", "\\u003c")}</script>`;
}

/** All that the page declares, shown or not, as one attribute for content/records/declared.py. */
function declaredHtml() {
  const markup = select(document, DECLARING)
    .filter((each) => each.localName !== "script" || DECLARING_SCRIPT.test(each.outerHTML))
    .map((each) => each.outerHTML);
  return `<meta${mark("declared", markup.join(""))}>`;
}

/**
 * content/html/metadata.py reads the date and the author from it, and continuation.py the rest.
 * @param {boolean} forRecords
 */
export function headHtml(forRecords) {
  const metas = select(document, "meta[content]").map(metaHtml);
  const scripts = select(document, 'script[type="application/ld+json" i]').map(linkedDataHtml);
  const [next] = select(document, "link[rel~=next]");
  return [
    `<head><title>${escapeHtml(pageTitle(document))}</title>`,
    document.querySelector("base[href]") ? `<base${attributeHtml("href", document.baseURI)}>` : "",
    next ? `<link rel="next"${attributeHtml("href", attribute(next, "href") ?? "")}>` : "",
    ...metas.filter(Boolean).slice(0, 200),
    ...scripts.filter(Boolean).slice(0, 20),
    forRecords ? declaredHtml() : "",
    "</head>",
  ].join("");
}
