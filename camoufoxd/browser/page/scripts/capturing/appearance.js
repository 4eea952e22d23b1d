// What a capture knows of an element while it is being written.

import { styleOf } from "../dom.js";

/**
 * Reading a computed style is slow, so what several checks need is read once and kept here.
 * @typedef {object} Appearance
 * @property {CSSStyleDeclaration} style
 * @property {string} display
 * @property {boolean} isInvisible By `visibility`, which a child can override.
 * @property {Appearance | null} parent Null where it is not at hand.
 * @property {boolean | null} hidesText Null until it is needed.
 * @property {Backdrop | null} backdrop Null until it is needed.
 * @property {boolean} keepsSpaces
 * @property {boolean} isCellOrButton
 */

/**
 * The nearest background colour behind an element, and the element that has it.
 * @typedef {{ element: Element, color: string }} Backdrop
 */

/**
 * What an element's ancestors mean for it.
 * @typedef {object} Context
 * @property {boolean} [inCode]
 * @property {boolean} [inFlexRow] Its parent lays its children out side by side.
 * @property {boolean} [inMaths]
 * @property {boolean} [inFrame]
 * @property {boolean} [inCellOrButton] Where an icon may be all there is to see.
 * @property {boolean} [inListItem]
 * @property {boolean} [isFolded] Hidden until a click, so sizes and positions mean nothing.
 * @property {boolean} [ignoresVisibility] An ancestor is captured in spite of its `visibility`.
 */

/**
 * @param {Element} element
 * @param {Appearance | null} parent
 * @returns {Appearance}
 */
export function appearanceOf(element, parent = null) {
  const style = styleOf(element);
  return {
    style,
    display: style.display,
    isInvisible: style.visibility !== "visible",
    parent,
    hidesText: null,
    backdrop: null,
    keepsSpaces: false,
    isCellOrButton: false,
  };
}
