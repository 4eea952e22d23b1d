// Navigates a gateway's tab by script. Returns where the tab was before.

/** @param {{ way: "goto" | "reload" | "back" | "forward" | null, url: string }} request */
export function main({ way, url }) {
  const before = { document: performance.timeOrigin, url: location.href, entries: history.length };
  if (way === "goto") {
    // Unlike setting `location`, a link can leave out the referrer.
    const link = document.createElement("a");
    Object.assign(link, { href: url, target: "_self", rel: "noreferrer" }).click();
  } else if (way === "reload") {
    location.reload();
  } else if (way) {
    history[way]();
  }
  return before;
}
