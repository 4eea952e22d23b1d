// Parsing computed CSS values.

import { memoize } from "../memoize.js";

// Colours count as alike up to this difference in any channel, of 255. #f5f5f5 on white is 10.
const MAX_ALIKE_DIFFERENCE = 12;

/** @type {(color: string) => boolean} */
export const isTransparent = memoize((color) => /^rgba\(.*, 0\)$|\/ 0\)$/.test(color));

/**
 * Null for a colour in another space, such as oklch.
 * @type {(color: string) => { rgb: number[], alpha: number } | null}
 */
export const parseColor = memoize((color) => {
  if (!color.startsWith("rgb")) return null;
  const [red, green, blue, alpha = 1] = (color.match(/[\d.]+/g) ?? []).map(Number);
  return { rgb: [red, green, blue], alpha };
});

/**
 * Whether text in `color` is too faint to read on `background`.
 * @param {string} color
 * @param {string} background
 */
export function blendsIn(color, background) {
  const front = parseColor(color);
  const back = parseColor(background);
  if (!front || !back) return color === background;
  return front.rgb.every(
    (value, at) => Math.abs(value - back.rgb[at]) * front.alpha <= MAX_ALIKE_DIFFERENCE,
  );
}

/**
 * The text that a value of `content` draws. Escaped code points become spaces.
 * @param {string} content
 * @param {(name: string) => string | null} attributeOf Firefox leaves attr() unresolved.
 */
export function contentText(content, attributeOf) {
  // What follows a slash is alternative text for screen readers.
  const pieces = content.matchAll(/url\(.*?\)|"((?:[^"\\]|\\.)*)"|attr\(([\w-]+)\)|\/.*/g);
  const text = [...pieces]
    .map(([, quoted, name]) => quoted ?? (name && attributeOf(name)) ?? "")
    .join("");
  return text.replace(/\\([0-9a-f]{1,6} ?|.)/g, (_, escaped) =>
    /^[0-9a-f]/.test(escaped) ? " " : escaped,
  );
}

/** @param {CSSStyleDeclaration} style */
export function hasPicture(style) {
  return style.backgroundImage !== "none" || (style.maskImage ?? "none") !== "none";
}
