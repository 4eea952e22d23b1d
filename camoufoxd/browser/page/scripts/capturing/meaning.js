// What an element's style says that its text does not, as the marks that content/html/seen.py lists.

import { attribute, boxOf, firstChild, isInSvg, squeeze } from "../dom.js";
import { memoize } from "../memoize.js";
import { isShown } from "../visibility.js";
import { contentText, hasPicture } from "./css.js";
import { isFadedOut, isUnseenField } from "./hiding.js";
import { INLINE, mark, VOID } from "./html.js";
import { sizeMark } from "./unread.js";

/** @import { Appearance, Context } from "./appearance.js" */

const MAX_LABEL_CHARS = 80;
const MAX_SCRIPT_CHARS = 8;
/** @type {Set<string | null>} */
const CELL_ROLES = new Set(["gridcell", "cell", "columnheader", "rowheader"]);
const FIELD_TAGS = new Set(["input", "select", "textarea"]);

/** @type {(fontFamily: string) => boolean} */
const isMonospace = memoize((fontFamily) => /mono|courier|consol|menlo|monaco/i.test(fontFamily));

/**
 * The data of the node's first child, if that is text.
 * @param {Node | null} node
 */
export const leadingText = (node) => (node && firstChild(node)?.nodeValue) ?? "";

/**
 * @param {string} tag
 * @param {string | null} role
 */
export const isCell = (tag, role) => tag === "td" || tag === "th" || CELL_ROLES.has(role);

/** @type {typeof isCell} */
export const isCellOrButton = (tag, role) =>
  isCell(tag, role) || tag === "button" || role === "button";

/**
 * The value for `data-cfx`, where the element is laid out otherwise than its tag suggests.
 * Also sets `appearance.keepsSpaces`.
 * @param {HTMLElement} element
 * @param {string} tag
 * @param {Appearance} appearance
 * @param {Context} context
 */
export function layoutHint(element, tag, appearance, context) {
  const { style, display } = appearance;
  if (FIELD_TAGS.has(tag))
    return !context.ignoresVisibility && isUnseenField(element, appearance) ? "unseen" : "";
  if (tag === "option" || tag === "optgroup") return "";
  const mayBeLineNumber =
    context.inCode || (appearance.parent?.keepsSpaces && /^\s*\d+\s*$/.test(leadingText(element)));
  if (mayBeLineNumber && (style.userSelect ?? style.webkitUserSelect) === "none") return "gutter";
  if (!context.inCode) {
    const whiteSpace = style.whiteSpace;
    appearance.keepsSpaces =
      whiteSpace === "pre" || whiteSpace === "pre-wrap" || whiteSpace === "break-spaces";
    if (tag !== "pre" && whiteSpace === "pre") return "pre";
  }
  if (tag === "div") return display.startsWith("inline") ? "inline" : "";
  if (display === "inline" || !INLINE.has(tag)) return "";
  if (display === "table-cell") return "block";
  // The items of a flex row are reported as blocks, though they stand on one line.
  return /^(block|flex|grid|table-row|list-item)$/.test(display) && !context.inFlexRow
    ? "block"
    : "";
}

/**
 * The text of ::before or ::after; "" for a picture, "0" for a counter, and null for nothing.
 * @param {Element} element
 * @param {"::before" | "::after"} pseudo
 */
function pseudoText(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const content = style.content;
  if (content === "none" || content === "normal" || style.display === "none") return null;
  if (style.visibility !== "visible" || style.opacity === "0") return null;
  if (content.startsWith("counter")) return "0";
  const text = contentText(content, (name) => attribute(element, name));
  return text || content.includes("url(") || hasPicture(style) ? text : null;
}

/**
 * Most of a syntax highlighter's output, such as <span class="kn">.
 * @param {Element} element
 */
export function isSyntaxToken(element) {
  if (element.localName !== "span") return false;
  const names = element.getAttributeNames();
  return (
    !names.length || (names.length === 1 && names[0] === "class" && element.className.length < 3)
  );
}

const tokenClassesWithoutPrompt = new Set();

/**
 * What CSS draws at the start of a line of code, such as "$".
 * @param {Element} element
 */
function promptBefore(element) {
  const isToken = isSyntaxToken(element);
  if (isToken && tokenClassesWithoutPrompt.has(element.className)) return null;
  const prompt = pseudoText(element, "::before");
  if (isToken && prompt === null) tokenClassesWithoutPrompt.add(element.className);
  return prompt;
}

/**
 * What CSS draws for the element, as `pseudoText` gives it. Asking for a pseudo-element is slow,
 * so only icons and the starts of lines and items are asked.
 * @param {Element} element
 * @param {string} tag
 * @param {Appearance} appearance
 * @param {Context} context
 * @param {boolean} startsLine
 */
function drawnText(element, tag, appearance, context, startsLine) {
  if (context.inCode || appearance.keepsSpaces) return startsLine ? promptBefore(element) : null;
  const inCellOrButton = appearance.isCellOrButton || context.inCellOrButton;
  if (!startsLine && !inCellOrButton) return null;
  if (isInSvg(element) || tag === "svg" || VOID.has(tag)) return null;
  const isEmpty = !firstChild(element);
  const mayBeIcon =
    (inCellOrButton || context.inListItem) && (isEmpty || !element.textContent.trim());
  if (mayBeIcon) {
    const drawn = pseudoText(element, "::before") ?? pseudoText(element, "::after");
    return drawn ?? (hasPicture(appearance.style) ? "" : null);
  }
  const mayHaveBullet =
    (tag === "td" || tag === "li") &&
    (attribute(element, "class") || attribute(element.parentElement ?? element, "class"));
  const mayBePrompt = isEmpty && startsLine && element.nextElementSibling?.localName === "code";
  return mayHaveBullet || mayBePrompt ? pseudoText(element, "::before") : null;
}

