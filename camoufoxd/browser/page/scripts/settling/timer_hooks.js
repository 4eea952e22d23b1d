// Runs in the page's own world before its scripts, and keeps a list of the timers that it has set.
// DevTools has no such list, and its virtual time cannot be switched off again for an open page.
//
// The page's callbacks run untouched and on time. Beside each timer we set a twin with the same
// delay, which runs just after it.

import { HIDDEN_WORK, hook } from "./hooking.js";
import { ACTION, LONGEST_DELAY_MS, OWN_TIMER, QUESTION } from "./timer_events.js";

// A timer that repeats is a clock or a ticker once it has run for this long.
const REPEATING_MS = 950;
// One that repeats quickly may be counting up to a figure, and gets longer if the text is changing.
const ANIMATION_STEP_MS = 100;
const ANIMATION_MS = 2200;
const FRAME_MS = 16;
// Frameworks draw a change some moments after the timer that made it.
const DRAWING_MS = 50;
// Schedulers such as React's post themselves a message between slices of work that are this short.
const SLICE_MS = 10;
const MAX_CALLBACKS = 2000;

/**
 * @typedef {object} Timer
 * @property {string} key Equal for timers with the same code and about the same delay.
 * @property {number} delay
 * @property {number} age How long its callback has been repeating, as a sum of delays.
 * @property {boolean} isOwn Whether a script of the page's own site set it.
 * @property {boolean} needsFrame
 * @property {number} firesAt
 * @property {() => void} cancelTwin
 */

const { setTimeout, setInterval, clearTimeout, requestAnimationFrame, cancelAnimationFrame } =
  window;
const { apply } = Reflect;
const functionSource = Function.prototype.toString;
const now = performance.now.bind(performance);
const site = location.hostname.split(".").slice(-2).join(".");

/** @type {Map<string, Timer>} */
const timers = new Map();
/** @type {Map<string, {key: string, age: number, isOwn: boolean}>} */
const callbacks = new Map();
let drawnAt = 0;
let isPaused = false;
// The keys of the clocks and tickers that were running when the last action began.
let background = new Set();
// Since the load or that action, the page has begun work whose end we cannot see coming.
const hiddenWork = new Set();

/** @param {Timer} timer */
const isDue = (timer) => timer.delay <= LONGEST_DELAY_MS && timer.age < REPEATING_MS;

/**
 * What is known of earlier timers with this code and about this delay. A chain of `setTimeout`
 * calls thus ages as one `setInterval` does.
 * @param {unknown} callback
 * @param {number} delay
 */
function historyOf(callback, delay) {
  const source = typeof callback === "function" ? apply(functionSource, callback, []) : "";
  const key = `${Math.round(delay / 100)} ${source.slice(0, 200)}`;
  const known = callbacks.get(key) ?? {
    key,
    age: 0,
    isOwn: String(new Error().stack).includes(site),
  };
  if (callbacks.size < MAX_CALLBACKS) callbacks.set(key, known);
  return known;
}

/**
 * @param {string} id
 * @param {unknown} callback
 * @param {number} delay
 * @param {"timeout" | "interval" | "frame"} kind
 */
function track(id, callback, delay, kind) {
  if (isPaused) return;
  const history = historyOf(callback, delay);
  const onRun = () => {
    if (isDue(timer)) drawnAt = Math.max(drawnAt, now() + Math.min(delay, DRAWING_MS));
    timer.age += Math.max(delay, FRAME_MS);
    history.age = Math.max(history.age, timer.age);
    if (kind !== "interval") timers.delete(id);
    else if (timer.age >= ANIMATION_MS) timer.cancelTwin();
    else timer.firesAt = now() + delay;
  };
  const start = kind === "interval" ? setInterval : setTimeout;
  const cancel = kind === "frame" ? cancelAnimationFrame : clearTimeout;
  const twin = kind === "frame" ? requestAnimationFrame(onRun) : start(onRun, delay);
  /** @type {Timer} */
  const timer = {
    ...history,
    delay,
    needsFrame: kind === "frame",
    firesAt: now() + delay,
    cancelTwin: () => cancel(twin),
  };
  timers.set(id, timer);
}

