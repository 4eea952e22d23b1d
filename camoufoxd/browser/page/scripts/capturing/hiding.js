// @ts-nocheck
// biome-ignore-all lint: not yet typed
// Whether a person can see an element.

import { attribute, boxOf, isA, parentOf, queryAll, squeeze, styleOf } from "../dom.js";
import { memoize } from "../memoize.js";

const MATHS = 'math,script[type^="math/"]';
const ENTRANCE = /animat|reveal|fade-?(in|up)|\bwow\b|\w-invisible/i;
const WINDOW_WIDTH = innerWidth;

const isTransparent = memoize((color) => /^rgba\(.*, 0\)$|\/ 0\)$/.test(color));

// Each read of a computed style is slow, so those that every element needs are made once.
// `outer` is the appearance of its parent, if that is at hand.
export function appearanceOf(element, outer = null) {
  const style = styleOf(element);
  const display = style.display;
  const isInvisible = style.visibility !== "visible";
  return {
    style,
    display,
    isInvisible,
    outer,
    hidesText: null,
    backing: null,
    keepsSpaces: false,
    isHolder: false,
  };
}

function isPaintedByBackground(element) {
  return (
    Boolean(element) &&
    (styleOf(element).backgroundClip.includes("text") || isPaintedByBackground(parentOf(element)))
  );
}

export function hidesItsText(element, look) {
  const { style, isInvisible } = look;
  if (isInvisible || parseFloat(style.fontSize) < 2) return true;
  const color = style.color;
  return isTransparent(color)
    ? !isPaintedByBackground(element)
    : isCamouflaged(element, look, color);
}

// It has a size, and scrolling down would bring it into the window.
function isInColumn({ x, y, width, height }) {
  return width > 1 && height > 1 && x + width > 0 && y + height > 0 && x < WINDOW_WIDTH;
}

function isOffScreen(element, style, box) {
  const root = element.ownerDocument.documentElement;
  const [width, height] = [root.clientWidth, element.ownerDocument.defaultView.innerHeight];
  if (!box.width || !box.height) return false;
  if (box.right > 0 && box.bottom > 0 && box.left < width && box.top < height) return false;
  if (style.position === "fixed" && !element.offsetParent) return true;
  // What has only been scrolled away, in the page or in a pane of it, can be scrolled back.
  let [x, y] = [0, 0];
  for (let parent = parentOf(element); parent; parent = parentOf(parent)) {
    x += parent.scrollLeft;
    y += parent.scrollTop;
    if (parent === root || !/auto|scroll/.test(styleOf(parent).overflow)) continue;
    const pane = parent.getBoundingClientRect();
    const [across, along] = [
      parent.scrollWidth - parent.clientWidth,
      parent.scrollHeight - parent.clientHeight,
    ];
    const isWithin =
      box.right > pane.left - across &&
      box.left < pane.right + across &&
      box.bottom > pane.top - along;
    if (isWithin && (across > 0 || along > 0)) return false;
  }
  const isPastStart =
    styleOf(root).direction === "rtl" ? box.left + x >= width : box.right + x <= 0;
  return isPastStart || box.bottom + y <= 0 || Math.abs(box.left + x) > width + 3000;
}

// Pages fade content in as it scrolls into view, and a reader would scroll. What floats above
// the page that way is a tooltip or a menu.
export function willFadeIn(element, style) {
  if (style.position === "absolute" || style.position === "fixed") return false;
  if (ENTRANCE.test(attribute(element, "class") ?? "")) return true;
  const fades =
    /opacity|all/.test(style.transitionProperty) && parseFloat(style.transitionDuration) > 0;
  return (
    style.visibility === "visible" &&
    (fades || style.animationName !== "none" || style.transform !== "none")
  );
}

// An app's root often has no height, because all that is in it is positioned outside it.
function letsContentEscape(element, style) {
  const escaping = style.position === "static" ? /fixed|absolute/ : /fixed/;
  return [...element.querySelectorAll(":scope > *, :scope > * > *")].some((child) =>
    escaping.test(styleOf(child).position),
  );
}

