// Aims at what a person clicked in a gateway's picture, for selector.js or pointer.js to click.

import { aimed } from "../acting/aimed.js";
import { boxOf, isFrame } from "../dom.js";

// These need the gateway's real mouse, which gives them the focus but always clicks the center.
const CONTROLS = "a,button,input,label,select,summary,textarea,[contenteditable],[role=button]";

/**
 * @param {Document | ShadowRoot} root
 * @param {number} x
 * @param {number} y
 * @returns {"control" | "point" | "frame" | "nothing"}
 */
function aimAt(root, x, y) {
  const element = /** @type {HTMLElement | null} */ (root.elementFromPoint(x, y));
  if (!element) return "nothing";
  if (element.shadowRoot && element.shadowRoot !== root) return aimAt(element.shadowRoot, x, y);
  if (isFrame(element)) {
    const { contentDocument } = /** @type {HTMLIFrameElement} */ (element);
    if (!contentDocument) return "frame";
    const { left, top } = boxOf(element);
    return aimAt(contentDocument, x - left - element.clientLeft, y - top - element.clientTop);
  }
  aimed().target = { element, x, y };
  return element.closest(CONTROLS) ? "control" : "point";
}

/** @param {{ across: number, down: number }} point As shares of the window's size. */
export function main({ across, down }) {
  return aimAt(document, across * innerWidth, down * innerHeight);
}
