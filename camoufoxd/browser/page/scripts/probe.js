// @ts-nocheck
// Goes to the end of the page's chief list, and tells how far the page then reaches.

import { isShown, pageBody } from "./dom.js";
import { chiefList, paneOf } from "./lists.js";

export function main() {
  const area =
    [...document.querySelectorAll("main,[role=main]")].find(isShown) ?? pageBody(document);
  const [row] = chiefList(area);
  const pane = row ? paneOf(row) : document.scrollingElement;
  pane.scrollTo({ top: pane.scrollHeight, behavior: "instant" });
  return row?.parentElement.childElementCount ?? area.textContent.length;
}
