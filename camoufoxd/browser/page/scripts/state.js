// What our scripts remember between calls. Nothing is written to the page's nodes, where an editor
// would save it and a MutationObserver would see it.
//
// The local browser runs us in an isolated world, whose global object the page cannot reach. A
// gateway may run us in the page's own world, so all state is behind one non-enumerable symbol.

import { memoize } from "./memoize.js";

// script.py reads values under this key too.
const KEY = Symbol.for("cfx");

/** @returns {Map<string, unknown>} */
function loadValues() {
  const stored = Reflect.get(globalThis, KEY);
  // A window outlives its first, blank document.
  if (stored?.document === document) return stored.values;
  const value = { document, values: new Map() };
  Object.defineProperty(globalThis, KEY, { value, configurable: true });
  return value.values;
}

// Loaded on first use, so that a script with nothing to remember leaves nothing behind.
const values = memoize(loadValues);

/**
 * The value stored under `name` for this document. The first call makes it with `create`.
 * @template T
 * @param {string} name
 * @param {() => T} create
 * @returns {T}
 */
export function persistent(name, create) {
  const stored = values(document);
  if (!stored.has(name)) stored.set(name, create());
  return /** @type {T} */ (stored.get(name));
}

/**
 * Lists the frames that only the browser can look into. Python asks for them by index.
 * @param {Element[]} frames
 */
export function rememberFrames(frames) {
  values(document).set("frames", frames);
}

/**
 * @param {number} index
 * @returns {HTMLElement}
 */
export const rememberedFrame = (index) => persistent("frames", () => [])[index];
