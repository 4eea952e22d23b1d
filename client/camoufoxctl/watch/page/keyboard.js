// Turns what goes into an unseen field into the page's keys. A phone's keyboard names no keys, so
// text is found by comparing the field with what it held.

/** @import { Input } from "./takeover.js" */
import { modifiersOf } from "./pointer.js";

const NAMED = /^(Backspace|Tab|Enter|Escape|Page(Up|Down)|End|Home|Arrow\w+|Delete)$/;
// Select all, undo and redo. Other shortcuts stay with the person's own browser.
const SHORTCUTS = /^[azy]$/i;
// Something for a phone's Backspace to delete, or it would cause no event.
const FILLER = "\u200b";
// The `keyCode` of a key that an input method has taken, such as the Enter that ends a word.
const IME_KEY_CODE = 229;
const SECOND_ESCAPE_MS = 800;

/**
 * The key's name if it is one to pass on, and not one that types text.
 * @param {KeyboardEvent} event
 */
function commandKey(event) {
  if (event.isComposing || event.keyCode === IME_KEY_CODE) return null;
  if (NAMED.test(event.key)) return event.key;
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return null;
  // On a Russian or Greek keyboard, shortcuts go by the key's place.
  const letter = /^[ -~]$/.test(event.key) ? event.key : event.code.replace("Key", "");
  return SHORTCUTS.test(letter) ? letter.toLowerCase() : null;
}

/**
 * @param {HTMLInputElement} field
 * @param {(input: Input) => void} send
 * @param {() => void} leave Called when Escape is pressed twice.
 */
export function forwardKeyboard(field, send, leave) {
  let escapedAt = Number.NEGATIVE_INFINITY;
  const reset = () => {
    field.value = FILLER;
    field.setSelectionRange(FILLER.length, FILLER.length);
    field.classList.remove("is-composing");
  };
  const sendText = () => {
    const text = field.value.replace(FILLER, "");
    if (text) send({ type: "text", text });
    reset();
  };

  field.onfocus = reset;
  // An unfinished word stays here, in sight. A page's field could refuse or cut its drafts, and
  // taking those back would then delete other text.
  field.addEventListener("compositionstart", () => field.classList.add("is-composing"));
  field.addEventListener("compositionend", sendText);
  field.oninput = (event) => {
    if (/** @type {InputEvent} */ (event).isComposing) return;
    if (!field.value) send({ type: "key", key: "Backspace" });
    sendText();
  };
  field.onkeydown = (event) => {
    const key = commandKey(event);
    if (!key) return;
    event.preventDefault();
    if (key === "Escape") {
      if (event.timeStamp - escapedAt < SECOND_ESCAPE_MS) return leave();
      escapedAt = event.timeStamp;
    }
    send({ type: "key", key: [...modifiersOf(event), key].join("+") });
  };
  field.onpaste = (event) => {
    event.preventDefault();
    const text = event.clipboardData?.getData("text/plain");
    if (text) send({ type: "paste", text });
  };
}
