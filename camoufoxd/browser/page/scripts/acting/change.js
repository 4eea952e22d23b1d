// Changes to the aimed element that need no keys and no mouse. Each returns a problem, or nothing.

import { isA, isTag } from "../dom.js";
import { aimed } from "./aimed.js";
import { announceChange, keyTarget, setNativeValue } from "./fields.js";
import { fold } from "./matching.js";

/** @type {Record<string, string>} */
const BAD_VALUES = { range: "bad_number", color: "bad_colour" };

/**
 * @param {HTMLSelectElement} list
 * @param {(HTMLOptionElement | undefined)[]} chosen
 */
function chooseExactly(list, chosen) {
  for (const option of list.options) option.selected = chosen.includes(option);
  announceChange(list);
}

/** @type {Record<string, (element: any, request: any) => string | void>} */
const COMMANDS = {
  /** @param {HTMLElement} element */
  focus(element) {
    keyTarget(element).focus();
  },

  /**
   * @param {HTMLElement} list
   * @param {{ values: string[] }} request
   */
  select(list, { values }) {
    if (!isTag(list, "select")) return "not_a_select";
    if (values.length !== 1 && !list.multiple) return "one_option";
    const options = [...list.options];
    const chosen = values.map(
      (text) =>
        options.find((each) => fold(each.label) === fold(text)) ??
        options.find((each) => each.value === text),
    );
    if (chosen.includes(undefined)) return "no_option";
    if (chosen.some((option) => option && isA(option, ":disabled"))) return "disabled";
    chooseExactly(list, chosen);
  },

  /**
   * @param {HTMLOptionElement} option
   * @param {{ twice: boolean }} request
   */
  clickOption(option, { twice }) {
    const list = option.closest("select");
    if (!list) return "missing";
    list.focus();
    chooseExactly(list, [option]);
    option.dispatchEvent(new MouseEvent("click", { bubbles: true }));
    if (twice) option.dispatchEvent(new MouseEvent("dblclick", { bubbles: true }));
  },

  /**
   * @param {HTMLInputElement} input
   * @param {{ text: string }} request
   */
  setValue(input, { text }) {
    const before = input.value;
    const wanted = input.type === "datetime-local" ? text.trim().replace(" ", "T") : text.trim();
    input.focus();
    setNativeValue(input, wanted);
    const isAccepted =
      input.type === "range"
        ? wanted !== "" && Number(input.value) === Number(wanted)
        : input.value.toLowerCase() === wanted.toLowerCase();
    if (!isAccepted) {
      setNativeValue(input, before);
      return BAD_VALUES[input.type] ?? "bad_date";
    }
    announceChange(input);
  },
};

/** @param {{ command: string }} request */
export function main(request) {
  const element = aimed().target?.element;
  if (!element?.isConnected) return "stale";
  return COMMANDS[request.command](element, request);
}
