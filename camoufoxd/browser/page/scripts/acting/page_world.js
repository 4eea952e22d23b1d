// Camoufox runs our scripts in an isolated world, where they cannot replace the page's functions.

import { serve } from "../watching/asking.js";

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
 * Replaces one of the page's functions. A proxy keeps its name and looks.
 * @param {any} owner
 * @param {string} name
 * @param {ProxyHandler<any>["apply"]} apply
 */
export function wrap(owner, name, apply) {
  owner[name] = new Proxy(owner[name], { apply });
}

/**
 * Calls a function in the page's world. From outside its body it may use only `wrap` and `serve`.
 * @template Argument, Result
 * @param {(argument: Argument) => Result} work
 * @param {Argument} argument
 * @returns {Result}
 */
export function callInPage(work, argument) {
  if (!isIsolatedFirefox()) return work(argument);
  return evalInPage(`(() => { ${wrap} ${serve} return (${work})(${JSON.stringify(argument)}) })()`);
}
