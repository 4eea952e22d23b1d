// A quick look at how far the page has got. `PageState` in page_state.py says what each field
// means, and settling.py decides from them.

import { pageBody, queryAll, select } from "../dom.js";
import { skipLayout } from "../layout.js";
import { isContentFrame, isShown } from "../visibility.js";
import {
  announceAction,
  countAnimations,
  effectsUnderWay,
  hookedLoading,
  nextFrame,
} from "./effects.js";
import { gapsOf } from "./gaps.js";
import {
  browserError,
  hasStyleSheets,
  outlastQuickLoad,
  pageScripts,
  secondsToRedirect,
} from "./loading.js";
import {
  hasFormFields,
  hashText,
  hashVisibleText,
  hasLoadingText,
  hasSpinner,
  measureText,
} from "./text.js";
import { outlastQuickTimers, pendingTimers } from "./timers.js";

// A number field with arrows is called a spinner too.
const PLACEHOLDERS =
  '[class*="skeleton" i],[class*="spinner" i]:not(input,:has(input),input ~ *),[class*="shimmer" i],[role=progressbar]:not([aria-valuenow])';
const EMPTY_APP_ROOTS = "#root:empty,#app:empty,#__next:empty,#__nuxt:empty,app-root:empty";
// The last two are Streamlit's, which draws a page piece by piece over a socket.
const BUSY = '[aria-busy="true"],[data-test-script-state=running],[data-test-script-state=initial]';
// Beside more text than this, something that rotates is decoration.
const SPINNER_PAGE_CHARS = 200;

/**
 * @typedef {object} Options
 * @property {number} enough The amount of prose that makes a page full.
 * @property {number} maxElements
 * @property {number} maxRows
 * @property {string | null} [selector]
 * @property {boolean} [thorough] Measure the text even if the page is still loading.
 * @property {boolean} [watchText] Notice any change of the text, not only of its length.
 * @property {boolean} [startsAction] An action is about to be sent.
 * @property {boolean} [awaitsFrame] Let the page draw a frame first.
 * @property {boolean} [awaitsQuickTimers]
 */

/** @param {string} selector */
function lookFor(selector) {
  try {
    return queryAll(selector).length ? "found" : "absent";
  } catch {
    return "invalid";
  }
}

/**
 * @param {Options} options
 * @param {boolean} awaitsDeferredScripts
 */
function describeContent({ enough, watchText }, awaitsDeferredScripts) {
  const marked = select(document, "main,[role=main]").find(isShown);
  const area = marked ?? pageBody(document);
  /** @param {string} query */
  const shows = (query) => area.matches(query) || select(area, query).some(isShown);
  const text = measureText(area, Boolean(marked), enough);
  const isFull = text.prose >= enough;
  const frames = select(area, "iframe,frame").filter(isContentFrame).length;
  const scripts = pageScripts();
  const loading = hookedLoading();
  const timers = pendingTimers();
  const hasHandlers = Boolean(document.querySelector("[onload],[onerror]"));
  const showsPlaceholder = () =>
    text.saysLoading ||
    shows(`${PLACEHOLDERS},${EMPTY_APP_ROOTS}`) ||
    (text.chars < SPINNER_PAGE_CHARS && hasSpinner());
  // Beside a main area full of text, a spinner is for something else, such as comments.
  const waiting = !(marked && isFull) && showsPlaceholder();
  const lacksText = waiting || !isFull;
  return {
    chars: text.chars,
    prose: text.prose,
    frames,
    scripted: scripts.exist || frames > 0 || hasHandlers || timers.pending > 0,
    canRequest: scripts.canRequest && !loading?.isComplete,
    busy: awaitsDeferredScripts || Boolean(area.closest(BUSY)) || shows(BUSY),
    waiting,
    hasFields: !isFull && hasFormFields(area),
    timers,
    effects: watchText
      ? effectsUnderWay()
      : { animations: lacksText ? countAnimations() : 0, requests: loading?.requests ?? 0 },
    gaps: {
      ...gapsOf(area, scripts.exist),
      placeholder: scripts.exist && isFull && hasLoadingText(area),
    },
    leavesIn: secondsToRedirect(),
    fingerprint: watchText ? hashVisibleText() : text.nonDigits,
    textHash: timers.pending ? hashText(area.textContent) : null,
  };
}

/** @param {Options} options */
export async function main(options) {
  if (options.startsAction) announceAction();
  if (options.awaitsFrame) await nextFrame();
  if (options.awaitsQuickTimers) {
    await outlastQuickLoad();
    await outlastQuickTimers();
  }
  const [navigation] = /** @type {(PerformanceNavigationTiming | undefined)[]} */ (
    performance.getEntriesByType("navigation")
  );
  const basics = {
    document: performance.timeOrigin,
    clock: Date.now(),
    address: navigation?.name ?? location.href,
    location: location.href,
    status: navigation?.responseStatus || null,
    contentType: document.contentType,
    error: browserError(),
    bytes: navigation?.decodedBodySize ?? 0,
    hasArrived: Boolean(navigation?.responseEnd),
    // After a late document.write it is "loading" again, and may stay so.
    parsed: document.readyState !== "loading" || Boolean(navigation?.domInteractive),
    complete: document.readyState === "complete",
  };
  // A file is taken as bytes, and laying it out would only cost time.
  if (!/html/.test(basics.contentType)) return { ...basics, styled: true };

  // This comes before anything that would make the browser lay the page out.
  const isVast =
    document.getElementsByTagName("*").length > options.maxElements ||
    document.getElementsByTagName("tr").length > options.maxRows;
  skipLayout(isVast);
  if (isVast) return { ...basics, styled: true, isVast };

  const body = pageBody(document);
  const state = {
    ...basics,
    selector: options.selector ? lookFor(options.selector) : null,
    size: basics.parsed ? 0 : (body?.textContent.length ?? 0),
    styled: hasStyleSheets(),
    addedChars: 0,
  };
  // Measuring a half-loaded page would make the browser lay it out twice.
  if (!body || !((state.parsed && state.styled) || options.thorough)) return state;
  const awaitsDeferredScripts = !state.complete && navigation?.domContentLoadedEventStart === 0;
  if (state.status === 404)
    state.addedChars = document.documentElement.outerHTML.length - state.bytes;
  return { ...state, ...describeContent(options, awaitsDeferredScripts) };
}
