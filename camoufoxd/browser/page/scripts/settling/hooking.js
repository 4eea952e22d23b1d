// Listening in on the page's calls to the browser.

const { apply, construct } = Reflect;

/**
 * Calls that begin work whose end no hook sees coming.
 * @type {[object | undefined, string[]][]}
 */
export const HIDDEN_WORK = [
  [globalThis, ["Worker", "SharedWorker"]],
  [Worker.prototype, ["postMessage"]],
  [IDBFactory.prototype, ["open"]],
  [IDBDatabase.prototype, ["transaction"]],
  [globalThis.WebAssembly, ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]],
  [globalThis.SubtleCrypto?.prototype, ["decrypt", "deriveBits", "deriveKey"]],
  [globalThis.CacheStorage?.prototype, ["match", "open"]],
];

/**
 * Calls `after` with each call's arguments, result and `this`. A proxy keeps the function's name.
 * @param {object | undefined} owner
 * @param {string} name
 * @param {(args: unknown[], result: unknown, self: unknown) => void} after
 */
export function hook(owner, name, after) {
  // Some exist only on HTTPS.
  if (!owner) return;
  /** @type {<T>(args: unknown[], result: T, self?: unknown) => T} */
  const noted = (args, result, self) => {
    try {
      after(args, result, self);
    } catch {
      // A page that has replaced the built-ins that we use must still get its timer.
    }
    return result;
  };
  const hooked = new Proxy(Reflect.get(owner, name), {
    apply: (original, self, args) => noted(args, apply(original, self, args), self),
    construct: (original, args, kind) => noted(args, construct(original, args, kind)),
  });
  Reflect.set(owner, name, hooked);
}
