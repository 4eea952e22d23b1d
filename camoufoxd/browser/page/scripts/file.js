// @ts-nocheck
// biome-ignore-all lint: not yet typed
// The bytes of the file that the tab shows, rather than the browser's viewer for it.
// They stay inside Blobs: from an isolated world, the page's typed arrays cannot be read.
// With `url`, those of another file of the same origin.

export async function main(options) {
  // Laying out megabytes of text would keep the tab busy for longer than any call may take.
  const root = document.documentElement;
  root.hidden = true;
  const file = await fetchAgain(options);
  root.hidden = file.tooLarge || file.isArriving || file.body?.length > 2 ** 21;
  return file;
}

async function fetchAgain({ maxBytes, url = location.href }) {
  let response;
  try {
    response = await fetch(url, { cache: "force-cache", mode: "same-origin" });
    if (!response.ok) throw new Error("the address answers only once");
  } catch {
    return shownText(maxBytes);
  }
  const contentType = response.headers.get("content-type") ?? "";
  const chunks = [];
  let size = 0;
  const reader = response.body?.getReader();
  for (let step; reader && !(step = await reader.read()).done; ) {
    chunks.push(new Blob([step.value]));
    if ((size += chunks.at(-1).size) > maxBytes) {
      await reader.cancel();
      return { contentType, tooLarge: true };
    }
  }
  return { contentType, body: await toBase64(new Blob(chunks)) };
}

// The file's own security policy may forbid the request. Text is then still on show.
function shownText(maxBytes) {
  const { contentType } = document;
  const shown = /html/.test(contentType)
    ? undefined
    : document.querySelector("body > pre")?.textContent;
  if (shown === undefined) return { contentType };
  if (document.readyState === "loading") return { contentType, isArriving: true };
  if (new Blob([shown]).size > maxBytes) return { contentType, tooLarge: true };
  return {
    contentType: "text/plain; charset=utf-8",
    body: btoa(unescape(encodeURIComponent(shown))),
  };
}

function toBase64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}
