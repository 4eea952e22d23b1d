// Runs the caller's script in the page, and returns its result as JSON.

import { evalInPage } from "./page_world.js";

/**
 * An async function with this body, or null if it does not parse.
 * @param {string} body
 */
function compile(body) {
  try {
    return evalInPage(`(async () => {${body}\n})`);
  } catch (error) {
    if (/** @type {Error} */ (error).name !== "SyntaxError") throw error;
    return null;
  }
}

/**
 * The source is an expression, or else a function's body if it returns or awaits, or else a script.
 * @param {string} source
 */
async function resultOf(source) {
  let compiled = compile(`return (${source}\n)`);
  if (!compiled && /\b(return|await)\b/.test(source)) compiled = compile(source);
  const result = await (compiled ? compiled() : evalInPage(`{${source}\n}`));
  return typeof result === "function" ? result() : result;
}

/**
 * Turns what JSON lacks into what it has.
 * @param {string} _key
 * @param {any} value
 */
function toPlain(_key, value) {
  if (typeof value === "bigint") return String(value);
  if (typeof value === "string") return value.toWellFormed();
  if (value?.nodeType) return value.outerHTML ?? value.textContent;
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Error) return String(value);
  return value?.[Symbol.iterator] && !Array.isArray(value) ? [...value] : value;
}

/** @param {{ source: string, maxChars: number }} request */
export async function main({ source, maxChars }) {
  try {
    const json = JSON.stringify(await resultOf(source), toPlain) ?? "null";
    return { json: json.slice(0, maxChars).toWellFormed(), chars: json.length };
  } catch (error) {
    return { threw: String(error).slice(0, 500).toWellFormed() };
  }
}
