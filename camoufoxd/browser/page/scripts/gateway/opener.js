// Gets our hooks into a gateway's page before its own scripts, which the gateway has no route for.
//
// A blank page keeps the origin of the page before it. So it can open a popup, and reach into each
// document of that origin that the popup shows, in the moment before the document is parsed.

import { callInPage, evalInPage } from "../acting/page_world.js";
import { select } from "../dom.js";
import { hookedLoading } from "../settling/effects.js";
import { pendingTimers } from "../settling/timers.js";

/**
 * Turns a page that has been read into such a blank page, if its site is likely to gain by hooks.
 * "forbidden" means that the page's policy keeps them out.
 * @returns {Promise<"left" | "no gain" | "forbidden">}
 */
export async function leavePage() {
  const scripts = /** @type {HTMLScriptElement[]} */ (select(document, "script"));
  // load_hooks.js could not read these, and bot checks are mostly among them.
  const hasForeign = scripts.some(({ src }) => src && !src.startsWith(`${location.origin}/`));
  if (!scripts.length || hasForeign) return "no gain";
  if (!matchMedia("(scripting: enabled)").matches) return "forbidden";
  // Chromium lifts the policy until the task of the gateway's call ends.
  await new Promise((resolve) => setTimeout(resolve));
  try {
    evalInPage("0");
  } catch {
    return "forbidden";
  }
  location.replace("about:blank");
  return "left";
}

/**
 * Runs in the page's world, so it uses nothing from outside its body.
 * @param {{ hooks: string, title: string }} options
 */
function openAndFollow({ hooks, title }) {
  const popup = /** @type {(Window & typeof globalThis) | null} */ (window.open());
  if (!popup) return false;
  popup.opener = null;
  popup.sessionStorage.clear();
  popup.document.title = title;

  let wasBlank = true;
  // The next document replaces the old one in the task of `pagehide`, and is parsed in a later one.
  const onPageHide = () => window.postMessage(null);
  const follow = () => popup.addEventListener("pagehide", onPageHide);
  // This replaces the handler that kept the last popup in memory.
  window.onmessage = () => {
    try {
      follow();
      // `document.open()` drops a window's listeners, so arrive.js asks for this one again.
      popup.performance.addEventListener("cfx-follow", follow);
      // A call on a popup that has closed itself would destroy the session.
      popup.close = () => {};
      const isRedirected = !wasBlank;
      wasBlank = popup.location.href === "about:blank";
      // With no element, no script can have run.
      if (!wasBlank && !popup.document.documentElement) popup.eval(hooks);
      if (isRedirected) popup.performance.dispatchEvent(new Event("cfx-redirected"));
    } catch {
      // It is of another origin, or its policy forbids this. It is waited for without hooks.
    }
  };
  follow();
  return true;
}

/**
 * Opens a blank popup with that title. Null while the last page has not been left yet.
 * @param {{ hooks: string, title: string, origin: string }} options
 */
export function openPopup(options) {
  if (location.href !== "about:blank") return null;
  return window.origin === options.origin && callInPage(openAndFollow, options);
}

/**
 * Blanks a popup for the next read, which costs less than a new one. False if its page may have
 * left something behind: the gateway would give a late download to the next read.
 */
export function leavePopup() {
  const loading = hookedLoading();
  if (!loading?.isComplete || loading.mayHaveDownload || loading.requests) return false;
  if (pendingTimers().pending) return false;
  location.replace("about:blank");
  return true;
}

/** Null while the last page has not been left yet. */
export function wipePopup() {
  if (location.href !== "about:blank") return null;
  sessionStorage.clear();
  window.name = "";
  return true;
}
