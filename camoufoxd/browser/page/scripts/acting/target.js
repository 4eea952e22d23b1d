// Finds the one element that a step is meant for, and scrolls to it. It changes nothing else.

/** @import { Part } from "./finding.js" */
/** @import { NoPoint, Point } from "./points.js" */
import { boxOf, isA, isFrame, isTag, queryAll } from "../dom.js";
import { followRedraws, namesakesOf } from "../redraws.js";
import { closestWithRef } from "../refs.js";
import { rememberedFrame, rememberFrames } from "../state.js";
import { isUsableFrame, isVisible } from "../visibility.js";
import { aimed, focusedElement, frameOf } from "./aimed.js";
import { fieldOf, inspectField } from "./fields.js";
import { candidates, describe, MODALS } from "./finding.js";
import { chosenPoint, clickableParts, freePoint, outOfFrame, withLabels } from "./points.js";

/**
 * @typedef {object} Request
 * @property {string} purpose See `Purpose` in aiming.py.
 * @property {Part & { narrowing: Part[] }} target
 * @property {number[] | null} point
 * @property {boolean} scroll
 * @property {string} token The key under which to remember the element.
 * @property {number} firstRef The next free ref, or 0 if none are to be given out.
 * @property {number} frame With `pointInFrame`, asks only to convert that point.
 * @property {Point} [pointInFrame]
 *
 * @typedef {{ next: number } | null} Counter
 * @typedef {Partial<Point & NoPoint> & Record<string, unknown>} Aim See `Aim` in script.py.
 */

const MAX_CANDIDATES = 10;

/**
 * @param {Request} request
 * @returns {HTMLElement[]}
 */
function matches({ target, purpose }) {
  if (target.kind === "again") {
    const element = aimed().byToken.get(target.value);
    return element?.isConnected ? [element] : [];
  }
  if (target.kind === "focus") {
    const element = focusedElement();
    return element && !isFrame(element) && isA(element, ":focus") ? [element] : [];
  }
  const wantsField = purpose === "field" || purpose === "upload";
  return candidates([target, ...target.narrowing], wantsField);
}

/**
 * @param {HTMLElement} element
 * @param {Request} request
 */
function scrollIntoView(element, { point, purpose }) {
  const shown = withLabels(element).find(isVisible) ?? element;
  const isInView = !("problem" in (point ? chosenPoint(shown, point, false) : freePoint(shown)));
  if (point && isInView) return;
  // A frame cannot tell whether the page around it shows the element.
  const isInFrame = window !== top || frameOf(shown) !== null;
  const block = isInView && !isInFrame && purpose !== "scroll" ? "nearest" : "center";
  shown.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
}

/**
 * @param {HTMLElement} element
 * @param {Request} request
 * @returns {Aim}
 */
function aimMouse(element, { purpose, point, scroll }) {
  const spots = point
    ? [{ element, ...chosenPoint(element, point, scroll) }]
    : clickableParts(element).map((part) => ({ element: part, ...freePoint(part) }));
  let spot = spots.find((each) => !("problem" in each)) ?? spots[0];
  if ("problem" in spot) {
    const { problem, cover, size } = spot;
    if (purpose !== "drop" || problem !== "covered" || point) return { problem, cover, size };
    // A drop lands on whatever lies there.
    const box = boxOf(element);
    spot = { element, x: box.left + box.width / 2, y: box.top + box.height / 2 };
  }
  aimed()[purpose === "drop" ? "drop" : "target"] = spot;
  return outOfFrame(frameOf(spot.element), { x: spot.x, y: spot.y });
}

/**
 * The element's box in the page, for a screenshot.
 * @param {HTMLElement} element
 */
function areaOf(element) {
  const { x, y, width, height } = boxOf(element);
  const frame = frameOf(element);
  const origin = frame ? boxOf(frame) : { x: 0, y: 0 };
  const size = [Math.ceil(width), Math.ceil(height)];
  return { x: x + origin.x + scrollX, y: y + origin.y + scrollY, size };
}

/**
 * @param {HTMLElement} element
 * @param {Request} request
 * @param {Counter} counter
 * @returns {Aim}
 */
function aimAt(element, request, counter) {
  const { purpose } = request;
  /** @param {HTMLElement} chosen */
  const remember = (chosen) => {
    aimed().target = { element: chosen, x: 0, y: 0 };
  };
  const field = fieldOf(element);
  if (purpose === "field") {
    remember(field);
    const state = inspectField(field);
    return { ...state, named: describe(field, state.problem ? null : counter) };
  }
  // The caller knows the text inside a control by that control's ref.
  const control = isTag(element, "option") ? null : closestWithRef(element, ":not(svg)");
  const named = describe(control ?? element, null);
  if (purpose === "picture") return areaOf(element);
  if (purpose === "element" || purpose === "scroll") {
    remember(element);
    return { named };
  }
  if (purpose === "upload" && isTag(field, "input") && field.type === "file") {
    if (field.disabled) return { problem: "disabled" };
    remember(field);
    return { named, kind: field.multiple ? "files" : "file" };
  }
  if (purpose === "click") {
    if (isA(element, ":disabled,[aria-disabled=true],select:disabled option")) {
      return { problem: "disabled" };
    }
    // The browser draws options itself, so no point is sure to hit one.
    if (isTag(element, "option")) {
      remember(element);
      return { named, kind: "option" };
    }
  }
  return { named, ...aimMouse(element, request) };
}

/**
 * @param {HTMLElement[]} elements
 * @param {Counter} counter
 */
function describeAll(elements, counter) {
  if (!elements.length) return [];
  // Before, so that no ref is quoted for a row that it has left, and after, for the new refs.
  if (counter) followRedraws();
  const described = elements.slice(0, MAX_CANDIDATES).map((each) => describe(each, counter));
  if (counter) followRedraws();
  return described;
}

/**
 * @param {Request} request
 * @param {Counter} counter
 * @returns {Aim}
 */
function find(request, counter) {
  let found;
  try {
    found = matches(request);
  } catch {
    return { problem: "invalid" };
  }
  const usable = found.filter(
    (each) =>
      withLabels(each).some(isVisible) ||
      (request.purpose === "upload" && isA(each, "input[type=file]")),
  );
  if (!usable.length) {
    const foreign = queryAll("iframe,frame").filter(
      (frame) => isFrame(frame) && !frame.contentDocument && isUsableFrame(frame),
    );
    rememberFrames(foreign);
    const isStale = request.target.kind === "ref" && !found.length;
    const others = isStale ? describeAll(namesakesOf(request.target.value), counter) : [];
    return { problem: found.length ? "hidden" : "missing", frames: foreign.length, others };
  }
  const [element] = usable;
  if (request.purpose === "wait") return { named: describe(element, null) };
  if (usable.length > 1) {
    return { problem: "ambiguous", count: usable.length, others: describeAll(usable, counter) };
  }
  if (request.scroll) scrollIntoView(element, request);
  aimed().token = request.token;
  aimed().byToken.set(request.token, element);
  return aimAt(element, request, counter);
}

/** @param {Request} request */
export function main(request) {
  const counter = request.firstRef ? { next: request.firstRef } : null;
  /** @type {Aim} */
  const { cover, ...aim } = request.pointInFrame
    ? outOfFrame(rememberedFrame(request.frame), request.pointInFrame)
    : find(request, counter);
  if (cover) {
    aim.others = [describe(/** @type {HTMLElement} */ (cover.closest(MODALS) ?? cover), counter)];
  }
  // An undefined member may arrive as null.
  if (!aim.size) delete aim.size;
  return { ...aim, nextRef: counter?.next ?? 0 };
}
