// Whether a person can see an element or its text, however the page may have hidden it.

import { attribute, boxOf, isA, parentOf, select, squeeze, styleOf } from "../dom.js";
import { isShown } from "../visibility.js";
import { isCamouflaged } from "./camouflage.js";
import { isTransparent } from "./css.js";

/** @import { Appearance } from "./appearance.js" */

const MATHS = 'math,script[type^="math/"]';
const ENTRANCE_CLASSES = /animat|reveal|fade-?(in|up)|\bwow\b|\w-invisible/i;
// Read once, because looking a name up on the window is slow.
const WINDOW_WIDTH = innerWidth;

/** @param {CSSStyleDeclaration} style */
export const isFadedOut = (style) => Number(style.opacity) < 0.02;

/** @param {CSSStyleDeclaration} style */
const isIndentedAway = (style) => parseFloat(style.textIndent) < -900;

/**
 * As in gradient text, which is transparent itself.
 * @param {Element | undefined} element
 * @returns {boolean}
 */
function isPaintedByBackground(element) {
  if (!element) return false;
  return (
    styleOf(element).backgroundClip.includes("text") || isPaintedByBackground(parentOf(element))
  );
}

/**
 * Whether the element's own text is unreadable, though its children's may not be.
 * @param {HTMLElement} element
 * @param {Appearance} appearance
 */
export function hidesItsText(element, appearance) {
  const { style, isInvisible } = appearance;
  if (isInvisible || parseFloat(style.fontSize) < 2) return true;
  const color = style.color;
  if (isTransparent(color)) return !isPaintedByBackground(element);
  return isCamouflaged(element, appearance, color);
}

/**
 * The box has a size, and scrolling down would bring it into the window.
 * @param {DOMRect} box
 */
function isInWindowColumn({ x, y, width, height }) {
  return width > 1 && height > 1 && x + width > 0 && y + height > 0 && x < WINDOW_WIDTH;
}

/**
 * @param {Element} pane
 * @param {DOMRect} box
 */
function canScrollTo(pane, box) {
  if (!/auto|scroll/.test(styleOf(pane).overflow)) return false;
  const { left, right, top } = boxOf(pane);
  const rangeX = pane.scrollWidth - pane.clientWidth;
  const rangeY = pane.scrollHeight - pane.clientHeight;
  const isInRange =
    box.right > left - rangeX && box.left < right + rangeX && box.bottom > top - rangeY;
  return isInRange && (rangeX > 0 || rangeY > 0);
}

/**
 * Whether the element is where no scrolling, of the page or of a pane, can reach it.
 * @param {HTMLElement} element
 * @param {CSSStyleDeclaration} style
 * @param {DOMRect} box
 */
function isOffScreen(element, style, box) {
  if (!box.width || !box.height) return false;
  const root = element.ownerDocument.documentElement;
  const width = root.clientWidth;
  const height = element.ownerDocument.defaultView?.innerHeight ?? 0;
  if (box.right > 0 && box.bottom > 0 && box.left < width && box.top < height) return false;
  if (style.position === "fixed" && !element.offsetParent) return true;
  let scrolledX = 0;
  let scrolledY = 0;
  for (let parent = parentOf(element); parent; parent = parentOf(parent)) {
    scrolledX += parent.scrollLeft;
    scrolledY += parent.scrollTop;
    if (parent !== root && canScrollTo(parent, box)) return false;
  }
  const left = box.left + scrolledX;
  const isBeforeStart = styleOf(root).direction === "rtl" ? left >= width : left + box.width <= 0;
  return isBeforeStart || box.bottom + scrolledY <= 0 || Math.abs(left) > width + 3000;
}

/**
 * Pages fade content in as it scrolls into view, and a reader would scroll. A floating element
 * that fades in is a tooltip or a menu instead.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function willFadeIn(element, style) {
  if (style.position === "absolute" || style.position === "fixed") return false;
  if (ENTRANCE_CLASSES.test(attribute(element, "class") ?? "")) return true;
  const fades =
    /opacity|all/.test(style.transitionProperty) && parseFloat(style.transitionDuration) > 0;
  return (
    style.visibility === "visible" &&
    (fades || style.animationName !== "none" || style.transform !== "none")
  );
}

/**
 * An app's root often has no height, because all that is in it is positioned outside it.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function letsContentEscape(element, style) {
  const escaping = style.position === "static" ? /fixed|absolute/ : /fixed/;
  const inner = select(element, ":scope > *, :scope > * > *");
  return inner.some((child) => escaping.test(styleOf(child).position));
}

/**
 * Whether the element is hidden with all that is in it.
 * @param {HTMLElement} element
 * @param {Appearance} appearance
 * @param {boolean} isField Pages hide real fields in order to draw their own, so these stay.
 * @param {boolean} isFolded Inside something folded away, sizes and positions mean nothing.
 */
export function isHidden(element, { style, display }, isField = false, isFolded = false) {
  if (display === "none") return true;
  if (display === "contents") return false;
  if (isFadedOut(style) && !isField && !willFadeIn(element, style)) return true;
  const position = style.position;
  const isPositioned = position !== "static";
  if (display === "inline" && !isPositioned) return false;
  if (isIndentedAway(style) || style.contentVisibility === "hidden") return true;
  if (/^inset\((50|100)%|^circle\(0(px|%)?[ )]/.test(style.clipPath)) return true;
  if (isPositioned && /^rect\(([01]px,? ?){4}\)$/.test(style.clip)) return !isField;
  if (isFolded) return false;
  // One look at the box spares most blocks the five style reads below.
  const box = boxOf(element);
  if (position !== "fixed" && isInWindowColumn(box)) return false;
  const isTransformed =
    style.transform !== "none" || style.scale !== "none" || style.translate !== "none";
  const isMoved = isPositioned || isTransformed || parseFloat(style.marginLeft) < -900;
  const clips = style.overflowX !== "visible";
  if (!isMoved && !clips) return false;
  if (clips && (box.width <= 1 || box.height <= 1))
    return !isField && !letsContentEscape(element, style);
  const isSquashed =
    (element.offsetWidth > 1 && box.width < 1) || (element.offsetHeight > 1 && box.height < 1);
  return isSquashed || (isMoved && isOffScreen(element, style, box));
}

/**
 * A hidden field stays in a capture, since it can still be acted on, but its value does not.
 * @param {HTMLElement} field
 * @param {Appearance} appearance
 */
export function isUnseenField(field, appearance) {
  if (isA(field, "input:is([type=checkbox],[type=radio],[type=range])")) return false;
  const box = boxOf(field);
  const isTiny = field.checkVisibility() && (box.width <= 2 || box.height <= 2);
  return isTiny || isHidden(field, appearance, false, true) || hidesItsText(field, appearance);
}

/**
 * An old way to draw an icon moves the words off the element, which stays in plain sight.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function isImageReplacement(element, style) {
  if (!isIndentedAway(style) || isFadedOut(style) || !isShown(element)) return false;
  const { width, height } = boxOf(element);
  return width > 4 && height > 4;
}

/**
 * Typeset maths is a picture, and its source sits hidden beside it.
 * @param {Element} element
 */
export function isMathSource(element) {
  const maths = isA(element, MATHS) ? element : element.firstElementChild;
  if (!maths || !isA(maths, MATHS)) return false;
  return squeeze(element.textContent) === squeeze(maths.textContent);
}
