// Calls to the daemon, through the command that serves this page. See camoufox_client/watching.py.

/**
 * @typedef {{ error?: { code: string, message: string } | null }} Result
 * @typedef {{ kind: string, message: string, suggestion: string }} OpenDialog
 * @typedef {Result & { image: string, checksum: number, url: string, dialog: OpenDialog | null }} Picture
 * @typedef {Result & { pages: WatchedPage[], entries: Entry[] }} Overview
 *
 * @typedef {object} WatchedPage
 * @property {string} pageId
 * @property {string} agent
 * @property {string} session
 * @property {string} url
 * @property {string} title
 * @property {boolean} isBusy
 * @property {boolean} isHeld
 * @property {boolean} hasScript
 * @property {string[]} reasons
 * @property {string[]} askers
 *
 * @typedef {object} Entry
 * @property {number} id
 * @property {string} time
 * @property {string} agent
 * @property {string} session
 * @property {string} call
 * @property {string[]} actions
 * @property {string} address
 * @property {string} outcome
 */

const CALL_MS = 15_000;

/**
 * Never throws: if the command does not answer, the error's code is "watch_ended".
 * @template {"overview" | "picture" | "answer"} Name
 * @param {Name} name
 * @param {object} params
 * @returns {Promise<{ overview: Overview, picture: Picture, answer: Result }[Name]>}
 */
export async function call(name, params) {
  try {
    const response = await fetch(`call/${name}`, {
      method: "POST",
      body: JSON.stringify(params),
      // With the page's own policy, the Origin header could be "null".
      referrerPolicy: "origin",
      signal: AbortSignal.timeout(CALL_MS),
    });
    return await response.json();
  } catch {
    const error = { code: "watch_ended", message: "The watch command does not answer." };
    return /** @type {any} */ ({ error });
  }
}

/**
 * Keeps an image showing a page. It asks only for pictures that differ from the one it has.
 * @param {HTMLImageElement} image
 * @param {string} pageId
 * @param {number} maxWidth
 * @param {() => boolean} isWanted Whether the image is still for that page.
 */
export async function refreshPicture(image, pageId, maxWidth, isWanted = () => true) {
  const checksum = image.hidden ? 0 : Number(image.dataset.checksum);
  const picture = await call("picture", { pageId, maxWidth, checksum });
  if (picture.error || !isWanted()) return null;
  if (picture.image) {
    const type = picture.image.startsWith("/9j/") ? "jpeg" : "png";
    image.src = `data:image/${type};base64,${picture.image}`;
    image.dataset.checksum = String(picture.checksum);
    image.hidden = false;
  }
  return picture;
}
