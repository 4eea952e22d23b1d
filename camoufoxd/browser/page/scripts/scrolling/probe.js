// Scrolls to the end of the page's main list and measures it, to tell whether it loads more.
// Only for a tab that is closed afterwards.

import { pageBody, select } from "../dom.js";
import { chiefList, paneOf } from "../lists.js";
import { hookedLoading, nextFrame } from "../settling/effects.js";
import { pendingTimers } from "../settling/timers.js";
import { isShown } from "../visibility.js";

/** Measures the list's number of rows or, where there is no list, the length of the text. */
export async function main() {
  const area = select(document, "main,[role=main]").find(isShown) ?? pageBody(document);
  const row = chiefList(area).at(0);
  const pane = row ? paneOf(row) : document.scrollingElement;
  const list = row?.parentElement;
  const sizeNow = () => list?.childElementCount ?? area.textContent.length;
  const before = sizeNow();
  pane?.scrollTo({ top: pane.scrollHeight, behavior: "instant" });
  // Without a frame, the page has not heard of the scroll.
  const wasDrawn = await nextFrame();
  const { due, sinceAction } = pendingTimers();
  return {
    before,
    after: sizeNow(),
    isBusy: Boolean(!wasDrawn || due || sinceAction),
    isHooked: Boolean(hookedLoading()?.isComplete),
  };
}
