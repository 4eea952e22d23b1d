// Sends a gateway's tab to an address by script, so that a failure never counts against its session.

/** @param {{ url: string }} options */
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
