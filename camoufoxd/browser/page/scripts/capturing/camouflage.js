// Text that has the colour of what is behind it. Only hiding.js asks.

import { boxOf, isA, isInSvg, parentOf, queryAll, styleOf } from "../dom.js";
import { memoize } from "../memoize.js";
import { appearanceOf } from "./appearance.js";
import { blendsIn, isTransparent, parseColor } from "./css.js";

/** @import { Appearance, Backdrop } from "./appearance.js" */

const PAINTING_TAGS = "img,video,canvas,svg,picture,iframe,object,embed";

/**
 * The colour that the browser paints behind a page with no background.
 * @param {Document} page
 */
function canvasColor(page) {
  // A frame with no background shows its parent's.
  if (page.defaultView?.parent !== page.defaultView) return "unknown";
  const stated = page.querySelector("meta[name=color-scheme]")?.getAttribute("content") ?? "";
  const schemes = `${styleOf(page.documentElement).colorScheme} ${stated}`;
  const isDark =
    /dark/.test(schemes) &&
    (!/light/.test(schemes) || matchMedia("(prefers-color-scheme: dark)").matches);
  return isDark ? "rgb(18, 18, 18)" : "rgb(255, 255, 255)";
}

/**
 * @param {Element} element
 * @param {Appearance} appearance
 * @returns {Backdrop}
 */
function backdropOf(element, appearance) {
  appearance.backdrop ??= findBackdrop(element, appearance);
  return appearance.backdrop;
}

/** @type {typeof backdropOf} */
function findBackdrop(element, appearance) {
  const color = appearance.style.backgroundColor;
  if (!isTransparent(color)) return { element, color };
  if (appearance.parent?.backdrop) return appearance.parent.backdrop;
  const parent = parentOf(element);
  if (!parent) return { element, color: canvasColor(element.ownerDocument) };
  return backdropOf(parent, appearance.parent ?? appearanceOf(parent));
}

/** @param {Element} element */
function hasPaintedPseudoElement(element) {
  return ["::before", "::after"].some((pseudo) => {
    const style = getComputedStyle(element, pseudo);
    return (
      style.content !== "none" &&
      (style.backgroundImage !== "none" || !isTransparent(style.backgroundColor))
    );
  });
}

/**
 * Whether the element paints, or alters colours, in a way that a background colour does not tell.
 * @param {HTMLElement} element
 */
function hasEffects(element) {
  const style = styleOf(element);
  if (style.backgroundImage !== "none" || style.borderImageSource !== "none") return true;
  if (style.boxShadow.includes("inset") || style.mixBlendMode !== "normal") return true;
  if (style.filter !== "none" || hasPaintedPseudoElement(element)) return true;
  if (style.position !== "absolute" || !element.offsetParent) return false;
  // It may lie over a picture that has not loaded, and so has no size yet.
  /** @type {HTMLImageElement[]} */
  const pictures = [...element.offsetParent.querySelectorAll("img")];
  return pictures.some((picture) => !picture.naturalWidth);
}

/** @type {(page: Document) => { element: Element, box: DOMRect, color: string }[]} */
const paintedBoxes = memoize((page) =>
  queryAll("body *", page).flatMap((element) => {
    const style = styleOf(element);
    const isPlain = !isA(element, PAINTING_TAGS) && style.backgroundImage === "none";
    if (isPlain && isTransparent(style.backgroundColor)) return [];
    return [{ element, box: boxOf(element), color: isPlain ? style.backgroundColor : "unknown" }];
  }),
);

/**
 * Whether text in its backdrop's colour may still be readable: white words on a photograph have
 * a white ancestor too. This is slow, and rarely needed.
 * @param {HTMLElement} element
 * @param {CSSStyleDeclaration} style
 * @param {Backdrop} backdrop
 */
function mayStandOut(element, style, backdrop) {
  if (isInSvg(element) || style.textShadow !== "none") return true;
  if (parseFloat(style.webkitTextStrokeWidth) || style.webkitTextFillColor !== style.color)
    return true;
  if ((parseColor(backdrop.color)?.alpha ?? 1) < 0.95) return true;
  for (let up = /** @type {HTMLElement | undefined} */ (element); up; up = parentOf(up)) {
    if (hasEffects(up)) return true;
    if (up === backdrop.element) break;
  }
  const range = element.ownerDocument.createRange();
  range.selectNodeContents(element);
  const words = range.getBoundingClientRect();
  // In a closed tab panel there are no positions to compare.
  if (!words.width) return !element.style?.color;
  const x = words.x + words.width / 2;
  const y = words.y + words.height / 2;
  /** @param {DOMRect} box */
  const isUnderWords = (box) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
  if (!isA(backdrop.element, "html,body") && !isUnderWords(boxOf(backdrop.element))) return true;
  return paintedBoxes(document).some(
    (other) =>
      isUnderWords(other.box) &&
      !blendsIn(style.color, other.color) &&
      !other.element.contains(backdrop.element),
  );
}

/**
 * @param {HTMLElement} element
 * @param {Appearance} appearance
 * @param {string} color The text's colour.
 */
export function isCamouflaged(element, appearance, color) {
  const backdrop = backdropOf(element, appearance);
  return blendsIn(color, backdrop.color) && !mayStandOut(element, appearance.style, backdrop);
}
