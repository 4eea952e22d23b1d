// @ts-nocheck
// biome-ignore-all lint: not yet typed
// Finds the one element that an action is meant for, and does what needs no real input.

import { isA, isContentFrame, queryAll, styleOf } from "../dom.js";
import { closestWithRef, refOf } from "../refs.js";
import { rememberedFrame, rememberFrames } from "../state.js";
import { EDITORS } from "./controls.js";
import { choose, clickOption, fieldOf, inputOf, readyToType } from "./fields.js";
import { candidates, contains, describe, isVisible, MODALS } from "./finding.js";

const MARK = "data-cfx-target";
const MAX_CANDIDATES = 10;

// A point of a frame's content, in the viewport of the outermost page that we can see.
function outOf(frame, point) {
  if (!frame) return point;
  const box = frame.getBoundingClientRect();
  const style = styleOf(frame);
  const x = point.x + box.left + frame.clientLeft + parseFloat(style.paddingLeft);
  const y = point.y + box.top + frame.clientTop + parseFloat(style.paddingTop);
  const top = frame.getRootNode().elementFromPoint(x, y);
  if (top !== frame) return { problem: "covered", cover: top };
  return outOf(frameOf(frame), { x, y });
}

const frameOf = (element) =>
  element.ownerDocument === document ? null : element.ownerDocument.defaultView.frameElement;

const hits = (element, top) => contains(element, top) || top?.closest("label")?.control === element;

// A point where the element is on top, its middle for choice; or else what covers it.
function freePoint(element) {
  const view = element.ownerDocument.defaultView;
  let cover = null;
  for (const [across, down] of [
    [0.5, 0.5],
    [0.15, 0.5],
    [0.85, 0.5],
    [0.5, 0.15],
    [0.5, 0.85],
  ]) {
    for (const box of element.getClientRects()) {
      const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
      const x = left + (Math.min(box.right, view.innerWidth) - left) * across;
      const y = top + (Math.min(box.bottom, view.innerHeight) - top) * down;
      const found = element.getRootNode().elementFromPoint(x, y);
      // A control inside it would take the click for itself.
      const inner = closestWithRef(found);
      const isAnothers =
        inner &&
        inner !== element &&
        contains(element, inner) &&
        refOf(element) &&
        !element.control;
      if (hits(element, found) && !isAnothers) return { x, y };
      if (hits(element, found)) cover = { x, y };
      cover ??= { problem: found ? "covered" : "unreachable", cover: found };
    }
  }
  return cover ?? { problem: "unreachable" };
}

function givenPoint(element, [x, y], stays) {
  const { width, height } = element.getBoundingClientRect();
  if (x > width + 1 || y > height + 1)
    return { problem: "outside", size: [Math.round(width), Math.round(height)] };
  const view = element.ownerDocument.defaultView;
  const place = () => ({
    x: element.getBoundingClientRect().left + x,
    y: element.getBoundingClientRect().top + y,
  });
  const top = () => element.getRootNode().elementFromPoint(place().x, place().y);
  if (!top() && !stays)
    view.scrollBy({
      left: place().x - view.innerWidth / 2,
      top: place().y - view.innerHeight / 2,
      behavior: "instant",
    });
  const isFree = top() && (contains(element, top()) || contains(top(), element));
  return isFree ? place() : { problem: top() ? "covered" : "unreachable", cover: top() };
}

function aim(element, { action, point, stays }) {
  if (action === "click" && element.matches(":disabled,[aria-disabled=true]"))
    return { problem: "disabled" };
  // A real field is often squashed or clipped, with a drawn one over it or around it.
  const isDrawn = isA(element, "input[type=checkbox],input[type=radio]");
  const drawn =
    isDrawn &&
    element.parentElement.querySelectorAll("input").length === 1 &&
    !element.parentElement.innerText.trim();
  const ways = point
    ? [element]
    : [element, ...(element.labels ?? []), ...(drawn ? [element.parentElement] : [])];
  const spots = ways.map((each) => ({
    element: each,
    ...(point ? givenPoint(each, point, stays) : freePoint(each)),
  }));
  let spot = spots.find((each) => !each.problem) ?? spots[0];
  // Something is dropped onto whatever lies there.
  if (action === "drop" && spot.problem === "covered" && !point) {
    const box = element.getBoundingClientRect();
    spot = { element, x: box.left + box.width / 2, y: box.top + box.height / 2 };
  }
  return spot.problem
    ? spot
    : {
        element: spot.element,
        inner: spot,
        ...outOf(frameOf(spot.element), { x: spot.x, y: spot.y }),
      };
}

