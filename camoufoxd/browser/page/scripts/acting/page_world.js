// Camoufox runs our scripts in an isolated world, where they cannot replace the page's functions.

const isIsolatedFirefox = () => "wrappedJSObject" in window;

/**
 * Runs code among the page's own variables. Throws if the page's policy forbids `eval`.
 * @param {string} code
 * @returns {any}
 */
export function evalInPage(code) {
  // In an isolated world, the window's `eval` leads to the page's world.
  // biome-ignore lint/security/noGlobalEval: running code is the purpose
  return window.eval(code);
}

/**
 * Calls a function in the page's world. It must use nothing from outside its own body.
 * @template Argument, Result
 * @param {(argument: Argument) => Result} work
 * @param {Argument} argument
 * @returns {Result}
 */
export function callInPage(work, argument) {
  if (!isIsolatedFirefox()) return work(argument);
  return evalInPage(`(${work})(${JSON.stringify(argument)})`);
}
