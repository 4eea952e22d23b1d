// Writing HTML: tags, attributes and escaping.

import { memoize } from "../memoize.js";

export const VOID = new Set("area base br col embed hr img input source track wbr".split(" "));
export const INLINE = new Set("a b code em i kbd label samp small span strong time".split(" "));

// A parser would read the contents of these tags in a special way.
const RENAMED = new Map([
  ["xmp", "pre"],
  ["listing", "pre"],
  ["plaintext", "pre"],
  ["frameset", "div"],
  ["body", "div"],
]);
// Our own marks, which a page must not forge; what is bulky; and a field's initial state.
const DROPPED_ATTRIBUTES = /^(data-cfx|on|style$|srcset$|srcdoc$|d$|value$|checked$|selected$)/;

/** @type {Record<string, string>} */
const ESCAPES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;" };
const SPECIAL = /[&<>"\r]/;

/**
 * The tag under which an element of that name is written.
 * @type {(name: string) => string}
 */
export const tagFor = memoize(
  (name) => RENAMED.get(name) ?? (/^[a-z][\w-]*$/i.test(name) ? name : "span"),
);

/** @type {(name: string) => boolean} */
export const isCopiedAttribute = memoize(
  (name) => !DROPPED_ATTRIBUTES.test(name) && /^[\w:-]+$/.test(name),
);

/** @param {string} text */
export function escapeHtml(text) {
  return SPECIAL.test(text) ? text.replace(/[&<>"\r]/g, (each) => ESCAPES[each]) : text;
}

/**
 * An attribute as it stands in a tag, with a space before it.
 * @param {string} name
 * @param {string} value
 */
export const attributeHtml = (name, value) => ` ${name}="${escapeHtml(value)}"`;

/**
 * One of our own attributes. They exist only in the captured HTML, never in the page.
 * @param {string} name
 * @param {string} value
 */
export const mark = (name, value) => attributeHtml(`data-cfx-${name}`, value);
