// Between plain text and what a rich editor holds.

import { attribute, childrenOf, isA, isElement, isTag, isText, styleOf } from "../dom.js";

// An editor's own additions, such as its placeholder.
const NOT_CONTENT =
  "style,script,[contenteditable=false]:is([aria-hidden=true],[class*=placeholder i]),[data-slate-placeholder]";
// Some editors read pasted plain text as Markdown, in which these would not stay as they are.
const MARKUP = /[*_`~<\\[|]|&\w+;|^\s*([#>+=-]|\d+[.)]\s|https?:|\s{4})/m;
// Editors hold the caret's place with these.
const NO_WIDTH = /[\u200b\ufeff]/g;
const EXTRA_SPACE = /\s\s|\t|^\s/;

/**
 * The text of some blocks, with one line break between lines. `innerText` puts two after a `<p>`.
 * @param {Element[]} blocks
 * @param {(node: Node, offset: number, index: number) => void} [onPosition] Called for each
 *   position in the DOM, as a range would name it, with its index in the text.
 */
export function textOf(blocks, onPosition) {
  let earlierLines = "";
  let line = "";
  const length = () => earlierLines.length + line.length;
  const endLine = () => {
    earlierLines += `${line}\n`;
    line = "";
  };
  /**
   * @param {Node} node
   * @param {boolean} keepsSpaces
   */
  function visit(node, keepsSpaces) {
    if (isText(node)) {
      const text = node.data.replace(NO_WIDTH, "");
      if (!keepsSpaces && !line && !/[^ \t\n]/.test(text)) return;
      if (onPosition) {
        let index = length();
        for (let offset = 0; offset <= node.length; offset++) {
          onPosition(node, offset, index);
          index += node.data.charAt(offset).replace(NO_WIDTH, "").length;
        }
      }
      line += keepsSpaces ? text : text.replaceAll("\n", " ");
    }
    if (!isElement(node) || isA(node, NOT_CONTENT)) return;
    if (isTag(node, "br")) return endLine();
    // An emoji is often drawn as an image.
    if (isTag(node, "img")) line += attribute(node, "alt") ?? "";
    const { display, whiteSpace } = styleOf(node);
    if (display === "none") return;
    const isBlock = !/^(inline|contents)/.test(display);
    if (isBlock && line) endLine();
    let offset = 0;
    for (const child of childrenOf(node)) {
      onPosition?.(node, offset++, length());
      visit(child, /pre|break-spaces/.test(whiteSpace));
    }
    onPosition?.(node, offset, length());
    if (isBlock && line) endLine();
  }
  for (const block of blocks) visit(block, true);
  return (earlierLines + line).replace(/\n+$/, "");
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
