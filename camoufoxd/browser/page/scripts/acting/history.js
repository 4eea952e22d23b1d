// Navigates a gateway's tab by script.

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

export const position = () => ({
  document: performance.timeOrigin,
  url: location.href,
  entries: history.length,
});

/** @param {{ way: "goto" | "reload" | "reload_fresh" | "back" | "forward", url: string }} request */
export async function go({ way, url }) {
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
  } else {
    history[way]();
  }
}
