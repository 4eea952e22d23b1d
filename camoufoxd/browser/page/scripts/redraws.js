// Keeps each ref with its row. A page that redraws replaces a row's elements, and one that recycles
// them shows another row in the same elements. Where the row is in doubt, the ref is given up.

import {
  attribute,
  closestRendered,
  isA,
  isElement,
  isTag,
  isText,
  parentOf,
  queryAll,
  squeeze,
  walk,
} from "./dom.js";
import { attributeNames, labelText } from "./names.js";
import { bindRef, refOf, releaseRef } from "./refs.js";
import { persistent } from "./state.js";
import { isShown } from "./visibility.js";

/**
 * An element as it was last seen, among those of the same role and name.
 * @typedef {object} Sighting
 * @property {HTMLElement} element
 * @property {string} ref "" if it had none.
 * @property {number} depth How many levels above the element its row is.
 * @property {boolean} isListed Whether that is one of a list's rows, and not just text nearby.
 * @property {string[]} texts The row's pieces of text.
 * @property {string} title The first of them that no other row has, or "".
 */

export const ROWS = "li,tr,article,[role=row],[role=listitem],[role=article],[role=option]";
const NATIVE = "a,button,input,select,textarea";
// Enough to tell rows apart, without reading a whole page for each control in it.
const MAX_TEXTS = 100;
// Leads a field's value among a row's texts. Typing changes a value, but not which row it is in.
const VALUE = "\0";
// Such as a row's number, which changes when an earlier row goes.
const SMALL_NUMBER = /^#?\d{1,3}\.?$/;

/** @returns {{ groups: Map<string, Sighting[]>, current: Set<string>, keys: Map<string, string> }} */
const nothingSeen = () => ({ groups: new Map(), current: new Set(), keys: new Map() });
// The sightings by key, the keys that the page had at the last look, and each ref's key.
const seen = () => persistent("sightings", nothingSeen);

/**
 * Stands for the element's role. Of a plain element's classes, the later ones often hold its state.
 * @param {Element} element
 */
function kindOf(element) {
  const role = attribute(element, "role") ?? attribute(element, "type");
  const look = role || isA(element, NATIVE) ? "" : (element.classList[0] ?? "");
  return `${element.localName} ${role} ${look}`;
}

/**
 * What namesakes share. The same control in another view of an application is another control.
 * @param {HTMLElement} element
 */
