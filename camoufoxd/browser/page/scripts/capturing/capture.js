// The page as a person sees it, as HTML: without what is hidden, with shadow roots and frames.

import { attribute, pageBody, select, squeeze } from "../dom.js";
import { followRedraws } from "../redraws.js";
import { rememberFrames, rememberHosts } from "../state.js";
import { headHtml } from "./head.js";
import { attributeHtml } from "./html.js";
import { Serializer } from "./serializer.js";
import { surelyHidesRoot } from "./unread.js";

// A page that shows less than this may be waiting for scripts that will never draw it.
const NEARLY_BLANK_CHARS = 300;
// A shorter <noscript> is only a plea to turn scripts on.
const MIN_NOSCRIPT_CHARS = 1000;
// Each costs a call into the browser.
const MAX_HOSTS = 40;

function requestedUrls() {
  const loaded = performance.getEntriesByType("resource").map((entry) => entry.name);
  const frames = [...document.querySelectorAll("iframe")].filter(
    (frame) => attribute(frame, "src") !== null,
  );
  return [...new Set([...loaded, ...frames.map((frame) => frame.src)])].slice(0, 1000);
}

/** The HTML that the page offers to browsers without scripts, if that is a page in itself. */
function noscriptHtml() {
  const offered = select(document, "body noscript")
    .map((each) => each.textContent)
    .join("");
  return squeeze(offered.replace(/<[^<>]*>/g, "")).length >= MIN_NOSCRIPT_CHARS ? offered : "";
}

/**
 * @param {Serializer} serializer
 * @returns {{ html: string, isScriptless?: boolean }}
 */
function wholePage(serializer) {
  const body = pageBody(document);
  if (body) serializer.writeBody(body);
  const isBlank = serializer.shownChars < NEARLY_BLANK_CHARS && !serializer.closedFrames.length;
  const noscript = isBlank && !serializer.isOpenPage ? noscriptHtml() : "";
  const head = headHtml(serializer.forRecords);
  // That version has no computed styles, so it is not marked as rendered.
  if (noscript)
    return { html: `<!doctype html><html>${head}<body>${noscript}`, isScriptless: true };
  const lang = attributeHtml("lang", document.documentElement?.lang ?? "");
  return {
    html: `<!doctype html><html data-cfx-rendered${lang}>${head}${serializer.html()}</body></html>`,
  };
}

/**
 * Half a surrogate pair could not be encoded as UTF-8.
 * @param {string} text
 */
const withoutLoneSurrogates = (text) =>
  text.isWellFormed?.() ? text : text.replace(/\p{Cs}/gu, "");

/**
 * @param {object} options
 * @param {boolean} [options.plain] Gives the DOM as it stands, for a parser.
 * @param {boolean} [options.asFrame] Gives only the body's content, to go inside another capture.
 * @param {boolean} [options.forRecords] Adds declared data and font sizes.
 * @param {number} options.maxChars
 * @param {number} options.firstRef The number for the next ref, or 0 to give out none.
 * @param {string} options.frameToken Goes into the comments that stand for unread frames.
 * @param {boolean} options.keepFrames Whether the browser can look into those frames afterwards.
 */
export function main({ plain, asFrame, forRecords, maxChars, firstRef, frameToken, keepFrames }) {
  const serializer = new Serializer(firstRef, frameToken, forRecords);
  if (serializer.isOpenPage) followRedraws();
  let page;
  if (plain) {
    page = { html: document.documentElement.outerHTML };
  } else if (asFrame) {
    const body = pageBody(document);
    if (body) serializer.writeFrameBody(body, {});
    page = { html: serializer.html() };
  } else {
    page = wholePage(serializer);
  }
  // Again, to note the rows of the refs that are new.
  if (serializer.refs.next > firstRef) followRedraws();
  if (keepFrames) rememberFrames(serializer.closedFrames);
  const hosts = serializer.possibleHosts;
  const likely = hosts.filter(surelyHidesRoot);
  if (keepFrames) rememberHosts([...new Set([...likely, ...hosts])].slice(0, MAX_HOSTS));
  return {
    html: page.html.length > maxChars ? null : withoutLoneSurrogates(page.html),
    document: performance.timeOrigin,
    address: location.href,
    frames: serializer.closedFrames.map((frame) => frame.src),
    hosts: keepFrames ? hosts.length : likely.length,
    isScriptless: page.isScriptless ?? false,
    nextRef: serializer.refs.next,
    // A browser that can look into frames also knows the requests itself.
    requested: keepFrames ? [] : requestedUrls(),
  };
}