// Inside something folded away, sizes and places mean nothing.
export function isHidden(element, name, { style, display }, isFolded) {
  if (display === "none") return true;
  if (display === "contents") return false;
  // Pages make real form fields transparent in order to draw their own over them.
  const isField = name === "input" || name === "select";
  if (Number(style.opacity) < 0.02 && !isField && !willFadeIn(element, style)) return true;
  const position = style.position;
  const isPositioned = position !== "static";
  if (display === "inline" && !isPositioned) return false;
  if (parseFloat(style.textIndent) < -900) return true;
  if (style.contentVisibility === "hidden") return true;
  if (/^inset\((50|100)%|^circle\(0(px|%)?[ )]/.test(style.clipPath)) return true;
  if (isPositioned && /^rect\(([01]px,? ?){4}\)$/.test(style.clip)) return !isField;
  if (isFolded) return false;
  // One look at the box spares most blocks the five reads below.
  const box = Element.prototype.getBoundingClientRect.call(element);
  if (position !== "fixed" && isInColumn(box)) return false;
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

// Typeset maths is a picture, and its source sits hidden beside it.
export function isMathSource(element) {
  const maths = isA(element, MATHS) ? element : element.firstElementChild;
  return (
    Boolean(maths) &&
    isA(maths, MATHS) &&
    squeeze(element.textContent) === squeeze(maths.textContent)
  );
}

// The rest is about text in the colour of what is behind it.

// Of 255, in the channel that differs most. #f5f5f5 on white is 10.
const FAINTEST = 12;
const PAINTING_TAGS = "img,video,canvas,svg,picture,iframe,object,embed";

// [red, green, blue, alpha], or null for a colour in another space, such as oklch.
const channelsOf = memoize((color) => {
  if (!color.startsWith("rgb")) return null;
  const [red, green, blue, alpha = 1] = color.match(/[\d.]+/g).map(Number);
  return [red, green, blue, alpha];
});

function isAlike(color, background) {
  const [front, back] = [channelsOf(color), channelsOf(background)];
  if (!front || !back) return color === background;
  const most = Math.max(
    Math.abs(front[0] - back[0]),
    Math.abs(front[1] - back[1]),
    Math.abs(front[2] - back[2]),
  );
  return most * front[3] <= FAINTEST;
}

function canvasColour(element) {
  const page = element.ownerDocument;
  // A frame with no background shows its parent's.
  if (page.defaultView.parent !== page.defaultView) return "unknown";
  const named = page.querySelector("meta[name=color-scheme]")?.content ?? "";
  const schemes = `${styleOf(page.documentElement).colorScheme} ${named}`;
  const isDark =
    /dark/.test(schemes) &&
    (!/light/.test(schemes) || matchMedia("(prefers-color-scheme: dark)").matches);
  return isDark ? "rgb(18, 18, 18)" : "rgb(255, 255, 255)";
}

// The nearest background colour, and the element that has it.
function backingOf(element, look) {
  if (look.backing) return look.backing;
  const color = look.style.backgroundColor;
  if (!isTransparent(color)) return (look.backing = { element, color });
  const known = look.outer?.backing;
  const parent = known ? null : parentOf(element);
  const outer = parent ? backingOf(parent, look.outer ?? appearanceOf(parent)) : null;
  return (look.backing = known ?? outer ?? { element, color: canvasColour(element) });
}

const hasPseudo = (element) =>
  ["::before", "::after"].some((part) => isPainted(getComputedStyle(element, part), true));
const isPainted = (style, isPseudo) =>
  !(isPseudo && style.content === "none") &&
  (style.backgroundImage !== "none" || !isTransparent(style.backgroundColor));

const paintedBoxes = memoize(() =>
  queryAll("body *").flatMap((element) => {
    const style = styleOf(element);
    const isPlain = !isA(element, PAINTING_TAGS) && style.backgroundImage === "none";
    if (isPlain && isTransparent(style.backgroundColor)) return [];
    return [{ element, box: boxOf(element), color: isPlain ? style.backgroundColor : "unknown" }];
  }),
);

// White words on a photograph have a white ancestor too. This is slow, and rarely needed.
function mayStandOut(element, style, backing) {
  if (
    element.ownerSVGElement ||
    style.textShadow !== "none" ||
    parseFloat(style.webkitTextStrokeWidth)
  )
    return true;
  if (style.webkitTextFillColor !== style.color || (channelsOf(backing.color)?.[3] ?? 1) < 0.95)
    return true;
  for (let holder = element; holder; holder = parentOf(holder)) {
    const { backgroundImage, boxShadow, mixBlendMode, filter, position, borderImageSource } =
      styleOf(holder);
    if (backgroundImage !== "none" || borderImageSource !== "none" || boxShadow.includes("inset"))
      return true;
    if (mixBlendMode !== "normal" || filter !== "none" || hasPseudo(holder)) return true;
    // A picture that has not loaded has no size yet.
    const around =
      position === "absolute" ? [...(holder.offsetParent?.querySelectorAll("img") ?? [])] : [];
    if (around.some((picture) => !picture.naturalWidth)) return true;
    if (holder === backing.element) break;
  }
  const range = element.ownerDocument.createRange();
  range.selectNodeContents(element);
  const words = range.getBoundingClientRect();
  // In a closed tab there are no places to compare.
  if (!words.width) return !element.style?.color;
  const [x, y] = [words.x + words.width / 2, words.y + words.height / 2];
  const isUnder = (box) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
  if (!isA(backing.element, "html,body") && !isUnder(boxOf(backing.element))) return true;
  return paintedBoxes().some(
    (other) =>
      isUnder(other.box) &&
      !isAlike(style.color, other.color) &&
      !other.element.contains(backing.element),
  );
}

function isCamouflaged(element, look, color) {
  const backing = backingOf(element, look);
  return isAlike(color, backing.color) && !mayStandOut(element, look.style, backing);
}
