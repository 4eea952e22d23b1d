// @ts-nocheck
// biome-ignore-all lint: not yet typed
// Runs the caller's script in the page, and gives its result as JSON.

async function resultOf(source) {
  // Where this runs in a world of its own, the window's eval leads to the page's.
  const run = (code) => (window.wrappedJSObject ? window.eval(code) : (0, eval)(code));
  const parses = (body) => {
    try {
      return run(`(async () => {${body}\n})`);
    } catch (error) {
      if (error.name !== "SyntaxError") throw error;
    }
  };
  // As an expression if it is one; as a function's body if it returns or awaits; else as a script.
  const wrapped =
    parses(`return (${source}\n)`) ?? (/\b(return|await)\b/.test(source) && parses(source));
  const result = await (wrapped ? wrapped() : run(`{${source}\n}`));
  return typeof result === "function" ? result() : result;
}

function plain(_, value) {
  if (typeof value === "bigint") return String(value);
  if (typeof value === "string") return value.toWellFormed();
  if (value?.nodeType) return value.outerHTML ?? value.textContent;
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Error) return String(value);
  return value?.[Symbol.iterator] && !Array.isArray(value) ? [...value] : value;
}

export async function main({ source, maxChars }) {
  try {
    const json = JSON.stringify(await resultOf(source), plain) ?? "null";
    return { json: json.slice(0, maxChars).toWellFormed(), chars: json.length };
  } catch (error) {
    return { threw: String(error).slice(0, 500).toWellFormed() };
  }
}
