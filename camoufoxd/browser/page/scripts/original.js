// @ts-nocheck
// What a page was made from: its HTML as it was sent, its scripts and its style sheets.

const MAX_SCRIPTS = 40;
const HEAVY = { html: null, scripts: [], sheets: [], isHeavy: true };

// From the browser's cache, so that the site is not asked again. Null where that fails.
async function cached(url, options, encoding) {
  try {
    const answer = await fetch(url, { ...options, signal: AbortSignal.timeout(1000) });
    return answer.ok ? new TextDecoder(encoding).decode(await answer.arrayBuffer()) : null;
  } catch {
    return null;
  }
}

function* sheetsFrom(sheet, known) {
  if (known.includes(sheet.href)) return;
  let rules;
  try {
    rules = [...sheet.cssRules];
  } catch {
    // Another origin's rules cannot be listed.
    return yield { url: sheet.href, text: null };
  }
  const isImport = (rule) => rule.type === CSSRule.IMPORT_RULE;
  for (const rule of rules)
    if (isImport(rule) && rule.styleSheet) yield* sheetsFrom(rule.styleSheet, known);
  yield {
    url: sheet.href ?? "",
    text: rules.map((rule) => (isImport(rule) ? "" : rule.cssText)).join(""),
  };
}

// `known` are the addresses of scripts and sheets whose text is not needed.
export async function main({ maxChars, known }) {
  const entries = performance.getEntriesByType("resource");
  const loaded = entries.filter(
    (entry) => entry.initiatorType === "script" || /\.m?js(\?|$)/.test(entry.name),
  );
  const named = [...document.querySelectorAll("script[src]")].map((script) => script.src);
  const urls = [...new Set([...named, ...loaded.map((entry) => entry.name)])];
  if (urls.length > MAX_SCRIPTS) return HEAVY;
  const [html, ...texts] = await Promise.all([
    cached(location.href, { cache: "only-if-cached", mode: "same-origin" }, document.characterSet),
    ...urls.map((url) => (known.includes(url) ? "" : cached(url, { cache: "force-cache" }))),
  ]);
  const scripts = urls.map((url, at) => ({ url, text: texts[at] }));
  const sheets = [...document.styleSheets, ...document.adoptedStyleSheets].flatMap((sheet) => [
    ...sheetsFrom(sheet, known),
  ]);
  const size = [...scripts, ...sheets].reduce(
    (sum, { text }) => sum + (text?.length ?? 0),
    html?.length ?? 0,
  );
  return size > maxChars ? HEAVY : { html, scripts, sheets };
}
