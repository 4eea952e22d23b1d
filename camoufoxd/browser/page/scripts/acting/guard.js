// Keeps real keys and clicks from reaching any element but the one that they are meant for.
//
// A browser sends them to whatever has the focus, or matches a selector, when they arrive. The page
// can change both after we have looked.

import { persistent } from "../state.js";
import { sameOriginWindows } from "./aimed.js";

const KEY_EVENTS = ["keydown", "keypress", "beforeinput"];
const MOUSE_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick"];
// If a call is cut off, nobody lifts its guard. These are the longest waits for input to arrive.
const KEY_MILLISECONDS = 3000;
const MOUSE_MILLISECONDS = 60_000;

const state = () =>
  persistent("guard", () => ({ listening: new AbortController(), hasBlocked: false }));

/**
 * @param {string[]} types
 * @param {number} milliseconds
 * @param {(event: Event) => boolean} isStray
 */
function block(types, milliseconds, isStray) {
  liftGuard();
  const guard = state();
  const deadline = performance.now() + milliseconds;
  /** @param {Event} event */
  const listener = (event) => {
    if (!event.isTrusted || performance.now() > deadline || !isStray(event)) return;
    guard.hasBlocked = true;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const { signal } = guard.listening;
  for (const view of sameOriginWindows()) {
    for (const type of types) view.addEventListener(type, listener, { capture: true, signal });
  }
}

/** @param {Element} element */
export function guardKeys(element) {
  block(KEY_EVENTS, KEY_MILLISECONDS, (event) => !event.composedPath().includes(element));
}

/** @param {Element} element */
export function guardClick(element) {
  /** @type {boolean | undefined} */
  let isMiss;
  block(MOUSE_EVENTS, MOUSE_MILLISECONDS, (event) => {
    // The first press decides for the whole click, since a page may redraw the element under it.
    if (event.type === "pointerdown") {
      isMiss ??= !event
        .composedPath()
        .some((node) => node === element || Reflect.get(node, "control") === element);
    }
    return isMiss ?? false;
  });
}

/** Returns whether the guard blocked anything. */
export function liftGuard() {
  const guard = state();
  const { hasBlocked } = guard;
  guard.listening.abort();
  guard.listening = new AbortController();
  guard.hasBlocked = false;
  return hasBlocked;
}
