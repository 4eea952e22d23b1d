// Keeps track of the fields whose text a person has changed, so that no agent is shown it.

import { focusedElement, windowOf } from "../acting/aimed.js";
import { isTextControl } from "../acting/fields.js";
import { conceal } from "../acting/secret.js";
import { attribute, isFrame, isTag, queryAll } from "../dom.js";
import { persistent, rememberFrames } from "../state.js";

/**
 * What each field held before the person typed.
 * @returns {Map<HTMLElement, string>}
 */
const originals = () => persistent("valuesBeforePerson", () => new Map());

const WITHOUT_TEXT = /^(button|checkbox|color|file|hidden|image|radio|range|reset|submit)$/;

/** @param {HTMLElement} field */
const textOf = (field) => (isTextControl(field) ? field.value : field.innerText);

/** Before the person types. If the keys go to a frame of another origin, that is remembered. */
export function watch() {
  for (const field of queryAll("input,textarea,[contenteditable]")) {
    if (originals().has(field)) continue;
    if (field.isContentEditable && !isTextControl(field)) {
      originals().set(field, textOf(field));
    } else if (isTextControl(field) && !WITHOUT_TEXT.test(field.type)) {
      originals().set(field, textOf(field));
      // Otherwise an agent that goes back would find the field filled in again.
      windowOf(field).addEventListener("pagehide", () => {
        field.value = originals().get(field) ?? field.value;
      });
    }
  }
  const focused = focusedElement();
  const isInFrame = focused !== null && isFrame(focused);
  if (isInFrame) rememberFrames([focused]);
  return { document: performance.timeOrigin, isInFrame };
}

function changedFields() {
  return [...originals()]
    .filter(([field, original]) => textOf(field) && textOf(field) !== original)
    .map(([field]) => field);
}

/**
 * A form spells an address in its page's encoding, as a link does.
 * @param {string} text
 * @param {Document} page
 */
function inEncodingOf(text, page) {
  if (page.characterSet === "UTF-8") return text;
  const link = page.createElement("a");
  return text.replace(/\P{ASCII}+/gu, (characters) => {
    link.href = `http://host/?${characters}`;
    return link.search.slice(1);
  });
}

/** @param {HTMLElement} field */
function newLines(field) {
  const old = new Set(originals().get(field)?.split("\n"));
  const name = attribute(field, "name") ?? "";
  return textOf(field)
    .split("\n")
    .filter((line) => !old.has(line))
    .flatMap((line) => [line, inEncodingOf(line, field.ownerDocument)])
    .map((text) => [text.toWellFormed(), name.toWellFormed()]);
}

export const read = () => ({ values: changedFields().flatMap(newLines) });

/** Also makes the fields show dots from now on. */
export function readAndConceal() {
  const answer = read();
  for (const field of changedFields()) {
    if (isTag(field, "input") && field.isConnected) conceal(field);
  }
  originals().clear();
  return answer;
}
