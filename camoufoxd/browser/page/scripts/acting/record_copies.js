// Records what the page copies, for clipboard.py. Returns what is new since the last call.

import { isA } from "../dom.js";
import { persistent } from "../state.js";
import { focusedElement, isConcealed, sameOriginWindows } from "./aimed.js";

/** @typedef {Record<string, string>} Contents By media type. */

/**
 * What the browser copies if the page leaves it to the browser.
 * @param {Document} page
 * @returns {Contents}
 */
function selectedContents(page) {
  const field = /** @type {HTMLInputElement | null} */ (focusedElement(page));
  const selection = page.getSelection();
  if (field && isA(field, "input,textarea")) {
    if (isConcealed(field)) return {};
    // A field for a number or an email address does not tell its selection.
    const { selectionStart: start, selectionEnd: end, value } = field;
    const text = start === null ? String(selection) || value : value.slice(start, end ?? 0);
    if (text) return { "text/plain": text };
  }
  if (!selection || !String(selection)) return {};
  // In a document of its own, the copy loads no images and runs no handlers.
  const holder = page.implementation.createHTMLDocument().body;
  holder.append(selection.getRangeAt(0).cloneContents());
  return { "text/plain": String(selection), "text/html": holder.innerHTML };
}

/**
 * @param {ClipboardEvent} event
 * @param {Document} page
 * @returns {Contents}
 */
function contentsOf({ clipboardData: data, defaultPrevented }, page) {
  if (!data || !defaultPrevented) return selectedContents(page);
  return Object.fromEntries([...data.types].map((type) => [type, data.getData(type)]));
}

/**
 * @param {Window} view
 * @param {(contents: Contents) => void} record
 */
function listen(view, record) {
  /** @param {ClipboardEvent} event */
  const onStart = (event) => {
    // A made-up event copies nothing.
    if (!event.isTrusted) return;
    // The page's handlers decide what is copied, and any of them may stop the event. A listener
    // that is added now runs after them, on each element that the event reaches.
    /** @param {Event} reached */
    const afterHandlers = (reached) => {
      if (reached === event) record(contentsOf(event, view.document));
    };
    afterHandlers(event);
    for (const node of event.composedPath()) {
      node.addEventListener(event.type, afterHandlers, { once: true });
    }
  };
  view.addEventListener("copy", onStart, true);
  view.addEventListener("cut", onStart, true);
}

/** @param {{ event: string }} request The name of the event that wrap_clipboard.js sends. */
export function main({ event }) {
  const state = persistent("copies", () => ({
    watched: new WeakSet(),
    copied: /** @type {Contents | null} */ (null),
  }));
  /** @param {Contents} contents */
  const record = (contents) => {
    const entries = Object.entries(contents).filter(([, value]) => value);
    if (!entries.length) return;
    state.copied = Object.fromEntries(
      entries.map(([type, value]) => [type, String(value).toWellFormed()]),
    );
  };
  const unwatched = sameOriginWindows().filter((view) => !state.watched.has(view.document));
  for (const view of unwatched) {
    state.watched.add(view.document);
    listen(view, record);
    view.addEventListener(event, (sent) => {
      record(JSON.parse(/** @type {CustomEvent} */ (sent).detail));
    });
  }
  const { copied } = state;
  state.copied = null;
  return { copied, hasJustStarted: unwatched.length > 0 };
}
