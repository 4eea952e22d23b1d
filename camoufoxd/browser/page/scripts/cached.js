// @ts-nocheck
// The page's Cache-Control header, from the browser's own copy. The site is not asked.

async function cacheControl() {
  const { ok, headers } = await fetch(location.href, {
    cache: "only-if-cached",
    mode: "same-origin",
  });
  return ok ? String(headers.get("cache-control") ?? "") : null;
}

// Null where there is no copy, or the page's policy forbids looking.
export function main() {
  return Promise.race([
    cacheControl().catch(() => null),
    new Promise((resolve) => setTimeout(resolve, 500, null)),
  ]);
}
