// The attributes of an element in a capture that come from its markup and its state.

import { attribute, hostOf, styleOf } from "../dom.js";
import { attributeHtml, isCopiedAttribute, mark } from "./html.js";

// These hold an id or may refer to one.
const ID_ATTRIBUTES = new Set(
  "id for href aria-labelledby aria-describedby aria-controls data-bs-target data-target data-tab".split(
    " ",
  ),
);

/** @type {Map<Element, string>} */
const scopeByHost = new Map();

/**
 * Each shadow root has ids of its own, and a capture joins all roots into one document. So an
 * element that has or refers to an id says which root it is from. content/html/ids.py reads this.
 * @param {Element} element
 */
export function scopeMark(element) {
  const host = hostOf(element);
  if (!host) return "";
  const scope = scopeByHost.get(host) ?? String(scopeByHost.size + 1);
  scopeByHost.set(host, scope);
  return mark("scope", scope);
}

/**
 * @param {Element} element
 * @param {string[]} names The names of all its attributes.
 * @param {boolean} [inFrame] A frame has its own base address, so its URLs are made absolute.
 */
export function copiedAttributes(element, names, inFrame) {
  let html = "";
  let usesIds = false;
  for (const name of names) {
    if (!isCopiedAttribute(name)) continue;
    const value = attribute(element, name) ?? "";
    if (value.startsWith("data:")) continue;
    const absolute = inFrame && /^(href|src|data)$/.test(name) && Reflect.get(element, name);
    html += attributeHtml(name, typeof absolute === "string" ? absolute : value);
    usesIds ||= ID_ATTRIBUTES.has(name);
  }
  return usesIds ? html + scopeMark(element) : html;
}

/** @param {HTMLInputElement} input */
function shownValue(input) {
  const { value } = input;
  if (!value) return "";
  const security = styleOf(input).getPropertyValue("-webkit-text-security");
  return input.type === "password" || /disc|circle|square/.test(security)
    ? "•".repeat(value.length)
    : value;
}

/**
 * The present value and choice, where the markup has only the initial ones.
 * @param {Element} element
 * @param {string} tag
 */
export function stateAttributes(element, tag) {
  if (tag === "option")
    return /** @type {HTMLOptionElement} */ (element).selected ? " selected" : "";
  if (tag === "li") {
    const { value } = /** @type {HTMLLIElement} */ (element);
    return value ? attributeHtml("value", String(value)) : "";
  }
  if (tag !== "input") return "";
  const input = /** @type {HTMLInputElement} */ (element);
  return attributeHtml("value", shownValue(input)) + (input.checked ? " checked" : "");
}