function keyOf(element) {
  const isField = isA(element, "input,select,textarea") || element.isContentEditable;
  const text = isField ? labelText(element) : squeeze(element.textContent.slice(0, 400));
  const icon = () => (isField ? attribute(element, "name") : element.innerHTML.slice(0, 200));
  const name = attributeNames(element)[0] || text || icon();
  const view = location.pathname + (/^#!?\/[^?]*/.exec(location.hash)?.[0] ?? "");
  return JSON.stringify([view, kindOf(element), name, attribute(element, "href")]);
}

/**
 * The shown elements that are of the same kind as one with a ref, by key.
 * @returns {Map<string, HTMLElement[]>}
 */
function namesakes() {
  const kinds = persistent("kindsWithRefs", () => new Set());
  const elements = queryAll("*");
  for (const element of elements.filter(refOf)) kinds.add(kindOf(element));
  const groups = new Map();
  for (const element of elements) {
    if (!kinds.has(kindOf(element)) || !isShown(element)) continue;
    const key = keyOf(element);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(element);
  }
  return groups;
}

/** @param {HTMLElement} element */
function lineage(element) {
  const chain = [element];
  for (let up = parentOf(element); up; up = parentOf(up)) chain.push(up);
  return chain;
}

/** Reads rows, each at most once. Make a new one when the page may have changed. */
class Rows {
  /** @type {Map<Element, { texts: string[], hasPlainText: boolean }>} */
  #read = new Map();

  /** @param {Element} row */
  #contents(row) {
    const known = this.#read.get(row);
    if (known) return known;
    const found = { texts: /** @type {string[]} */ ([]), hasPlainText: false };
    walk(row, false, (node, inControl) => {
      if (found.texts.length >= MAX_TEXTS) return null;
      if (isText(node) && node.data.trim()) {
        found.texts.push(squeeze(node.data));
        found.hasPlainText ||= !inControl;
      }
      if (!isElement(node)) return null;
      if (isTag(node, "input") && node.type === "text" && node.value)
        found.texts.push(VALUE + node.value);
      if (isA(node, "select,textarea,svg") || node.isContentEditable) return null;
      return inControl || isA(node, "a,button,[role=button]");
    });
    this.#read.set(row, found);
    return found;
  }

  /**
   * @param {HTMLElement} element
   * @param {number} depth
   */
  textsAt(element, depth) {
    const row = lineage(element)[depth];
    return row ? this.#contents(row).texts : [];
  }

  /**
   * With no namesake to bound it, an element's row is its list item, or else the nearest text.
   * @param {HTMLElement[]} chain The element and its ancestors.
   */
  loneDepth(chain) {
    const item = chain.findIndex((each) => isA(each, ROWS));
    if (item >= 0) return item;
    const depth = chain.findIndex((each, at) => at > 0 && this.#contents(each).hasPlainText);
    return Math.max(depth, 0);
  }
}

/**
 * @param {HTMLElement[]} group
 * @param {Sighting[]} earlier
 * @param {Rows} rows
 * @returns {Sighting[]}
 */
function sight(group, earlier, rows) {
  const chains = group.map(lineage);
  const holders = tally(chains.flat());
  const sightings = chains.map((chain) => {
    const [element] = chain;
    const ref = refOf(element);
    // Among namesakes, a row is the largest ancestor that holds only one of them.
    let depth = Math.max(
      chain.findLastIndex((each) => holders.get(each) === 1),
      0,
    );
    let isListed = hasTwin(chain[depth], holders);
    if (group.length === 1) {
      // The last row that is left of a list is still a row.
      const before = earlier.find((each) => each.ref === ref && each.isListed);
      depth = before?.depth ?? rows.loneDepth(chain);
      isListed = Boolean(before);
    }
    isListed ||= Boolean(closestRendered(element, ROWS));
    return { element, ref, depth, isListed, texts: rows.textsAt(element, depth), title: "" };
  });
  const counts = tally(sightings.flatMap(({ texts }) => [...new Set(texts)]));
  for (const sighting of sightings) {
    const own = sighting.texts.filter((text) => counts.get(text) === 1);
    const name = squeeze(sighting.element.textContent.slice(0, 400));
    sighting.title = own.find((text) => text !== name && !SMALL_NUMBER.test(text)) ?? own[0] ?? "";
  }
  return sightings;
}

/**
 * Whether a sibling of the same tag holds a namesake too.
 * @param {HTMLElement} row
 * @param {Map<Element, number>} holders
 */
function hasTwin(row, holders) {
  for (const way of /** @type {const} */ (["previousElementSibling", "nextElementSibling"])) {
    for (let other = row[way]; other; other = other[way]) {
      if (holders.has(other) && other.localName === row.localName) return true;
    }
  }
  return false;
}

/**
 * @template T
 * @param {T[]} items
 */
function tally(items) {
  /** @type {Map<T, number>} */
  const counts = new Map();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

/**
 * Takes the ref from each element that now shows another row.
 * @param {Sighting[]} sightings
 * @param {Rows} rows
 */
function releaseRecycled(sightings, rows) {
  const counts = tally(sightings.flatMap(({ texts }) => [...new Set(texts)]));
  const titles = new Set(sightings.map(({ title }) => title));
  /** @param {string} text */
  const namesARow = (text) => titles.has(text) || (counts.get(text) === 1 && !/\d/.test(text));
  for (const { element, ref, depth, isListed, texts, title } of sightings) {
    if (!ref || !isListed || !element.isConnected || refOf(element) !== ref) continue;
    const now = rows.textsAt(element, depth);
    const lostTitle = title && !title.startsWith(VALUE) && !now.includes(title);
    if (lostTitle || now.some((text) => namesARow(text) && !texts.includes(text)))
      releaseRef(element);
  }
}

/**
 * Gives each ref that has lost its element to the namesake in the same row, if there is just one.
 * @param {Sighting[]} sightings
 * @param {HTMLElement[]} group The namesakes now.
 * @param {Rows} rows
 * @param {boolean} isRecent Whether the sightings are from the last look.
 */
function rebind(sightings, group, rows, isRecent) {
  const lost = sightings.filter(
    ({ element, ref }) => ref && (!element.isConnected || refOf(element) !== ref),
  );
  if (!lost.length) return;
  const before = tally(sightings.map(({ texts }) => texts.join("\n")));
  /** @type {Map<number, string[]>} */
  const byDepth = new Map();
  /** @param {number} depth */
  const rowsNow = (depth) => {
    const texts = byDepth.get(depth) ?? group.map((each) => rows.textsAt(each, depth).join("\n"));
    byDepth.set(depth, texts);
    return texts;
  };
  const changed = sightings.filter(
    ({ depth, texts }, at) => rowsNow(depth)[at] !== texts.join("\n"),
  );
  const isOneEdit = isRecent && group.length === sightings.length && changed.length === 1;
  // Found first and bound afterwards, since refs may trade elements.
  const heirs = lost.map((sighting) => {
    const { depth, texts, title, isListed } = sighting;
    const text = texts.join("\n");
    const at = rowsNow(depth).indexOf(text);
    if (at >= 0)
      return before.get(text) === 1 && at === rowsNow(depth).lastIndexOf(text) && group[at];
    // A row whose count or status has changed is still known by its place and its title.
    const inPlace = group[sightings.indexOf(sighting)];
    return isOneEdit && isListed && rows.textsAt(inPlace, depth).includes(title) && inPlace;
  });
  for (const [at, heir] of heirs.entries()) {
    if (!heir || refOf(heir)) continue;
    // A page may put an element back that it had taken out.
    if (refOf(lost[at].element) === lost[at].ref) releaseRef(lost[at].element);
    bindRef(heir, lost[at].ref);
  }
}

/** Moves refs to where their rows now are, and notes those rows for the next time. */
export function followRedraws() {
  const { groups, current, keys } = seen();
  const rows = new Rows();
  const now = namesakes();
  for (const key of new Set([...current, ...now.keys()]))
    releaseRecycled(groups.get(key) ?? [], rows);
  for (const [key, group] of now) rebind(groups.get(key) ?? [], group, rows, current.has(key));
  current.clear();
  for (const [key, group] of now) {
    const refs = group.map(refOf).filter(Boolean);
    if (!refs.length) continue;
    for (const ref of refs) {
      // An element that was renamed takes its ref along, so the old name must not claim it.
      const old = keys.get(ref) === key ? [] : (groups.get(keys.get(ref) ?? "") ?? []);
      for (const sighting of old.filter((each) => each.ref === ref)) sighting.ref = "";
      keys.set(ref, key);
    }
    groups.set(key, sight(group, groups.get(key) ?? [], rows));
    current.add(key);
  }
}

/**
 * The elements that a stale ref may have meant: those with the same role and name.
 * @param {string} ref
 */
export const namesakesOf = (ref) => namesakes().get(seen().keys.get(ref) ?? "") ?? [];
