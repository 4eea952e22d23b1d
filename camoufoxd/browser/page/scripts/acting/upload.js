// Gives files to a file input by script, since a gateway may be on another machine.

import { isTag } from "../dom.js";
import { takeBytes } from "../transfer.js";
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
 * Returns a problem, or nothing.
 * @param {{ files: { name: string, type: string, size: number }[] }} request Their bytes have been
 *   sent before, one file after another.
 */
export function main({ files }) {
  let bytes = Uint8Array.from(takeBytes(), (letter) => letter.charCodeAt(0));
  const { element } = aimed().target;
  const isFileInput = isTag(element, "input") && element.type === "file";
  const input = isFileInput ? element : callInPage(takeChooser, null);
  if (!input) return "no_chooser";
  if (files.length > 1 && !input.multiple) return "one_file";
  const transfer = new DataTransfer();
  for (const { name, type, size } of files) {
    transfer.items.add(new File([bytes.slice(0, size)], name, { type }));
    bytes = bytes.subarray(size);
  }
  input.files = transfer.files;
  announceChange(input);
}
