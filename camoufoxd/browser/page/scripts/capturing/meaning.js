// @ts-nocheck
// biome-ignore-all lint: not yet typed
// What style says that text does not, as the attributes that content/html/seen.py lists.

import { attribute, boxOf, firstChild, isShown, squeeze } from "../dom.js";
import { memoize } from "../memoize.js";
import { hidesItsText, isHidden } from "./hiding.js";
import { escapeHtml, INLINE, VOID } from "./html.js";

const LONGEST_LABEL = 80;
const CELL_ROLES = new Set(["gridcell", "cell", "columnheader", "rowheader"]);
export const FIELD_TAGS = new Set(["input", "select", "textarea"]);
const MONOSPACE = /mono|courier|consol|menlo|monaco/i;
const isMonospace = memoize((family) => MONOSPACE.test(family));

export const isCell = (element, name) =>
  name === "td" || name === "th" || CELL_ROLES.has(attribute(element, "role"));

// A cell or a button, where an icon may be all there is to see.
export function isHolder(element, name, hasRole) {
  if (name === "td" || name === "th" || name === "button") return true;
  const role = hasRole && attribute(element, "role");
  return role === "button" || CELL_ROLES.has(role);
}

// The text of ::before or ::after; "" for a picture, "0" for a counter, and null for nothing.
function drawnText(element, part) {
  const style = getComputedStyle(element, part);
  const content = style.content;
  if (content === "none" || content === "normal" || style.display === "none") return null;
  if (style.visibility !== "visible" || style.opacity === "0") return null;
  if (content.startsWith("counter")) return "0";
  // Firefox leaves attr() as it is written. What follows a slash is for screen readers.
  const pieces = [...content.matchAll(/url\(.*?\)|"((?:[^"\\]|\\.)*)"|attr\(([\w-]+)\)|\/.*/g)];
  const text = pieces
    .map(([, quoted, name]) => quoted ?? (name && attribute(element, name)) ?? "")
    .join("");
  if (!text && !pieces[0]?.[0].startsWith("url") && !hasPicture(style)) return null;
  return text.replace(/\\([0-9a-f]{1,6} ?|.)/g, (_, escaped) =>
    /^[0-9a-f]/.test(escaped) ? " " : escaped,
  );
}

export const hasPicture = (style) =>
  style.backgroundImage !== "none" || (style.maskImage ?? "none") !== "none";

// Most of a highlighter's output, such as <span class="kn">.
export function isPlainToken(element, name) {
  if (name !== "span") return false;
  const names = element.getAttributeNames();
  return !names.length || (names.length === 1 && attribute(element, "class")?.length < 3);
}

const undrawnTokens = new Set();

// Asking for a pseudo-element is slow, so only icons and the starts of lines and items are asked.
function drawnBy(element, name, look, context, startsLine) {
  if (context.inCode || look.keepsSpaces) {
    if (!startsLine) return null;
    const token = isPlainToken(element, name) ? element.className : null;
    if (undrawnTokens.has(token)) return null;
    const drawn = drawnText(element, "::before");
    if (drawn === null && token !== null) undrawnTokens.add(token);
    return drawn;
  }
  if (!startsLine && !context.inHolder && !look.isHolder) return null;
  const isEmpty = !firstChild(element);
  if (element.ownerSVGElement || name === "svg" || VOID.has(name)) return null;
  if (
    (look.isHolder || context.inHolder || (context.inItem && startsLine)) &&
    (isEmpty || !element.textContent.trim())
  ) {
    return (
      drawnText(element, "::before") ??
      drawnText(element, "::after") ??
      (hasPicture(look.style) ? "" : null)
    );
  }
  const isNamed = () =>
    attribute(element, "class") || attribute(element.parentElement ?? element, "class");
  const mayLead = (name === "td" || name === "li") && isNamed();
  const isBeforeCode = isEmpty && startsLine && element.nextElementSibling?.localName === "code";
  return mayLead || isBeforeCode ? drawnText(element, "::before") : null;
}

// Fields stay in a capture however they are hidden, since they can still be acted on.
export function isUnseenField(element, name, look) {
  if (/^(checkbox|radio|range)$/.test(element.type)) return false;
  const box = boxOf(element);
  const isTiny = element.checkVisibility() && (box.width <= 2 || box.height <= 2);
  return isTiny || isHidden(element, "div", look, true) || hidesItsText(element, look);
}

function pictureShown(image) {
  const first = /\S*[^\s,]/.exec(image.srcset)?.[0];
  const sources = [
    image.currentSrc,
    image.src,
    first && URL.canParse(first, image.baseURI) && new URL(first, image.baseURI).href,
  ];
  return sources.find((source) => source && source.startsWith("http"));
}

