// Sends a gateway's tab to an address by script, so that a failure never counts against its session.

/** @param {{ url: string }} options */
export function main({ url }) {
  if (url !== "about:blank") {
    // A page may close a tab whose history has no other entry, and a call on a closed tab destroys
    // the session. In a new tab of Gecko, the first of these only replaces the blank entry.
    for (let tries = 0; tries < 2 && history.length < 2; tries++) history.pushState(null, "");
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
