// How much text a page shows, and the signs that it is waiting for more.

import {
  attribute,
  isElement,
  isFrame,
  isText,
  pageBody,
  parentOf,
  select,
  squeeze,
  walk,
} from "../dom.js";
import { isContentFrame, isShown } from "../visibility.js";

// "Boilerplate" is what surrounds the content on every page of a site.
const BOILERPLATE_TAGS = new Set(["header", "footer", "nav", "aside"]);
const BOILERPLATE_ROLES = new Set(["banner", "contentinfo", "navigation", "complementary"]);
const BOILERPLATE_NAMES =
  /(^|\s)((site|page|global)[-_])?(header|footer|nav|navbar|menu|sidebar)(\s|$)/i;
const LOADING_TEXT = /^(loading|please wait)\b.{0,30}(…|\.\.\.)$|^loading$/i;
const FIELDS = "input:not([type=hidden],[type=search],[type=checkbox]),textarea";

/** @param {Element} element */
function isBoilerplate(element) {
  return (
    BOILERPLATE_TAGS.has(element.localName) ||
    BOILERPLATE_ROLES.has(attribute(element, "role") ?? "") ||
    BOILERPLATE_NAMES.test(`${attribute(element, "id")} ${attribute(element, "class")}`)
  );
}

/**
 * @param {Element} element
 * @param {Element} area
 */
function isInBoilerplate(element, area) {
  /** @type {Element | undefined} */
  let ancestor = element;
  for (; ancestor && ancestor !== area; ancestor = parentOf(ancestor)) {
    if (isBoilerplate(ancestor)) return true;
  }
  return false;
}

/** @param {Element} area */
export const hasFormFields = (area) =>
  select(area, FIELDS).some((field) => isShown(field) && !isInBoilerplate(field, area));

// A spinner by any name: something that rotates for ever.
export function hasSpinner() {
  return document.getAnimations().some((animation) => {
    const effect = /** @type {KeyframeEffect | null} */ (animation.effect);
    if (!effect || animation.playState !== "running") return false;
    const rotates = effect
      .getKeyframes()
      .some((frame) => /rotate|matrix/.test(String(frame.transform)) || frame.rotate);
    return rotates && effect.getTiming().iterations === Infinity && isShown(effect.target);
  });
}

/**
 * Whether "Loading…" stands anywhere in the area. `measureText` stops once it has seen enough.
 * @param {Element} area
 */
export function hasLoadingText(area) {
  if (!/(loading|please wait)\b.{0,30}(…|\.\.\.)/i.test(area.textContent)) return false;
  let found = false;
  walk(area, true, (node) => {
    if (isElement(node)) return found || /^(pre|code)$/.test(node.localName) ? null : true;
    if (isText(node) && /[.…]\s*$/.test(node.data) && LOADING_TEXT.test(node.data.trim())) {
      found ||= isShown(node.parentElement);
    }
    return null;
  });
  return found;
}

/**
 * Counts the visible characters: all of them, those that are not digits (so that a clock holds
 * still), and among those the prose, which is outside links.
 * @param {Element} area
 * @param {boolean} isMain Whether the page marks the area as its main content.
 * @param {number} enough The amount of prose at which counting stops.
 */
export function measureText(area, isMain, enough) {
  const found = { chars: 0, nonDigits: 0, prose: 0, saysLoading: false };
  walk(area, { inLink: false }, (node, state) => {
    if (isMain && found.prose >= enough) return null;
    if (isElement(node)) {
      if (!isMain && node !== area && isBoilerplate(node)) return null;
      if (isFrame(node) && !isContentFrame(node)) return null;
      return node.localName === "a" ? { inLink: true } : state;
    }
    if (!isText(node)) return null;
    const text = node.data.trim();
    const saysLoading = text.length < 50 && LOADING_TEXT.test(text);
    if (text && (saysLoading || found.prose < enough) && isShown(node.parentElement)) {
      const nonDigits = squeeze(text.replace(/\d/g, "")).length;
      found.chars += squeeze(text).length;
      found.nonDigits += nonDigits;
      if (!state.inLink) found.prose += nonDigits;
      found.saysLoading ||= saysLoading;
    }
    return null;
  });
  return found;
}

/**
 * @param {string} text
 * @param {number} [seed] The hash of the text before it.
 */
export function hashText(text, seed = 0) {
  let hash = seed;
  for (let at = 0; at < text.length; at++) hash = (hash * 31 + text.charCodeAt(at)) | 0;
  return hash;
}

// Changes when anything that a person could read changes, digits aside.
export function hashVisibleText() {
  let hash = 0;
  walk(pageBody(document), true, (node) => {
    if (isText(node) && node.data.trim() && isShown(node.parentElement)) {
      hash = hashText(node.data.replace(/\d/g, ""), hash);
    }
    return true;
  });
  return hash;
}
