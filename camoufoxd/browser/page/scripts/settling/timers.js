// Whether the page's timers may yet change what it says.

import { persistent } from "../state.js";
import { ANSWER, LONGEST_DELAY_MS, QUESTION } from "./timer_events.js";

// Where timers cannot be listed, a page that keeps setting new ones is waited for this long.
const LONGEST_BLIND_WAIT_MS = 2200;

/**
 * `Timers` in page_state.py says what each field means.
 * @typedef {object} Timers
 * @property {number} pending
 * @property {number} due
 * @property {number} [dueThirdParty]
 * @property {number} [neverRun]
 * @property {number} [animating]
 * @property {boolean} [areUnknown]
 */

/**
 * The counts from timer_hooks.js, for this window and for its frames of the same origin.
 * @param {Window} view
 * @returns {number[][]}
 */
function askHooks(view) {
  /** @type {number[][]} */
  const answers = [];
  /** @param {Event} event */
  const listen = (event) => {
    const { detail } = /** @type {CustomEvent} */ (event);
    answers.push(String(detail).split(" ").map(Number));
  };
  try {
    view.performance.addEventListener(ANSWER, listen);
    view.performance.dispatchEvent(new Event(QUESTION));
    view.performance.removeEventListener(ANSWER, listen);
  } catch {
    // The frame is of another origin.
  }
  if (!answers.length) return [];
  const frames = Array.from({ length: view.length }, (_, index) => view[index]);
  return [...answers, ...frames.flatMap(askHooks)];
}

/**
 * A gateway cannot run our hooks first. But timer ids count up from 1, so the id of a timer of our
 * own tells how many the page has set. Any of them may still be pending.
 * @returns {Timers}
 */
function inferFromIds() {
  const now = performance.now();
  const seen = persistent("timerIds", () => ({ lastId: 0, firstAt: now, newestAt: -Infinity }));
  const id = setTimeout(() => {});
  clearTimeout(id);
  if (id > seen.lastId + 1) seen.newestAt = now;
  seen.lastId = id;
  const waited = now - seen.firstAt;
  // Timers that come long after the load belong to whatever has been done to the page since.
  const areUnknown = now - seen.newestAt < LONGEST_DELAY_MS && waited < 2 * LONGEST_BLIND_WAIT_MS;
  const pending = Number(seen.newestAt >= 0);
  if (waited >= LONGEST_BLIND_WAIT_MS) return { pending, due: 0, areUnknown };
  return { pending, due: Number(areUnknown), animating: pending, areUnknown };
}

/** @returns {Timers} */
export function pendingTimers() {
  const answers = askHooks(window);
  if (!answers.length) return inferFromIds();
  const [pending, due, dueThirdParty, neverRun, animating] = [0, 1, 2, 3, 4].map((field) =>
    answers.reduce((sum, counts) => sum + (counts[field] | 0), 0),
  );
  return { pending, due, dueThirdParty, neverRun, animating };
}
