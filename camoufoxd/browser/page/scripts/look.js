// @ts-nocheck
// A quick look at how far the page has got. camoufoxd/browser/page/settling.py judges it.

import {
  attribute,
  isContentFrame,
  isFrame,
  isShown,
  pageBody,
  parentOf,
  queryAll,
  squeeze,
  walk,
} from "./dom.js";
import { gapsOf } from "./gaps.js";
import { skipLayout } from "./layout.js";

const FURNITURE_TAGS = new Set(["header", "footer", "nav", "aside"]);
const FURNITURE_ROLES = new Set(["banner", "contentinfo", "navigation", "complementary"]);
const FURNITURE_NAMES =
  /(^|\s)((site|page|global)[-_])?(header|footer|nav|navbar|menu|sidebar)(\s|$)/i;
// A number field with arrows is called a spinner too.
const PLACEHOLDERS =
  '[class*="skeleton" i],[class*="spinner" i]:not(input,:has(input),input ~ *),[class*="shimmer" i],[role=progressbar]:not([aria-valuenow])';
// The second is Streamlit's, which draws a page piece by piece over a socket.
const BUSY = '[aria-busy="true"],[data-test-script-state=running],[data-test-script-state=initial]';
const APP_ROOTS = "#root:empty,#app:empty,#__next:empty,#__nuxt:empty,app-root:empty";
const WAITING_WORDS = /^(loading|please wait)\b.{0,30}(…|\.\.\.)$|^loading$/i;
const FIELDS = "input:not([type=hidden],[type=search],[type=checkbox]),textarea";
const TIMERS = /setTimeout|setInterval|requestAnimationFrame/;
const ASKS = /\bfetch\s*\(|XMLHttpRequest|\.(ajax|getJSON)\s*\(/;
const LONGEST_MOMENT = 1000;

function isFurniture(element) {
  return (
    FURNITURE_TAGS.has(element.localName) ||
    FURNITURE_ROLES.has(attribute(element, "role")) ||
    FURNITURE_NAMES.test(`${attribute(element, "id")} ${attribute(element, "class")}`)
  );
}

const inFurniture = (element, area) =>
  element !== area && (isFurniture(element) || inFurniture(parentOf(element), area));

// A spinner by any name: something small that turns for ever.
function spins() {
  return document.getAnimations().some(({ effect, playState }) => {
    const turns = effect
      ?.getKeyframes()
      .some((frame) => /rotate|matrix/.test(frame.transform ?? "") || frame.rotate);
    return (
      turns &&
      playState === "running" &&
      effect.getTiming().iterations === Infinity &&
      isShown(effect.target)
    );
  });
}

function hasLoaded(sheet) {
  if (!sheet) return false;
  try {
    for (const rule of sheet.cssRules) {
      if (rule.type === CSSRule.IMPORT_RULE && !hasLoaded(rule.styleSheet)) return false;
      if (rule.selectorText) break;
    }
  } catch {
    // Another origin's rules cannot be listed.
  }
  return true;
}

function isStyled() {
  const links = document.querySelectorAll('link[rel="stylesheet" i][href]:not([disabled])');
  return (
    document.readyState === "complete" ||
    [...links].every((link) => !matchMedia(link.media).matches || hasLoaded(link.sheet))
  );
}

function isLeaving() {
  const refresh = document.querySelector('meta[http-equiv="refresh" i]:not(noscript *)');
  const [, seconds, url] =
    /^\s*([\d.]+)\s*[;,\s]\s*(?:url\s*=\s*)?["']?([^"']*)/i.exec(refresh?.content ?? "") ?? [];
  // A page that only reloads itself is where it is going to be.
  if (
    !url ||
    !URL.canParse(url, document.baseURI) ||
    new URL(url, document.baseURI).href === location.href
  )
    return null;
  return Number(seconds) || 0;
}

// The browser's own error page, which Firefox shows under the address that was asked for.
function browserError() {
  const address = document.documentURI;
  if (address.startsWith("chrome-error:")) {
    const text = document.documentElement.innerHTML;
    return /"errorCode":"([\w ]+)"/.exec(text)?.[1] ?? "unknown";
  }
  const failed = /^about:(neterror|certerror|blocked|httpsonlyerror)(?:\?e=(\w+))?/.exec(address);
  // It stands in for an error with no body, whose status only it still knows.
  const status = failed && document.getNetErrorInfo?.().responseStatus;
  if (status >= 400) return `HTTP ERROR ${status}`;
  return failed && (failed[2] ?? failed[1]);
}

// Amid enough text, where `measure` has stopped looking.
function hasPlaceholder(area) {
  if (!/(loading|please wait)\b.{0,30}(…|\.\.\.)/i.test(area.textContent)) return false;
  let found = false;
  walk(area, true, (node) => {
    if (node.nodeType === 1) return found || /^(pre|code)$/.test(node.localName) ? null : true;
    found ||=
      node.nodeType === 3 &&
      /[.…]\s*$/.test(node.data) &&
      WAITING_WORDS.test(node.data.trim()) &&
      isShown(node.parentElement);
    return null;
  });
  return found;
}

// An inline script may be about to ask for data or to fill a placeholder, and says when.
function actsSoon(navigation, hasGap) {
  const delays = [...document.querySelectorAll("script:not([src])")].flatMap(({ text }) => {
    if (!/setTimeout|IntersectionObserver/.test(text) || !(hasGap || ASKS.test(text))) return [];
    return [0, ...[...text.matchAll(/,\s*(\d{1,4})\s*\)/g)].map((found) => Number(found[1]))];
  });
  const since = performance.now() - (navigation?.domInteractive ?? 0);
  return delays.some((delay) => delay <= LONGEST_MOMENT && since < delay + 120);
}

function measure(area, isMarked, enough) {
  const found = { chars: 0, steady: 0, prose: 0, waiting: false };
  walk(area, { inLink: false }, (node, state) => {
    if (isMarked && found.prose >= enough) return null;
    if (node.nodeType === 1) {
      if (!isMarked && node !== area && isFurniture(node)) return null;
      if (isFrame(node) && !isContentFrame(node)) return null;
      return node.localName === "a" ? { inLink: true } : state;
    }
    if (node.nodeType !== 3) return null;
    const text = node.data.trim();
    const waiting = text.length < 50 && WAITING_WORDS.test(text);
    if (text && (waiting || found.prose < enough) && isShown(node.parentElement)) {
      // Without its digits, a clock holds still.
      const size = squeeze(text.replace(/\d/g, "")).length;
      found.chars += squeeze(text).length;
      found.steady += size;
      found.prose += state.inLink ? 0 : size;
      found.waiting ||= waiting;
    }
    return null;
  });
  return found;
}

// Changes when anything that a person could read changes, digits aside.
function fingerprint() {
  let hash = 0;
  walk(pageBody(document), true, (node) => {
    if (node.nodeType === 3 && node.data.trim() && isShown(node.parentElement)) {
      for (const letter of node.data.replace(/\d/g, ""))
        hash = (hash * 31 + letter.charCodeAt(0)) | 0;
    }
    return true;
  });
  return hash;
}

function matches(selector) {
  try {
    return queryAll(selector).length ? "found" : "absent";
  } catch {
    return "invalid";
  }
}

export function main({ enough, most, selector, thorough, watchText }) {
  const navigation = performance.getEntriesByType("navigation")[0];
  const look = {
    document: performance.timeOrigin,
    address: navigation?.name ?? location.href,
    location: location.href,
    status: navigation?.responseStatus || null,
    contentType: document.contentType,
    error: browserError(),
    bytes: navigation?.decodedBodySize ?? 0,
    // After a late document.write it is "loading" again, and may stay so.
    parsed: document.readyState !== "loading" || navigation?.domInteractive > 0,
    complete: document.readyState === "complete",
  };
  // A file is taken as bytes, and laying it out would only cost time.
  if (!/html/.test(look.contentType)) return { ...look, styled: true };
  look.hasArrived = navigation?.responseEnd > 0;
  // Before anything that would make the browser lay it out.
  const isVast = ["*", "tr"].some(
    (tag, at) => document.getElementsByTagName(tag).length > most[at],
  );
  skipLayout(isVast);
  if (isVast) return { ...look, styled: true, isVast };
  if (selector) look.selector = matches(selector);
  if (!look.parsed) look.size = pageBody(document)?.textContent.length ?? 0;
  look.styled = isStyled();
  // Measuring a half-loaded page would make the browser lay it out twice.
  if (!pageBody(document) || !((look.parsed && look.styled) || thorough)) return look;

  const marked = [...document.querySelectorAll("main,[role=main]")].find(isShown);
  const area = marked ?? pageBody(document);
  const found = measure(area, Boolean(marked), enough);
  const frames = [...area.querySelectorAll("iframe,frame")].filter(isContentFrame).length;
  const anyShown = (query) =>
    area.matches(query) || [...area.querySelectorAll(query)].some(isShown);
  // A script may have removed its own tag.
  const scripts =
    [...document.querySelectorAll("script")].some(
      (script) => !/json|template|math/i.test(script.type),
    ) ||
    performance
      .getEntriesByType("resource")
      .some((entry) => /script|fetch|xml/.test(entry.initiatorType));
  const placeholder = scripts && found.prose >= enough && hasPlaceholder(area);
  return {
    ...look,
    actsSoon: scripts && actsSoon(navigation, placeholder),
    chars: found.chars,
    prose: found.prose,
    frames,
    scripted: scripts || frames > 0 || Boolean(document.querySelector("[onload],[onerror]")),
    // Until its deferred scripts have arrived, none of them runs.
    busy:
      (!look.complete && navigation?.domContentLoadedEventStart === 0) ||
      Boolean(area.closest(BUSY)) ||
      anyShown(BUSY),
    // Beside a main area full of text, a spinner is for something else, such as comments.
    waiting:
      !(marked && found.prose >= enough) &&
      (found.waiting || anyShown(`${PLACEHOLDERS},${APP_ROOTS}`) || (found.chars < 200 && spins())),
    hasFields:
      found.prose < enough &&
      [...area.querySelectorAll(FIELDS)].some(
        (field) => isShown(field) && !inFurniture(field, area),
      ),
    setsTimers:
      found.prose < enough &&
      [...document.querySelectorAll("script:not([src])")].some((script) =>
        TIMERS.test(script.text),
      ),
    gaps: { ...gapsOf(area, scripts), placeholder },
    leavesIn: isLeaving(),
    fingerprint: watchText ? fingerprint() : found.steady,
  };
}
