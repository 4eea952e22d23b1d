// What a page shows or holds that a capture cannot give as text.

import { attribute, boxOf, firstChild, isA, select, shadowRootOf, squeeze } from "../dom.js";
import { floats, MENUS } from "./folds.js";
import { mark } from "./html.js";

const PLAIN_HOSTS = new Set(["div", "span", "section", "article", "aside", "main"]);
// About one short line of text.
const MIN_HOST_WIDTH = 20;
const MIN_HOST_HEIGHT = 12;

/**
 * content/normalize/unread.py marks the place of a large picture. A backdrop has no place.
 * @param {Element} picture
 * @param {CSSStyleDeclaration} style
 */
export function sizeMark(picture, style) {
  const { width, height } = boxOf(picture);
  if (style.position === "fixed") return mark("size", "0x0");
  // A picture that was not fetched has no size, or that of its alt text.
  const isUnloaded = Reflect.get(picture, "naturalWidth") === 0;
  if (isUnloaded && attribute(picture, "height")) return "";
  return mark("size", `${Math.round(width)}x${Math.round(height)}`);
}

/**
 * The number of items, if a hidden element is a list of text or wraps one. A menu is not counted.
 * @param {Element} element
 */
export function hiddenItemsMark(element) {
  const list = element.childElementCount === 1 ? element.firstElementChild : element;
  if (!list || !isA(list, "ul:not([role]),ol:not([role])")) return "";
  const items = select(list, ":scope > li").filter((item) => squeeze(item.textContent));
  const isMenu = 2 * select(list, "a,button,input").length > items.length;
  if (items.length < 2 || isMenu || element.closest(MENUS) || floats(element)) return "";
  return mark("items", String(items.length));
}

/**
 * Whether the element may have a closed shadow root, which no script can see.
 * @param {Element} element
 */
export function mayHideRoot(element) {
  const name = element.localName;
  const isComponent = name.includes("-") && isA(element, ":defined");
  if (!isComponent && (!PLAIN_HOSTS.has(name) || firstChild(element))) return false;
  if (shadowRootOf(element)) return false;
  const { width, height } = boxOf(element);
  return width >= MIN_HOST_WIDTH && height >= MIN_HOST_HEIGHT;
}

/**
 * A component that takes up room with nothing inside it must be drawing from a closed root.
 * @param {Element} host
 */
export const surelyHidesRoot = (host) =>
  host.localName.includes("-") && !host.firstElementChild && !squeeze(host.textContent);