function scrollPane(direction, given) {
  const scrolls = (element) => element.scrollHeight > element.clientHeight + 1;
  const panes = () =>
    queryAll("*").filter((e) => scrolls(e) && /auto|scroll/.test(styleOf(e).overflowY));
  const area = (element) => element.clientWidth * element.clientHeight;
  const page = document.scrollingElement;
  const pane =
    given ?? (scrolls(page) ? page : (panes().sort((a, b) => area(b) - area(a))[0] ?? page));
  const screen = Math.min(pane.clientHeight, innerHeight) * 0.9;
  const distance = {
    down: screen,
    up: -screen,
    bottom: pane.scrollHeight,
    top: -pane.scrollHeight,
  };
  const before = pane.scrollTop;
  pane.scrollBy({ top: distance[direction], behavior: "instant" });
  return { done: true, stuck: pane.scrollTop === before };
}

// With a direction, a target that scrolls, or holds a pane that does, is scrolled itself.
function scrollTo(element, direction) {
  const isPane = (e) =>
    e.scrollHeight > e.clientHeight + 1 && /auto|scroll/.test(styleOf(e).overflowY);
  const pane = direction && [element, ...element.querySelectorAll("*")].find(isPane);
  return pane ? scrollPane(direction, pane) : { done: true };
}

// A selector for each frame on the way in, then for the element, for a browser that takes those.
function selectorsFor(element, token) {
  if (!element) return [];
  element.setAttribute(MARK, token);
  return [...selectorsFor(frameOf(element), token), `[${MARK}="${token}"]`];
}

function prepare(element, asked) {
  const { action, text, values } = asked;
  if (action === "scroll") return scrollTo(element, text);
  if (action === "press") {
    (isA(element, EDITORS) ? inputOf(element) : element).focus();
    return {};
  }
  if (action === "screenshot") {
    const { x, y, width, height } = element.getBoundingClientRect();
    const frame = frameOf(element)?.getBoundingClientRect() ?? { x: 0, y: 0 };
    return {
      x: x + frame.x + scrollX,
      y: y + frame.y + scrollY,
      size: [Math.ceil(width), Math.ceil(height)],
    };
  }
  const field = fieldOf(element);
  if (action === "select") return { element: field, ...choose(field, values) };
  if (action === "type") return { element: field, ...readyToType(field, text) };
  if (action === "upload" && field.type === "file") {
    return field.disabled
      ? { problem: "disabled" }
      : { element: field, takes: field.multiple ? "files" : "file" };
  }
  if (element.localName === "option" && /click/.test(action)) return clickOption(element, action);
  return aim(element, asked);
}

function act(asked, counter) {
  const { action, target, token } = asked;
  if (asked.through) return outOf(rememberedFrame(asked.frame), asked.through);
  if (!target) return scrollPane(asked.text || "down");
  let found;
  try {
    found = candidates(target, action);
  } catch {
    return { problem: "invalid" };
  }
  const isUsable = (e) =>
    [e, ...(e.labels ?? [])].some(isVisible) || (action === "upload" && e.type === "file");
  const visible = found.filter(isUsable);
  if (!visible.length) {
    const closed = queryAll("iframe,frame").filter(
      (frame) => !frame.contentDocument && isContentFrame(frame),
    );
    if (asked.keepFrames) rememberFrames(closed);
    return { problem: found.length ? "hidden" : "missing", frames: closed.length };
  }
  if (action === "wait_for") return { done: true, named: describe(visible[0]) };
  if (visible.length > 1) {
    return {
      problem: "ambiguous",
      count: visible.length,
      others: visible.slice(0, MAX_CANDIDATES).map((e) => describe(e, counter)),
    };
  }
  const [chosen] = visible;
  const shown = [chosen, ...(chosen.labels ?? [])].find(isVisible) ?? chosen;
  const isInView = asked.point
    ? !givenPoint(shown, asked.point, true).problem
    : !freePoint(shown).problem;
  const block =
    action === "scroll" || window !== top || frameOf(shown) || !isInView ? "center" : "nearest";
  if (!asked.stays && !(asked.point && isInView))
    shown.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
  const { element = chosen, inner, ...outcome } = prepare(chosen, asked);
  const aimed = (document[Symbol.for("cfxAimed")] ??= {});
  aimed[token] = chosen;
  aimed[action === "drop" ? "drop" : "target"] = { element, x: inner?.x, y: inner?.y };
  // Words inside a control are known to the caller by that control.
  const listed = closestWithRef(chosen, ":not(svg)");
  const named = describe(
    /type|select/.test(action)
      ? element
      : listed && chosen.localName !== "option"
        ? listed
        : chosen,
  );
  return {
    ...outcome,
    named,
    selectors: outcome.problem || outcome.done ? [] : selectorsFor(element, token),
  };
}

export function main(asked) {
  // 0 where no refs are to be given out.
  const counter = asked.firstRef ? { next: asked.firstRef } : null;
  const { cover, ...outcome } = act(asked, counter);
  if (cover) outcome.others = [describe(cover.closest(MODALS) ?? cover, counter)];
  return { ...outcome, nextRef: counter?.next ?? 0 };
}
