// Finds a point where the mouse would hit an element.

import { boxOf, contains, isA, rootOf, styleOf } from "../dom.js";
import { closestWithRef, refOf } from "../refs.js";
import { frameOf, windowOf } from "./aimed.js";
import { controlOf } from "./fields.js";

/**
 * A point, or else a problem and perhaps the element that covers the target.
 * @typedef {{ x: number, y: number }} Point
 * @typedef {{ problem: string, cover?: Element | null, size?: number[] }} NoPoint
 * @typedef {(Point & { isOffCenter?: boolean }) | NoPoint} Found
 */

// As fractions of the width and the height, the best first.
const SAMPLES = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
];

/**
 * Turns a point in a frame into one in the viewport of the document that this script runs in.
 * @param {Element | null} frame
 * @param {Point} point
 * @returns {Found}
 */
export function outOfFrame(frame, point) {
  if (!frame) return point;
  const box = boxOf(frame);
  const style = styleOf(frame);
  const x = point.x + box.left + frame.clientLeft + parseFloat(style.paddingLeft);
  const y = point.y + box.top + frame.clientTop + parseFloat(style.paddingTop);
  const hit = rootOf(frame).elementFromPoint(x, y);
  if (hit !== frame) return { problem: "covered", cover: hit };
  return outOfFrame(frameOf(frame), { x, y });
}

/**
 * Whether `hit` is in another control inside `element`, which would take the click for itself.
 * @param {HTMLElement} element
 * @param {Element} hit
 */
function isInInnerControl(element, hit) {
  const inner = closestWithRef(hit);
  if (!inner || inner === element || !refOf(element) || controlOf(element)) return false;
  return contains(element, inner);
}

/**
 * A point where the element is on top, by preference its center.
 * @param {HTMLElement} element
 * @returns {Found}
 */
export function freePoint(element) {
  const view = windowOf(element);
  /** @type {Found | null} */
  let fallback = null;
  let isOffCenter = false;
  for (const [across, down] of SAMPLES) {
    for (const box of element.getClientRects()) {
      const left = Math.max(box.left, 0);
      const top = Math.max(box.top, 0);
      const x = left + (Math.min(box.right, view.innerWidth) - left) * across;
      const y = top + (Math.min(box.bottom, view.innerHeight) - top) * down;
      const hit = rootOf(element).elementFromPoint(x, y);
      if (hit && (contains(element, hit) || hit.closest("label")?.control === element)) {
        if (!isInInnerControl(element, hit)) return { x, y, isOffCenter };
        fallback = { x, y };
      }
      fallback ??= { problem: hit ? "covered" : "unreachable", cover: hit };
      if (box.width && box.height) isOffCenter = true;
    }
  }
  return fallback ?? { problem: "unreachable" };
}

/**
 * The point that the caller chose, in pixels from the element's top left corner.
 * @param {HTMLElement} element
 * @param {number[]} offset
 * @param {boolean} mayScroll
 * @returns {Found}
 */
export function chosenPoint(element, [across, down], mayScroll) {
  const { width, height } = boxOf(element);
  if (across > width + 1 || down > height + 1) {
    return { problem: "outside", size: [Math.round(width), Math.round(height)] };
  }
  const x = boxOf(element).left + across;
  const y = boxOf(element).top + down;
  const hit = rootOf(element).elementFromPoint(x, y);
  if (!hit && mayScroll) {
    const view = windowOf(element);
    const distance = { left: x - view.innerWidth / 2, top: y - view.innerHeight / 2 };
    view.scrollBy({ ...distance, behavior: "instant" });
    return chosenPoint(element, [across, down], false);
  }
  if (hit && (contains(element, hit) || contains(hit, element))) return { x, y };
  return { problem: hit ? "covered" : "unreachable", cover: hit };
}

/**
 * The element and what a person may click in its place. A real checkbox is often shrunk or
 * clipped, with a drawn one in its label or in a parent that holds nothing else.
 * @param {HTMLElement} element
 */
export function clickableParts(element) {
  const parts = withLabels(element);
  const parent = element.parentElement;
  if (parent && isA(element, "input[type=checkbox],input[type=radio]")) {
    if (parent.querySelectorAll("input").length === 1 && !parent.innerText.trim()) {
      parts.push(parent);
    }
  }
  return parts;
}

/**
 * @param {HTMLElement} element
 * @returns {HTMLElement[]}
 */
export function withLabels(element) {
  const { labels } = /** @type {HTMLInputElement} */ (element);
  return [element, ...(labels ?? [])];
}
