// Between plain text and what a rich editor holds.

import { attribute, childrenOf, isA, isElement, isTag, isText, styleOf } from "../dom.js";

// An editor's own additions, such as its placeholder.
const NOT_CONTENT =
  "style,script,[contenteditable=false]:is([aria-hidden=true],[class*=placeholder i]),[data-slate-placeholder]";
// Some editors read pasted plain text as Markdown, in which these would not stay as they are.
const MARKUP = /[*_`~<\\[|]|&\w+;|^\s*([#>+=-]|\d+[.)]\s|https?:|\s{4})/m;
const EXTRA_SPACE = /\s\s|\t|^\s/;

/**
 * The text of some blocks, with one line break between lines. `innerText` puts two after a `<p>`.
 * @param {Element[]} blocks
 */
export function textOf(blocks) {
  /** @type {string[]} */
  const lines = [];
  let line = "";
  const endLine = () => {
    lines.push(line);
    line = "";
  };
  /**
   * @param {Node} node
   * @param {boolean} keepsSpaces
   */
  function visit(node, keepsSpaces) {
    if (isText(node)) {
      // Editors hold the caret's place with characters of no width.
      const text = node.data.replace(/[\u200b\ufeff]/g, "");
      if (keepsSpaces) line += text;
      else if (line || /[^ \t\n]/.test(text)) line += text.replaceAll("\n", " ");
    }
    if (!isElement(node) || isA(node, NOT_CONTENT)) return;
    if (isTag(node, "br")) return endLine();
    // An emoji is often drawn as an image.
    if (isTag(node, "img")) line += attribute(node, "alt") ?? "";
    const { display, whiteSpace } = styleOf(node);
    if (display === "none") return;
    const isBlock = !/^(inline|contents)/.test(display);
    if (isBlock && line) endLine();
    for (const child of childrenOf(node)) visit(child, /pre|break-spaces/.test(whiteSpace));
    if (isBlock && line) endLine();
  }
  for (const block of blocks) visit(block, true);
  return [...lines, line].join("\n").replace(/\n+$/, "");
}

/**
 * What to paste so that an editor takes the text literally.
 * @param {string} text
 * @param {Element} host The editable element that has the focus.
 * @returns {Record<string, string>}
 */
export function literalPaste(text, host) {
  // HTML is never read as Markdown, but editors drop its extra white space. Block editors, in which
  // each paragraph is an editable element of its own, are the ones that convert the most.
  const prefersPlain = EXTRA_SPACE.test(text) && isA(host, "div,body");
  return MARKUP.test(text) && !prefersPlain ? withHtml(text) : { "text/plain": text };
}

/**
 * The text in both formats.
 * @param {string} text
 */
export function withHtml(text) {
  const lines = text.split("\n").map((line) => {
    const escaped = line.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    return `<p>${escaped || "<br>"}</p>`;
  });
  return { "text/plain": text, "text/html": lines.join("") };
}
