// @ts-nocheck
// The page's requests that were answered with an error, as far as it may know.

export function main() {
  const entries = [
    ...performance.getEntriesByType("navigation"),
    ...performance.getEntriesByType("resource"),
  ];
  return entries
    .filter((entry) => entry.responseStatus >= 400)
    .slice(-200)
    .map((entry) => [entry.responseStatus, entry.name.slice(0, 500)]);
}
