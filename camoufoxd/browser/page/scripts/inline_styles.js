// A gateway's screenshot hides the caret with an inline style on every field, and leaves
// `style=""` behind. Inside an editor that would be saved, so the attributes are put back.

import { attribute, queryAll } from "./dom.js";
import { persistent } from "./state.js";

/** @type {() => Map<HTMLElement, { markup: string | null, parsed: string }>} */
const saved = () => persistent("inlineStyles", () => new Map());

/** Returns how many fields there are. */
export function save() {
  saved().clear();
  for (const field of queryAll("input,textarea,[contenteditable]")) {
    saved().set(field, { markup: attribute(field, "style"), parsed: field.style?.cssText });
  }
  return saved().size;
}

export function restore() {
  for (const [field, { markup, parsed }] of saved()) {
    // A style that the page itself has changed meanwhile stays.
    if (attribute(field, "style") === markup || field.style?.cssText !== parsed) continue;
    if (markup === null) field.removeAttribute("style");
    else field.setAttribute("style", markup);
  }
  saved().clear();
}
