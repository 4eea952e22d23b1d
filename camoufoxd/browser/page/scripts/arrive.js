// @ts-nocheck
// The first look at a document on the gateway, which shows neither its cache nor its cookies.

export async function main() {
  const mayHaveStrictCookie = await seesStrictCookie();
  return { mayHaveStrictCookie, leaving: reloadIfCached() };
}

async function seesStrictCookie() {
  try {
    // A search engine watches for robots, and must not see a detour before each query.
    if (!document.cookie || new URLSearchParams(location.search).has("q")) return false;
    // Gecko does not tell a cookie's kind, and no browser does on plain http.
    const cookies = (await window.cookieStore?.getAll()) ?? [{}];
    return cookies.some((cookie) => (cookie.sameSite ?? "strict") === "strict");
  } catch {
    return false;
  }
}

// Gives the id of the document that is being left, or 0.
function reloadIfCached() {
  const navigation = performance.getEntriesByType("navigation")[0];
  const isCached =
    navigation?.deliveryType === "cache" ||
    (navigation?.transferSize === 0 && navigation.decodedBodySize > 0);
  if (!isCached) return 0;
  try {
    // This drops the page's listeners: the gateway would answer "Leave this page?" with no.
    if (document.contentType === "text/html") document.open();
  } catch {
    // An isolated world may not.
  }
  location.reload();
  return performance.timeOrigin;
}
