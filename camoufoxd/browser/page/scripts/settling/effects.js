// What an action has set going, apart from timers.

import { rootsOf } from "../dom.js";
import { ask, withFrames } from "../watching/asking.js";
import { ACTION, LOADING, LONGEST_DELAY_MS, OWN_TIMER } from "./timer_events.js";

// A tab that is not being painted gets no frames.
const LONGEST_FRAME_MS = 100;

/** Tells the hooks in the page's world that what starts from now on is the action's doing. */
export function announceAction() {
  for (const view of withFrames(window)) ask(view, ACTION);
}

/**
 * Sets timers that the hooks do not take for the page's.
 * @template T
 * @param {() => T} setTimers
 */
export function unlisted(setTimers) {
  ask(window, OWN_TIMER);
  try {
    return setTimers();
  } finally {
    ask(window, OWN_TIMER);
  }
}

/** Scroll and resize events and observers run just before a frame. False if none was drawn. */
export const nextFrame = () =>
  new Promise((resolve) => {
    unlisted(() => {
      requestAnimationFrame(() => resolve(true));
      setTimeout(() => resolve(false), LONGEST_FRAME_MS);
    });
  });

/** @param {Animation} animation */
function endsSoon(animation) {
  // Most buttons fade under the mouse, and nothing waits for that.
  const isFade = /color|shadow/.test(Reflect.get(animation, "transitionProperty") ?? "");
  const duration = Number(animation.effect?.getComputedTiming().endTime);
  return animation.playState === "running" && !isFade && duration <= LONGEST_DELAY_MS;
}

export function countAnimations() {
  const roots = /** @type {(Document | ShadowRoot)[]} */ (rootsOf(document));
  return roots.flatMap((root) => root.getAnimations()).filter(endsSoon).length;
}

/**
 * @typedef {object} Loading
 * @property {number} requests Those for data that are in flight.
 * @property {number} due The requests and scripts that are young enough to be waited for.
 * @property {boolean} isComplete The page has done nothing that hooks cannot follow.
 * @property {boolean} mayHaveDownload Its tab may have begun a download, or opened a popup.
 */

/**
 * Null except for a gateway's page that got hooks before its scripts.
 * @returns {Loading | null}
 */
export const hookedLoading = () => JSON.parse(ask(window, LOADING) ?? "null");

/** See `Effects` in page_state.py. */
export function effectsUnderWay() {
  const {
    data = 0,
    streams = 0,
    messages = null,
  } = JSON.parse(ask(window, "cfx-in-flight") ?? "{}");
  return { animations: countAnimations(), requests: data, streams, messages };
}
