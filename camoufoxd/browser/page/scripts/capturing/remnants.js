// The HTML that stands for an element which a person cannot see.

import { attribute, isTag } from "../dom.js";
import { assignRef } from "../refs.js";
import { scopeMark } from "./attributes.js";
import { iconMarks } from "./control-marks.js";
import { hasPicture } from "./css.js";
import { attributeHtml, mark } from "./html.js";
import { isDrawnByLabel, screenReaderText } from "./meaning.js";
import { hiddenItemsMark } from "./unread.js";

/** @import { Appearance, Context } from "./appearance.js" */

/**
 * What remains of a hidden element: a URL's fragment can name it, and it may label an icon.
 * @param {HTMLElement} element
 * @param {Appearance} appearance
 * @param {Context} context
 * @param {{ next: number } | null} refs Null unless it is on an open page.
 */
export function placeholder(element, appearance, context, refs) {
  // A parser allows no <span> in these.
  if (/^(table|t(head|body|foot|r)|select)$/.test(element.parentElement?.localName ?? ""))
    return "";
  let html = "";
  if (isTag(element, "input") && isDrawnByLabel(element, context)) {
    html += `<input type="checkbox"${element.checked ? " checked" : ""}>`;
  }
  const icon = refs && appearance.display !== "none" && iconMarks(element, appearance.style);
  if (icon) html += `<span${mark("ref", assignRef(element, refs))}${icon}></span>`;

  const id = attribute(element, "id");
  let marks = id ? attributeHtml("id", id) + scopeMark(element) : "";
  const label = context.inCellOrButton ? screenReaderText(element, appearance) : "";
  if (label) marks += mark("label", label);
  // An old way to draw an icon moves its words off the background picture.
  if (label && hasPicture(appearance.style)) marks += mark("drawn", "");
  marks += hiddenItemsMark(element);
  return marks ? `${html}<span data-cfx="gone"${marks}></span>` : html;
}

/**
 * Those that keep the cells after it in their columns.
 * @param {HTMLElement} cell
 */
export function cellAttributes(cell) {
  let html = "";
  for (const name of ["role", "colspan", "rowspan", "aria-colindex"]) {
    const value = attribute(cell, name);
    if (value) html += attributeHtml(name, value);
  }
  return html;
}

/**
 * MathJax 2 keeps a formula's source in a script. Any other script gives nothing.
 * @param {Element} script
 */
export function mathScript(script) {
  const type = attribute(script, "type");
  if (!type?.startsWith("math/")) return "";
  const source = script.textContent.replaceAll("</", "< /");
  return `<script${attributeHtml("type", type)}>${source}</script>`;
}
