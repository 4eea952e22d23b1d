// @ts-nocheck
// Moves through the history, or to an address, where the browser takes no such orders.

export function main({ way, url }) {
  const left = { document: performance.timeOrigin, url: location.href, entries: history.length };
  if (way === "goto")
    Object.assign(document.createElement("a"), {
      href: url,
      target: "_self",
      rel: "noreferrer",
    }).click();
  else if (way === "reload") location.reload();
  else if (way) history[way]();
  return left;
}
