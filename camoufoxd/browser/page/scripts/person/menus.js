// A select's menu is a window of its own, which is in no picture of the page. While a person has
// the page, the browser is asked to draw it inside the page instead.

import { windowOf } from "../acting/aimed.js";
import { rootsOf } from "../dom.js";
import { persistent } from "../state.js";

const RULE = "select:focus, select:open, ::picker(select) { appearance: base-select !important }";

/** @type {() => Map<Document | ShadowRoot, CSSStyleSheet>} */
const sheets = () => persistent("menuSheets", () => new Map());

export function drawInPage() {
  if (!CSS.supports("appearance", "base-select")) return;
  for (const root of rootsOf(document)) {
    const select = root.querySelector("select");
    if (!select || sheets().has(root)) continue;
    const sheet = new (windowOf(select).CSSStyleSheet)();
    sheet.replaceSync(RULE);
    root.adoptedStyleSheets.push(sheet);
    sheets().set(root, sheet);
  }
}

export function restore() {
  for (const [root, sheet] of sheets()) {
    root.adoptedStyleSheets = root.adoptedStyleSheets.filter((each) => each !== sheet);
  }
  sheets().clear();
}
