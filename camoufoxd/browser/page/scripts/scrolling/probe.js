// Scrolls to the end of the page's main list and measures it, to tell whether it loads more.
// Only for a tab that is closed afterwards.

import { pageBody, select } from "../dom.js";
import { chiefList, paneOf } from "../lists.js";
import { isShown } from "../visibility.js";

/** The list's number of rows or, where there is no list, the length of the text. */
export function main() {
  const area = select(document, "main,[role=main]").find(isShown) ?? pageBody(document);
  const row = chiefList(area).at(0);
  const pane = row ? paneOf(row) : document.scrollingElement;
  pane?.scrollTo({ top: pane.scrollHeight, behavior: "instant" });
  return row?.parentElement?.childElementCount ?? area.textContent.length;
}
