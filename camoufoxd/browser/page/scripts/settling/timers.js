// Whether the page's timers may yet change what it says.

import { persistent } from "../state.js";
import { ask, withFrames } from "../watching/asking.js";
import { countAnimations, hookedLoading, unlisted } from "./effects.js";
import { LONGEST_DELAY_MS, QUESTION } from "./timer_events.js";

// Where timers cannot be listed, a page that keeps setting new ones is waited for this long.
const LONGEST_BLIND_WAIT_MS = 2200;
const QUICK_MS = 30;
const QUICK_ROUNDS = 5;

/**
 * `Timers` in page_state.py says what each field means.
 * @typedef {object} Timers
 * @property {number} pending
 * @property {number} due
 * @property {number} [dueThirdParty]
 * @property {number} [neverRun]
 * @property {number} [animating]
 * @property {number} [sinceAction]
 * @property {number} [repeating]
 * @property {number} [needFrame]
 * @property {number} [dueInMs]
 * @property {boolean} [areUnknown]
 */

/**
 * For a gateway's page that has no hooks, or does what they cannot follow. Timer ids count up from
 * 1, so the id of a timer of our own tells whether the page has set any. Each may still be pending,
 * or have begun something that is.
 * @returns {Timers}
 */
function inferFromIds() {
  const now = performance.now();
  const seen = persistent("timerIds", () => ({ lastId: 0, firstAt: now, newestAt: -Infinity }));
  const id = unlisted(() => setTimeout(() => {}));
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
  const timers = listedTimers() ?? inferFromIds();
  const loading = hookedLoading();
  if (!loading) return timers;
  return { ...timers, due: timers.due + loading.due + Number(deservesBlindWait(timers)) };
}

/**
 * A gateway's page with hooks must give what it would without them. So what may end within the
 * blind wait is waited for: a timer that repeats, the load event, a font or an animation.
 * @param {Timers} timers
 */
function deservesBlindWait(timers) {
  const first = persistent("firstLook", () => ({ at: performance.now() }));
  if (performance.now() - first.at >= LONGEST_BLIND_WAIT_MS) return false;
  const isLoading = document.readyState !== "complete" || document.fonts.status === "loading";
  return isLoading || Boolean(timers.sinceAction) || countAnimations() > 0;
}

/** @returns {Timers | null} */
function listedTimers() {
  const answers = withFrames(window).map((view) => ask(view, QUESTION)?.split(" "));
  if (!answers[0] || hookedLoading()?.isComplete === false) return null;
  /** @param {number} field */
  const total = (field) => answers.reduce((sum, counts) => sum + (Number(counts?.[field]) | 0), 0);
  return {
    pending: total(0),
    due: total(1),
    dueThirdParty: total(2),
    neverRun: total(3),
    animating: total(4),
    // A frame of another origin may have some too.
    sinceAction: total(5) + answers.filter((counts) => !counts).length,
    repeating: total(6),
    needFrame: total(7),
    dueInMs: Math.max(0, ...answers.map((counts) => Number(counts?.[8]) | 0)),
  };
}

/** Lets the timers that are about to fire do so, which is cheaper than another look. */
export async function outlastQuickTimers() {
  for (let round = 0; round < QUICK_ROUNDS; round++) {
    const { due, needFrame, dueInMs = Infinity } = listedTimers() ?? {};
    if (!due || needFrame || dueInMs > QUICK_MS) return;
    await new Promise((resolve) => unlisted(() => setTimeout(resolve, dueInMs)));
  }
}
