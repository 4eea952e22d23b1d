// @ts-nocheck
export function main({ url }) {
  if (url !== "about:blank") {
    // A link can be told to send no referrer, and `location` cannot.
    Object.assign(document.createElement("a"), { href: url, rel: "noreferrer" }).click();
  } else if (location.href === url) {
    window.stop();
  } else {
    // The blank page keeps this one's origin.
    location.replace(url);
  }
  return true;
}
