// Spares the browser from laying out a document that is too large, which would keep the tab busy
// for longer than any call may take.

import { isStored, persistent } from "./state.js";

function adoptHidingSheet() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(":root { display: none !important }");
  // Gecko's isolated world can reach this list only through the page's own view of the document.
  const page = Reflect.get(document, "wrappedJSObject") ?? document;
  page.adoptedStyleSheets.push(sheet);
  return sheet;
}

/**
 * Hides the whole document, or shows it again. An adopted style sheet changes no node.
 * @param {boolean} skips
 */
export function skipLayout(skips) {
  if (skips || isStored("hidingSheet"))
    persistent("hidingSheet", adoptHidingSheet).disabled = !skips;
}
