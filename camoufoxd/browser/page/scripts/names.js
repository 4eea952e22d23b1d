// What a control is called, as far as only the live page can tell. content/snapshot/names.py makes
// the name that a caller sees from these and from the captured markup.

import { attribute, isA, isElement, isTag, isText, squeeze, walk } from "./dom.js";

const MAX_NAME_CHARS = 60;

/** @param {string} text */
const asName = (text) => squeeze(text).slice(0, MAX_NAME_CHARS);

/**
 * The text of the field's first <label>, with what is slotted into it.
 * @param {Element} field
 */
export function labelText(field) {
  const label = /** @type {HTMLInputElement} */ (field).labels?.[0];
  if (!label) return "";
  let text = "";
  walk(label, true, (node) => {
    if (isText(node)) text += node.data;
    // A label may wrap its field, whose options or text are no part of the name.
    return isElement(node) && isA(node, "select,textarea") ? null : true;
  });
  return asName(text);
}

/**
 * The names that the element's attributes give it, best first.
 * @param {Element} element
 */
export function attributeNames(element) {
  const names = ["aria-label", "placeholder", "alt", "title"].map(
    (name) => attribute(element, name) ?? "",
  );
  const isButton = isTag(element, "input") && /button|submit|reset/.test(element.type);
  return (isButton ? [element.value, ...names] : names).filter(Boolean);
}

/**
 * The visible text, spaced as it is laid out. "" where the markup alone gives the same.
 * @param {HTMLElement} element
 */
export const spacedName = (element) => (element.firstElementChild ? asName(element.innerText) : "");

/**
 * For a control with no visible text: its words for screen readers, the sign that CSS draws, or
 * the file name of its picture.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function iconName(element, style) {
  const words = asName(element.textContent);
  if (words) return words;
  for (const each of [element, element.firstElementChild]) {
    // An icon font's glyphs are private-use characters, which mean nothing to a reader.
    const sign =
      each && /^"([^\p{Co}"]+)"$/u.exec(getComputedStyle(each, "::before").content)?.[1].trim();
    if (sign) return sign;
  }
  // A sprite sheet's file is not named after this icon.
  const background = /-\d/.test(style.backgroundPosition) ? "" : style.backgroundImage;
  return /([\w-]+)\.\w+"\)/.exec(`${style.content} ${background}`.slice(0, 400))?.[1] ?? "";
}

/**
 * For a control whose words were moved out of sight to show a picture.
 * @param {Element} element
 */
export function replacedName(element) {
  const value = isTag(element, "input") ? element.value : "";
  return asName(
    attribute(element, "aria-label") || attribute(element, "title") || value || element.textContent,
  );
}
