// Gives files to a file input, in pieces, since a gateway may be on another machine.

import { isTag } from "../dom.js";
import { persistent } from "../state.js";
import { aimed } from "./aimed.js";
import { announceChange } from "./fields.js";
import { callInPage } from "./page_world.js";

/**
 * The input whose chooser watch.js last kept from opening. Runs in the page's world.
 * @returns {HTMLInputElement | undefined}
 */
function takeChooser() {
  const watcher = Reflect.get(document, Symbol.for("cfxWatcher")) ?? {};
  const { chooser } = watcher;
  watcher.chooser = undefined;
  return chooser;
}

/**
 * With `piece`, stores those bytes of file number `file`. With `files`, hands all of them over,
 * and returns a problem or null.
 * @param {object} request
 * @param {string} [request.piece] In base64.
 * @param {number} request.file
 * @param {number} request.start The piece's offset in its file.
 * @param {{ name: string, type: string }[]} request.files
 */
export function main({ piece, file, start, files }) {
  const stored = persistent("upload", () => /** @type {BlobPart[][]} */ ([]));
  if (piece !== undefined) {
    // An upload that was cut off may have left pieces behind.
    if (start === 0) stored[file] = [];
    stored[file].push(Uint8Array.from(atob(piece), (letter) => letter.charCodeAt(0)));
    return null;
  }
  const pieces = stored.splice(0);
  const { element } = aimed().target;
  const isFileInput = isTag(element, "input") && element.type === "file";
  const input = isFileInput ? element : callInPage(takeChooser, null);
  if (!input) return "no_chooser";
  if (files.length > 1 && !input.multiple) return "one_file";
  const transfer = new DataTransfer();
  for (const [index, { name, type }] of files.entries()) {
    transfer.items.add(new File(pieces[index] ?? [], name, { type }));
  }
  input.files = transfer.files;
  announceChange(input);
  return null;
}