/** @param {HTMLImageElement} image */
function shownSource(image) {
  const listed = /\S*[^\s,]/.exec(image.srcset)?.[0];
  const firstListed =
    listed && URL.canParse(listed, image.baseURI) ? new URL(listed, image.baseURI).href : "";
  return [image.currentSrc, image.src, firstListed].find((source) => source?.startsWith("http"));
}

/**
 * A hash of a drawing. Paths are left out of a capture, but nameless icons must be told apart.
 * @param {string} markup
 */
function shapeHash(markup) {
  let hash = 0;
  for (let at = 0; at < Math.min(markup.length, 2000); at++)
    hash = (hash * 31 + markup.charCodeAt(at)) | 0;
  return String(hash);
}

/**
 * A status light, which tells a state by its colour alone.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isDot(element, style) {
  if (firstChild(element) || !style.backgroundColor.startsWith("rgb(")) return false;
  const { width, height } = boxOf(element);
  return width >= 4 && width <= 32 && Math.abs(width - height) < 2;
}

/**
 * The mark for code that is not in <pre>.
 * @param {Element} element
 * @param {string} tag
 * @param {Appearance} appearance
 */
function codeMark(element, tag, appearance) {
  const { style, display } = appearance;
  const isInline = display.startsWith("inline");
  const isToken = isInline && tag === "span" && appearance.parent?.keepsSpaces;
  if (appearance.keepsSpaces && !isToken && tag !== "pre" && isMonospace(style.fontFamily)) {
    return mark("code", isInline ? "" : "block");
  }
  if (tag !== "div" && tag !== "td" && tag !== "li") return "";
  const isPadded = /^\xa0[\xa0 ]/.test(leadingText(element) || leadingText(firstChild(element)));
  return isPadded && isMonospace(style.fontFamily) ? mark("code", "padded") : "";
}

/**
 * The mark for a few characters that a style raises or lowers, such as a note's number.
 * @param {Element} element
 * @param {Appearance} appearance
 */
function scriptMark(element, { style, parent }) {
  if (!parent || element.textContent.length > MAX_SCRIPT_CHARS) return "";
  const align = style.verticalAlign;
  if (align === "super" || align === "sub") return mark("script", align.slice(0, 3));
  const offset = style.position === "relative" ? -Number.parseFloat(style.top) : 0;
  const rise = align.endsWith("top") ? 1 : Number.parseFloat(align) || offset;
  if (!rise || Number.parseFloat(style.fontSize) > 0.9 * Number.parseFloat(parent.style.fontSize))
    return "";
  return mark("script", rise > 0 ? "sup" : "sub");
}

/**
 * @param {HTMLElement} element
 * @param {string} tag
 * @param {Appearance} appearance
 * @param {Context} context
 * @param {boolean} startsLine
 */
export function meaningMarks(element, tag, appearance, context, startsLine) {
  const { style } = appearance;
  let marks = "";
  if (!context.inCode) {
    if (style.textDecorationLine.includes("line-through")) marks += mark("struck", "");
    marks += codeMark(element, tag, appearance);
    if (!startsLine && INLINE.has(tag)) marks += scriptMark(element, appearance);
  }
  if (tag === "img" || tag === "canvas" || (tag === "svg" && !context.inCellOrButton))
    marks += sizeMark(element, style);
  if (tag === "svg" && context.inCellOrButton)
    return marks + mark("shape", shapeHash(element.innerHTML));
  if (tag === "img") {
    const source = shownSource(/** @type {HTMLImageElement} */ (element));
    return source ? marks + mark("src", source) : marks;
  }
  const drawn = drawnText(element, tag, appearance, context, startsLine);
  if (drawn !== null) return marks + mark("drawn", drawn.slice(0, MAX_LABEL_CHARS));
  return context.inCellOrButton && isDot(element, style)
    ? marks + mark("dot", style.backgroundColor)
    : marks;
}

/** @param {Element} element */
function lineBoxes(element) {
  const range = element.ownerDocument.createRange();
  range.selectNodeContents(element);
  return [...range.getClientRects()].filter((box) => box.width);
}

/**
 * Whether only a margin or a gap parts the element's text from the text before it. 12 and 34 must
 * not be read as 1234.
 * @param {Element} element
 * @param {Element} before
 * @param {string} textBefore
 */
export function standsApart(element, before, textBefore) {
  if (!/[\p{L}\p{N}%]$/u.test(textBefore.slice(-2)) || !INLINE.has(element.localName)) return false;
  if (!/^[\p{L}\p{N}\p{Sc}]/u.test(element.textContent) || before.contains(element)) return false;
  const last = lineBoxes(before).at(-1);
  const first = lineBoxes(element).at(0);
  if (!last || !first) return false;
  return Math.max(first.left - last.right, last.left - first.right) >= 3;
}

/**
 * The words of a hidden element, if it is hidden in a way that screen readers still read.
 * @param {Element} element
 * @param {Appearance} appearance
 */
export function screenReaderText(element, { style, display, isInvisible }) {
  if (display === "none" || isInvisible || isFadedOut(style)) return "";
  const words = squeeze(element.textContent);
  return words.length <= MAX_LABEL_CHARS ? words : "";
}

/**
 * Whether a hidden input is a task's checkbox, which its label draws instead.
 * @param {HTMLInputElement} input
 * @param {Context} context
 */
export function isDrawnByLabel(input, context) {
  if (
    input.type !== "checkbox" ||
    !(context.inListItem || context.inCellOrButton) ||
    input.closest("nav")
  )
    return false;
  const label = input.labels?.[0];
  return Boolean(label) && isShown(label);
}
