// How far the browser has got with the document, whatever it says.

import { select } from "../dom.js";
import { outlastEvent } from "./events.js";

const QUICK_LOAD_MS = 8;

/** @param {CSSStyleSheet | null} sheet */
function hasLoaded(sheet) {
  if (!sheet) return false;
  try {
    for (const rule of sheet.cssRules) {
      if (rule.type === CSSRule.IMPORT_RULE) {
        if (!hasLoaded(/** @type {CSSImportRule} */ (rule).styleSheet)) return false;
      } else if ("selectorText" in rule) {
        // No import can follow a style rule.
        break;
      }
    }
  } catch {
    // Another origin's rules cannot be listed.
  }
  return true;
}

/** The load event often comes just behind DOMContentLoaded, and a look would only hold it up. */
export async function outlastQuickLoad() {
  if (document.readyState === "interactive") await outlastEvent(window, "load", QUICK_LOAD_MS);
}

export function hasStyleSheets() {
  if (document.readyState === "complete") return true;
  const query = 'link[rel="stylesheet" i][href]:not([disabled])';
  const links = /** @type {HTMLLinkElement[]} */ (select(document, query));
  return links.every((link) => !matchMedia(link.media).matches || hasLoaded(link.sheet));
}

// The seconds until a meta refresh leads to another address, or null.
export function secondsToRedirect() {
  const refresh = document.querySelector('meta[http-equiv="refresh" i]:not(noscript *)');
  const content = refresh?.getAttribute("content") ?? "";
  const [, seconds, url] =
    /^\s*([\d.]+)\s*[;,\s]\s*(?:url\s*=\s*)?["']?([^"']*)/i.exec(content) ?? [];
  if (!url || !URL.canParse(url, document.baseURI)) return null;
  const isReload = new URL(url, document.baseURI).href === location.href;
  return isReload ? null : Number(seconds) || 0;
}

// The code on the browser's own error page, which Firefox shows under the address asked for.
export function browserError() {
  const address = document.documentURI;
  if (address.startsWith("chrome-error:")) {
    return /"errorCode":"([\w ]+)"/.exec(document.documentElement.innerHTML)?.[1] ?? "unknown";
  }
  const failed = /^about:(neterror|certerror|blocked|httpsonlyerror)(?:\?e=(\w+))?/.exec(address);
  if (!failed) return null;
  // Firefox also shows it for an HTTP error with no body.
  const status = Reflect.get(document, "getNetErrorInfo")?.call(document).responseStatus;
  return status >= 400 ? `HTTP ERROR ${status}` : (failed[2] ?? failed[1]);
}

export function pageScripts() {
  const tags = /** @type {HTMLScriptElement[]} */ (select(document, "script"));
  const scripts = tags.filter((script) => !/json|template|math/i.test(script.type));
  // A script may have removed its own tag.
  const resources = /** @type {PerformanceResourceTiming[]} */ (
    performance.getEntriesByType("resource")
  );
  const hasLoadedAny = resources.some((entry) => /script|fetch|xml/.test(entry.initiatorType));
  const canRequest = /\b(fetch|import)\s*\(|\bXMLHttpRequest\b/;
  return {
    exist: hasLoadedAny || scripts.length > 0,
    canRequest: hasLoadedAny || scripts.some(({ src, text }) => src || canRequest.test(text)),
  };
}