/** @param {string} id */
function untrack(id) {
  const timer = timers.get(id);
  if (!timer) return;
  // A clock's callback may clear its own timer before it sets the next, so its twin never runs.
  const history = callbacks.get(timer.key);
  if (history && timer.delay > FRAME_MS && now() >= timer.firesAt - 1) {
    history.age = Math.max(history.age, timer.age + timer.delay);
  }
  timer.cancelTwin();
  timers.delete(id);
}

function beginAction() {
  const pending = [...timers.values()];
  background = new Set(pending.filter((timer) => !isDue(timer)).map((timer) => timer.key));
  // Or a timer that each click sets once would, after some clicks, pass for a clock.
  const running = new Set(pending.map((timer) => timer.key));
  for (const key of callbacks.keys()) if (!running.has(key)) callbacks.delete(key);
  hiddenWork.clear();
}

// The counts of `Timers` in timers.js, as text, since no object passes between worlds.
function report() {
  const all = [...timers.values()];
  const due = all.filter(isDue);
  const own = due.filter((timer) => timer.isOwn);
  const recent = all.filter(({ delay, key }) => delay <= LONGEST_DELAY_MS && !background.has(key));
  const counts = [
    all.length,
    own.length + Number(now() < drawnAt),
    due.length - own.length,
    own.filter((timer) => timer.age === 0).length,
    all.filter((timer) => timer.delay <= ANIMATION_STEP_MS && timer.age < ANIMATION_MS).length,
    recent.length + hiddenWork.size,
    recent.filter((timer) => timer.age > 0 && timer.delay > FRAME_MS).length,
    all.filter((timer) => timer.needsFrame).length,
    Math.ceil(due.reduce((last, timer) => Math.max(last, timer.firesAt), drawnAt) - now()),
  ];
  return counts.join(" ");
}

export function main() {
  let tasks = 0;
  /** @param {unknown} delay */
  const milliseconds = (delay) => Math.max(Number(delay) | 0, 0);
  hook(window, "setTimeout", ([callback, delay], id) =>
    track(`timer ${id}`, callback, milliseconds(delay), "timeout"),
  );
  hook(window, "setInterval", ([callback, delay], id) =>
    track(`timer ${id}`, callback, milliseconds(delay), "interval"),
  );
  hook(window, "requestAnimationFrame", ([callback], id) =>
    track(`frame ${id}`, callback, FRAME_MS, "frame"),
  );
  if (globalThis.scheduler)
    hook(Object.getPrototypeOf(scheduler), "postTask", ([callback, options]) => {
      const delay = milliseconds(Object(options).delay);
      if (delay) track(`task ${++tasks}`, callback, delay, "timeout");
    });
  hook(MessagePort.prototype, "postMessage", () => {
    if (!timers.has("message")) track("message", MessagePort, SLICE_MS, "timeout");
  });
  // These report after the next frame.
  hook(window, "requestIdleCallback", ([callback]) => {
    if (!timers.has("idle")) track("idle", callback, DRAWING_MS, "frame");
  });
  for (const observer of [IntersectionObserver, ResizeObserver]) {
    hook(observer.prototype, "observe", () => {
      if (!timers.has("observer")) track("observer", null, DRAWING_MS, "frame");
    });
  }
  /** @type {Parameters<typeof hook>[2]} */
  const noteHiddenWork = (_, result, self) => {
    // A worker is listed by itself, so that it can be taken off again.
    hiddenWork.add([result, self].find((each) => each instanceof Worker));
  };
  hook(Worker.prototype, "terminate", (_, __, worker) => hiddenWork.delete(worker));
  for (const [owner, names] of HIDDEN_WORK) {
    for (const name of names) hook(owner, name, noteHiddenWork);
  }
  hook(window, "clearTimeout", ([id]) => untrack(`timer ${id}`));
  hook(window, "clearInterval", ([id]) => untrack(`timer ${id}`));
  hook(window, "cancelAnimationFrame", ([id]) => untrack(`frame ${id}`));

  const Answer = CustomEvent;
  const answer = performance.dispatchEvent.bind(performance);
  performance.addEventListener(QUESTION, () => {
    answer(new Answer(`${QUESTION}-answer`, { detail: report() }));
  });
  performance.addEventListener(ACTION, beginAction);
  performance.addEventListener(OWN_TIMER, () => {
    isPaused = !isPaused;
  });
}
