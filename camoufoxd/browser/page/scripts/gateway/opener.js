// Gets our hooks into a gateway's page before its own scripts, which the gateway has no route for.
//
// A blank page keeps the origin of the page before it, and so does a blank popup that it opens.
// That popup can reach into each document of the origin that its opener shows, in the moment before
// the document is parsed. No page loads in the popup itself: any script may close a popup, and a
// call on a closed tab destroys the gateway's session.

import { evalInPage } from "../acting/page_world.js";
import { select } from "../dom.js";
import { hookedLoading } from "../settling/effects.js";

/** The blank page would keep the sandbox, which stops the next read's download. */
function isSandboxed() {
  try {
    // Gecko gives no reason below, but refuses this in a sandbox.
    screen.orientation.unlock();
  } catch (error) {
    if (String(error).startsWith("SecurityError")) return true;
  }
  try {
    // This always fails, and only the message tells why.
    document.domain = "";
  } catch (error) {
    return /sandbox/.test(String(error));
  }
  return false;
}

/**
 * Turns a page that has been read into such a blank page, if its site is likely to gain by hooks.
 * "forbidden" means that the page's policy keeps them out.
 * @returns {Promise<"left" | "no gain" | "forbidden">}
 */
export async function leavePage() {
  const scripts = /** @type {HTMLScriptElement[]} */ (select(document, "script"));
  // load_hooks.js could not read these, and bot checks are mostly among them.
  const hasForeign = scripts.some(({ src }) => src && !src.startsWith(`${location.origin}/`));
  const hasModule = scripts.some(({ type }) => type === "module");
  if (!scripts.length || hasForeign || hasModule) return "no gain";
  if (!matchMedia("(scripting: enabled)").matches || isSandboxed()) return "forbidden";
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
 * Runs in the popup, so it uses nothing from outside its body.
 * @param {string} hooks
 */
function followOpener(hooks) {
  const tab = window.opener;
  let wasBlank = true;
  // The next document replaces the old one in the task of `pagehide`, and is parsed in a later one.
  const onPageHide = () => window.postMessage(null);
  const follow = () => tab.addEventListener("pagehide", onPageHide);
  window.onmessage = () => {
    try {
      follow();
      // `document.open()` drops a window's listeners, so arrive.js asks for this one again.
      tab.performance.addEventListener("cfx-follow", follow);
      const isRedirected = !wasBlank;
      wasBlank = tab.location.href === "about:blank";
      // With no element, no script can have run.
      if (!wasBlank && !tab.document.documentElement) tab.eval(hooks);
      if (isRedirected) tab.performance.dispatchEvent(new Event("cfx-redirected"));
    } catch {
      // It is of another origin, or its policy forbids this. It is waited for without hooks.
    }
  };
  follow();
  return true;
}

/**
 * Null while the last page has not been left yet.
 * @param {{ hooks: string, origin: string }} options
 */
export function openPopup({ hooks, origin }) {
  if (location.href !== "about:blank") return null;
  if (window.origin !== origin) return false;
  const code = `(${followOpener})(${JSON.stringify(hooks)})`;
  // In a window of its own, it does not put this tab in the background, where timers are slowed.
  return Boolean(evalInPage(`open("", "", "popup")?.eval(${JSON.stringify(code)})`));
}

/** Blanks the tab for the next read. False if its page may have left a download or a popup. */
export function leaveHookedPage() {
  const loading = hookedLoading();
  if (!loading?.isComplete || loading.mayHaveDownload || loading.requests) return false;
  location.replace("about:blank");
  return true;
}

/** Removes what a tab keeps from page to page. Null while the last has not been left yet. */
export function wipeTab() {
  if (location.href !== "about:blank") return null;
  sessionStorage.clear();
  window.name = "";
  return !document.hidden;
}
