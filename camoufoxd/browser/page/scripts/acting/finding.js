// @ts-nocheck
// The elements that a target names.

import {
  attribute,
  isA,
  isFrame,
  isShown,
  NOT_TEXT,
  parentOf,
  queryAll,
  squeeze,
  styleOf,
} from "../dom.js";
import { assignRef, closestWithRef, elementWithRef, refOf } from "../refs.js";

const CLICKABLE =
  "a[href],button,input,select,textarea,summary,label,option,[onclick],[role=button],[role=link],[role=tab],[role=option]";
export const MODALS =
  "dialog:modal,[aria-modal=true],[role=dialog],[role=alertdialog],[role=menu],[role=listbox]";

export function contains(outer, node) {
  while (node && node !== outer) node = parentOf(node);
  return Boolean(node);
}

export function isVisible(element) {
  if (element.localName === "option")
    return Boolean(element.closest("select")) && isVisible(element.closest("select"));
  const frame = element.ownerDocument.defaultView.frameElement;
  return isShown(element) && element.getClientRects().length > 0 && (!frame || isVisible(frame));
}

// Nobody can tell from our text which apostrophe, quote or dash a page has.
export const fold = (text) =>
  squeeze(
    text
      .normalize("NFKC")
      .replace(/[‘’ʼ`´′]/g, "'")
      .replace(/[“”„]/g, '"')
      .replace(/[‐-―−]/g, "-")
      .replace(/[\u00ad\u200b]/g, ""),
  ).toLowerCase();

function labelsOf(element) {
  const isButton = element.localName === "input" && /button|submit|reset/.test(element.type);
  const labels = ["aria-label", "placeholder", "alt", "title"].map((name) =>
    attribute(element, name),
  );
  return [isButton && element.value, ...labels].filter(Boolean).map(fold);
}

function isCovered(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  const hit = element.getRootNode().elementFromPoint(left + width / 2, top + height / 2);
  return Boolean(hit) && !contains(element, hit) && !contains(hit, element);
}

// Exact matches beat partial ones, inner elements their parents, and controls plain text.
function bestMatches(seen, needle) {
  for (const test of [(name) => name === needle, (name) => name.includes(needle)]) {
    const found = seen.filter(([, names]) => names.some(test)).map(([element]) => element);
    const outer = new Set();
    for (const element of found) {
      for (let up = parentOf(element); up && !outer.has(up); up = parentOf(up)) outer.add(up);
    }
    const inner = found.filter((element) => !outer.has(element));
    const controls = inner.map((element) => element.closest(CLICKABLE)).filter(Boolean);
    // A field and its label are one thing.
    const distinct = [...new Set(controls)].filter((each) => !controls.includes(each.control));
    if (inner.length) return distinct.length ? distinct : inner;
  }
  return [];
}

function byText(wanted, action) {
  const needle = fold(wanted);
  const mentions = (element) =>
    [fold(element.textContent), ...labelsOf(element)].some((name) => name.includes(needle));
  const near = queryAll("body *, :host *").filter(
    (element) => !NOT_TEXT.has(element.localName) && mentions(element),
  );
  const shown = (element) =>
    fold(
      element.localName === "option" ? element.label : (element.innerText ?? element.textContent),
    );
  const seen = near
    .filter(isVisible)
    .map((element) => [element, [shown(element), ...labelsOf(element)]]);
  const floats = (box) =>
    isA(box, ":modal,[aria-modal=true]") ||
    /fixed|absolute/.test(styleOf(box).position + styleOf(parentOf(box)).position);
  const onTop = queryAll(MODALS).filter((box) => isVisible(box) && floats(box) && !isCovered(box));
  const within = bestMatches(
    seen.filter(([element]) => onTop.some((box) => contains(box, element))),
    needle,
  );
  let found = within.length ? within : bestMatches(seen, needle);
  const wantsField = /type|select|upload/.test(action);
  const takesClicks = (e) => closestWithRef(e, ":not(h1,h2,h3,h4,h5,h6)") || e.control;
  // A library that draws its own select keeps the real one out of sight.
  const isMeant = (e) => !e.closest("select[aria-hidden=true]");
  for (const isBetter of [
    isMeant,
    (e) => !isCovered(e),
    takesClicks,
    (e) => wantsField && isA(e.control ?? e, "input,select,textarea"),
  ]) {
    if (found.length > 1 && found.some(isBetter)) found = found.filter(isBetter);
  }
  return found;
}

export function candidates({ kind, value }, action) {
  if (kind === "text") return byText(value, action);
  if (kind === "again")
    return [document[Symbol.for("cfxAimed")]?.[value]].filter((e) => e?.isConnected);
  if (kind === "focus")
    return queryAll(":focus").filter((e) => !isFrame(e) && !e.shadowRoot?.activeElement);
  if (kind === "ref") return [elementWithRef(value)].filter(Boolean);
  return queryAll(value);
}

// For an element that no capture has listed. Its surroundings tell it from its like.
export function describe(element, counter) {
  if (counter) assignRef(element, counter);
  const textOf = (each) => squeeze(each.innerText ?? each.textContent);
  const own = isA(element, "select,textarea") ? "" : textOf(element);
  let around = parentOf(element);
  while (around && parentOf(around) && textOf(around).length <= own.length + 1)
    around = parentOf(around);
  const label = ["aria-label", "placeholder", "alt", "title"]
    .map((name) => attribute(element, name))
    .find(Boolean);
  const name = own || (element.labels?.[0] && textOf(element.labels[0])) || label || "";
  const near = around && textOf(around).length < 400 ? textOf(around) : "";
  const clip = (text) =>
    [...text].slice(0, 60).join("").toWellFormed() + (text.length > 60 ? "…" : "");
  const role = { a: "link", input: "textbox", select: "combobox", textarea: "textbox" }[
    element.localName
  ];
  const known = /^(button|option|label|canvas|img)$/.test(element.localName)
    ? element.localName
    : "element";
  return {
    ref: refOf(element),
    role: role ?? known,
    name: clip(name),
    near: clip(near),
  };
}
