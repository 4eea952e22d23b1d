// What our scripts remember between calls. Nothing is written to the page's nodes, where an editor
// would save it and a MutationObserver would see it.
//
// The local browser runs us in an isolated world, whose global object the page cannot reach. A
// gateway may run us in the page's own world, so all state is behind one non-enumerable symbol,
// which exists only once there is something to remember.

// script.py reads values under this key too.
const KEY = Symbol.for("cfx");

const found = Reflect.get(globalThis, KEY);
/**
 * A window outlives its first, blank document, whose state must not pass to the next.
 * @type {Map<string, unknown>}
 */
const values = found?.document === document ? found.values : new Map();

/**
 * @param {string} name
 * @param {unknown} value
 */
function store(name, value) {
  values.set(name, value);
  Object.defineProperty(globalThis, KEY, { value: { document, values }, configurable: true });
}

/** @param {string} name */
export const isStored = (name) => values.has(name);

/**
 * The value stored under `name` for this document. The first call makes it with `create`.
 * @template T
 * @param {string} name
 * @param {() => T} create
 * @returns {T}
 */
export function persistent(name, create) {
  if (!values.has(name)) store(name, create());
  return /** @type {T} */ (values.get(name));
}

/**
 * Lists the frames that only the browser can look into. Python asks for them by index.
 * @param {Element[]} frames
 */
export const rememberFrames = (frames) => store("frames", frames);

/**
 * Lists the elements that only the browser can check for a closed shadow root.
 * @param {Element[]} hosts
 */
export const rememberHosts = (hosts) => store("hosts", hosts);

/**
 * @param {number} index
 * @returns {HTMLElement}
 */
export const rememberedFrame = (index) => persistent("frames", () => [])[index];
