// The status and address of the page's requests that got an error, as far as a page may know them.

export function main() {
  const entries = /** @type {PerformanceResourceTiming[]} */ ([
    ...performance.getEntriesByType("navigation"),
    ...performance.getEntriesByType("resource"),
  ]);
  return entries
    .filter((entry) => entry.responseStatus >= 400)
    .slice(-200)
    .map((entry) => [entry.responseStatus, entry.name.slice(0, 500)]);
}
