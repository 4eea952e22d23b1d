// The page's side of field.py. Every command answers with the state of the field.

import { attribute, boxOf, isA, styleOf } from "../dom.js";
import { persistent } from "../state.js";
import { aimed, focusedElement, isConcealed, windowOf } from "./aimed.js";
import { EDITORS } from "./controls.js";
import { isTextControl, keyTarget } from "./fields.js";
import { guardKeys, liftGuard } from "./guard.js";
import { fireClipboardEvent, insertText, typeText } from "./inserting.js";
import { follow } from "./redrawn.js";
import { literalPaste, textOf, withHtml } from "./rich_text.js";
import { selectedRange, selectRange } from "./selecting.js";

/**
 * @typedef {object} Typing
 * @property {HTMLElement} original
 * @property {() => HTMLElement | null} current
 * @property {WeakSet<Element>} neighbours The field's siblings before the typing.
 * @property {boolean} hasBlockedKey
 */

const state = () => persistent("typing", () => /** @type {Typing} */ ({}));

/** Starts to follow the aimed field. */
function startFollowing() {
  const original = aimed().target.element;
  const neighbours = new WeakSet([...(original.parentElement?.children ?? [])]);
  const current = follow(original);
  Object.assign(state(), { original, current, neighbours, hasBlockedKey: false });
}

/**
 * The field, and the blocks that a block editor has split off from it.
 * @param {HTMLElement} field
 */
function blocksOf(field) {
  const caret = field.ownerDocument.getSelection()?.focusNode ?? null;
  /** @type {Element[]} */
  const blocks = [field];
  for (let next = field.nextElementSibling; next; next = next.nextElementSibling) {
    if (state().neighbours.has(next)) break;
    blocks.push(next);
  }
  const last = blocks.findIndex((block) => block.contains(caret));
  return last < 0 ? [field] : blocks.slice(0, last + 1);
}

/**
 * The focused element, if its keys go to the field.
 * @param {HTMLElement} field
 */
function focusWithin(field) {
  const focused = focusedElement();
  if (!focused) return null;
  if (!field.isContentEditable) return focused === keyTarget(field) ? focused : null;
  return focused.isContentEditable && focused.contains(field) ? focused : null;
}

/** @param {HTMLElement} field */
function focusOnce(field) {
  let target = keyTarget(field);
  // A part of a rich editor cannot take the focus itself.
  while (target.parentElement?.isContentEditable && !isA(target, "input,textarea,[tabindex]")) {
    target = target.parentElement;
  }
  target.focus();
}

/**
 * A page may redraw a field as it gets the focus. Returns the field as it is then.
 * @param {HTMLElement} field
 */
function focus(field) {
  focusOnce(field);
  const drawn = state().current();
  if (drawn && drawn !== field) focusOnce(drawn);
  return drawn;
}

/** @param {HTMLElement} field */
function selectAll(field) {
  const drawn = focus(field);
  if (!drawn || !focusWithin(drawn)) return;
  aimed().target.element = drawn;
  if (isTextControl(drawn)) drawn.select();
  else if (drawn.isContentEditable) drawn.ownerDocument.getSelection()?.selectAllChildren(drawn);
}

/** @param {HTMLElement} field */
function read(field) {
  if (isTextControl(field)) return field.value;
  if (field.isContentEditable) return textOf(blocksOf(field));
  return attribute(field, "aria-valuenow") ?? "";
}

/** @param {HTMLElement} field */
function isInvisible(field) {
  const { width, height, right } = boxOf(field);
  return styleOf(field).opacity === "0" || width < 3 || height < 3 || right < 0;
}

/**
 * What a code editor would copy. The real clipboard is not involved.
 * @param {HTMLElement} editor
 */
function readSelection(editor) {
  const input = keyTarget(editor);
  const copied = fireClipboardEvent(input, "copy", {}).data.getData("text/plain");
  // With nothing selected, editors copy the caret's line with its line break.
  return (copied || read(input)).replace(/^[\r\n]+$/, "");
}

/**
 * @param {HTMLElement} focused
 * @param {Record<string, string>} contents
 */
function paste(focused, contents) {
  // An event that a script made has no default action.
  if (fireClipboardEvent(focused, "paste", contents).isHandled) return;
  insertText(focused, contents["text/plain"]);
}

/** @type {Record<string, (field: HTMLElement, text: string, range: number[]) => string | void>} */
const COMMANDS = {
  start: selectAll,
  select: selectAll,
  read() {},
  readSelection,

  /** Like `start`, but leaves the caret where it is. If it is elsewhere, it goes to the end. */
  startAtCaret(field) {
    const hasCaret = focusWithin(field) && (!field.isContentEditable || selectedRange(field));
    if (hasCaret) return;
    const drawn = focus(field);
    if (!drawn || isA(drawn, EDITORS)) return;
    selectRange(drawn, read(drawn).length, read(drawn).length);
  },

  selectRange(field, _text, [start, end]) {
    if (focusWithin(field)) selectRange(field, start, end);
  },

  replaceSelection(field, text) {
    const focused = focusWithin(field);
    if (!focused) return;
    if (isTextControl(field)) insertText(focused, text);
    else if (text.includes("\n")) paste(focused, literalPaste(text, focused));
    else typeText(focused, text);
  },

  insert(field, text) {
    selectAll(field);
    const focused = focusWithin(field);
    if (!focused) return;
    insertText(focused, text);
    // For handlers that look at the field after each key.
    const { KeyboardEvent } = windowOf(focused);
    for (const type of ["keydown", "keyup"]) {
      const options = { key: "Unidentified", bubbles: true, composed: true };
      focused.dispatchEvent(new KeyboardEvent(type, options));
    }
  },

  paste(field, text) {
    const focused = focusWithin(field);
    if (!focused) return;
    paste(focused, isA(field, EDITORS) ? { "text/plain": text } : literalPaste(text, focused));
  },

  pasteHtml(field, text) {
    const focused = focusWithin(field);
    if (focused) paste(focused, withHtml(text));
  },

  finish(field) {
    if (field === state().original) return;
    aimed().byToken.set(aimed().token, field);
    // The redraw dropped the focus, and the next step may be to press Enter.
    if (isTextControl(field) && focusedElement() === field.ownerDocument.body) {
      field.focus();
      if (field.selectionEnd !== null) field.selectionStart = field.value.length;
    }
  },
};

/** @param {{ command: string, text: string, range: number[], wantsSelection?: boolean }} request */
export function main({ command, text, range, wantsSelection }) {
  const hasBlockedKey = liftGuard();
  if (command.startsWith("start") && aimed().target) startFollowing();
  else state().hasBlockedKey ||= hasBlockedKey;
  // After a navigation, this document knows of no field.
  const before = state().current?.();
  if (!before) return {};
  const answer = COMMANDS[command](before, text, range);
  const field = state().current();
  if (!field) return {};
  const focused = focusWithin(field);
  if (focused && command !== "finish") guardKeys(focused);
  return {
    text: (answer ?? read(field)).toWellFormed(),
    selection: wantsSelection ? selectedRange(field) : null,
    hasFocus: focused !== null,
    wasInterrupted: field !== state().original || state().hasBlockedKey,
    wasSplit: blocksOf(field).length > 1,
    isInvisible: isTextControl(field) && isInvisible(field),
    isPassword: isA(field, "[type=password]"),
    isConcealed: isConcealed(field),
    maxLength: isTextControl(field) && field.maxLength >= 0 ? field.maxLength : null,
    isMac: /Mac/.test(navigator.platform),
  };
}