// Paths are left out of a capture, but icons with no name must still be told apart.
function shapeOf(markup) {
  let hash = 0;
  for (let at = 0; at < Math.min(markup.length, 2000); at++)
    hash = (hash * 31 + markup.charCodeAt(at)) | 0;
  return hash;
}

function isPadded(element) {
  const first = firstChild(element);
  return /^\xa0[\xa0 ]/.test(first?.data ?? first?.firstChild?.data ?? "");
}

// A light that tells a state by its colour alone.
function isDot(element, { style }) {
  if (firstChild(element) || !style.backgroundColor.startsWith("rgb(")) return false;
  const { width, height } = boxOf(element);
  return width >= 4 && width <= 32 && Math.abs(width - height) < 2;
}

function linesOf(element) {
  const range = element.ownerDocument.createRange();
  range.selectNodeContents(element);
  return [...range.getClientRects()].filter((box) => box.width);
}

// Only a margin or a gap may part two words or numbers, and 12 and 34 must not be read as 1234.
export function standsApart(element, before, textBefore) {
  if (!/[\p{L}\p{N}%]$/u.test(textBefore.slice(-2)) || !INLINE.has(element.localName)) return false;
  if (!/^[\p{L}\p{N}\p{Sc}]/u.test(element.textContent) || before.contains(element)) return false;
  const [last, first] = [linesOf(before).at(-1), linesOf(element)[0]];
  return Boolean(last && first) && Math.max(first.left - last.right, last.left - first.right) >= 3;
}

export function meaningMarks(element, name, look, context, startsLine) {
  let marks = "";
  if (!context.inCode) {
    if (look.style.textDecorationLine.includes("line-through")) marks += " data-cfx-struck";
    const isInline = look.display.startsWith("inline");
    const isToken = isInline && name === "span" && look.outer?.keepsSpaces;
    if (look.keepsSpaces && !isToken && name !== "pre" && isMonospace(look.style.fontFamily)) {
      marks += ` data-cfx-code="${isInline ? "" : "block"}"`;
    } else if (
      (name === "div" || name === "td" || name === "li") &&
      isPadded(element) &&
      isMonospace(look.style.fontFamily)
    ) {
      marks += ' data-cfx-code="padded"';
    }
  }
  if (name === "svg" && context.inHolder)
    return `${marks} data-cfx-shape="${shapeOf(element.innerHTML)}"`;
  if (name === "img") {
    const source = pictureShown(element);
    return source ? `${marks} data-cfx-src="${escapeHtml(source)}"` : marks;
  }
  const drawn = drawnBy(element, name, look, context, startsLine);
  if (drawn === null && context.inHolder && isDot(element, look))
    return `${marks} data-cfx-dot="${look.style.backgroundColor}"`;
  return drawn === null
    ? marks
    : `${marks} data-cfx-drawn="${escapeHtml(drawn.slice(0, LONGEST_LABEL))}"`;
}

// The words of a hidden element, if it is hidden in a way that screen readers still read.
export function spokenLabel(element, { style, display, isInvisible }) {
  if (display === "none" || isInvisible || Number(style.opacity) < 0.02) return "";
  const words = squeeze(element.textContent);
  return words.length <= LONGEST_LABEL ? words : "";
}

// A task's box that is not displayed, because its label draws one.
export function isDrawnByLabel(element, context) {
  if (
    element.type !== "checkbox" ||
    !(context.inItem || context.inHolder) ||
    element.closest("nav")
  )
    return false;
  const label = element.labels?.[0];
  return Boolean(label) && isShown(label);
}

// What the head says of the page's date and author. content/html/metadata.py reads it.
export function statedFacts() {
  const metas = [...document.querySelectorAll("meta[content]")].flatMap((meta) => {
    const key = ["property", "name", "itemprop"].find((each) =>
      /date|author|creator|publish|issued|created/i.test(attribute(meta, each)),
    );
    const isOfPart =
      key === "itemprop" &&
      meta.closest("[itemtype$=Comment],[itemtype$=Review],[itemtype$=Answer]");
    return key && !isOfPart
      ? [
          `<meta ${key}="${escapeHtml(attribute(meta, key))}" content="${escapeHtml(meta.content)}">`,
        ]
      : [];
  });
  const scripts = [...document.querySelectorAll('script[type="application/ld+json" i]')].flatMap(
    ({ textContent }) =>
      /datePublished|author/.test(textContent) && textContent.length < 500000
        ? [`<script type="application/ld+json">${textContent.replaceAll("<", "\\u003c")}</script>`]
        : [],
  );
  return [...metas.slice(0, 200), ...scripts.slice(0, 20)].join("");
}
