// Turns what goes into an unseen field into the page's keys. A phone's keyboard names no keys, and
// an input method rewrites its word, so text is found by comparing the field with what it held.

/** @import { Input } from "./takeover.js" */
import { modifiersOf } from "./pointer.js";

const NAMED = /^(Backspace|Tab|Enter|Escape|Page(Up|Down)|End|Home|Arrow\w+|Delete)$/;
// Select all, undo and redo. Other shortcuts stay with the person's own browser.
const SHORTCUTS = /^[azy]$/i;
// Something for a phone's Backspace to delete, or it would cause no event.
const FILLER = " ".repeat(8);
const SECOND_ESCAPE_MS = 800;

/**
 * @param {HTMLInputElement} field
 * @param {(input: Input) => void} send
 * @param {() => void} leave Called when Escape is pressed twice.
 */
export function forwardKeyboard(field, send, leave) {
  let before = FILLER;
  let escapedAt = Number.NEGATIVE_INFINITY;
  const reset = () => {
    field.value = before = FILLER;
    field.setSelectionRange(FILLER.length, FILLER.length);
  };

  field.onfocus = field.onblur = reset;
  field.addEventListener("compositionend", reset);
  field.onkeydown = (event) => {
    const modifiers = modifiersOf(event);
    const isShortcut = modifiers.includes("Control") && !event.altKey && SHORTCUTS.test(event.key);
    if (event.isComposing || !(isShortcut || NAMED.test(event.key))) return;
    event.preventDefault();
    if (event.key === "Escape") {
      if (event.timeStamp - escapedAt < SECOND_ESCAPE_MS) return leave();
      escapedAt = event.timeStamp;
    }
    send({ type: "key", key: [...modifiers, event.key].join("+") });
  };
  field.oninput = (event) => {
    const old = [...before];
    const now = [...field.value];
    let same = 0;
    while (same < old.length && old[same] === now[same]) same++;
    for (const _ of old.slice(same)) send({ type: "key", key: "Backspace" });
    if (same < now.length) send({ type: "text", text: now.slice(same).join("") });
    before = field.value;
    if (!(/** @type {InputEvent} */ (event).isComposing)) reset();
  };
  field.onpaste = (event) => {
    event.preventDefault();
    const text = event.clipboardData?.getData("text/plain");
    if (text) send({ type: "paste", text });
  };
}
