// Navigates a gateway's tab by script. Returns where the tab was before.

const REFRESH_MS = 10_000;

// Chromium gives a script no way to reload without the cache, so the cached files are replaced.
function refreshCachedFiles() {
  const entries = /** @type {PerformanceResourceTiming[]} */ (
    performance.getEntriesByType("resource")
  );
  const files = entries.filter((each) => /^(script|link|css|img)$/.test(each.initiatorType));
  const signal = AbortSignal.timeout(REFRESH_MS);
  /** @param {{ name: string }} file */
  const refresh = async ({ name }) => {
    const options = { cache: "reload", mode: "no-cors", credentials: "include", signal };
    await (await fetch(name, /** @type {RequestInit} */ (options))).blob();
  };
  return Promise.allSettled(files.map(refresh));
}

/**
 * @typedef {"goto" | "reload" | "reload_fresh" | "back" | "forward"} Way
 * @param {{ way: Way | null, url: string }} request
 */
export async function main({ way, url }) {
  const before = { document: performance.timeOrigin, url: location.href, entries: history.length };
  if (way === "goto") {
    // Unlike setting `location`, a link can leave out the referrer.
    const link = document.createElement("a");
    Object.assign(link, { href: url, target: "_self", rel: "noreferrer" }).click();
  } else if (way === "reload") {
    location.reload();
  } else if (way === "reload_fresh") {
    await refreshCachedFiles();
    // Firefox takes this argument, and then skips its cache.
    Reflect.apply(location.reload, location, [true]);
  } else if (way) {
    history[way]();
  }
  return before;
}
