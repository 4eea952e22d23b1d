// @ts-nocheck
// biome-ignore-all lint: not yet typed
// Gives files to a file input, in pieces, where the browser is on another machine.

export function main({ piece, file, finish }) {
  const aimed = document[Symbol.for("cfxAimed")];
  if (piece !== undefined) {
    ((aimed.pieces ??= [])[file] ??= []).push(
      Uint8Array.from(atob(piece), (letter) => letter.charCodeAt(0)),
    );
    return "kept";
  }
  const [{ element }, pieces] = [aimed.target, aimed.pieces ?? []];
  delete aimed.pieces;
  const input =
    element.type === "file" ? element : document.querySelector("input[data-cfx-chooser]");
  if (!input) return "no_chooser";
  input.removeAttribute("data-cfx-chooser");
  if (finish.length > 1 && !input.multiple) return "one_file";
  const carried = new DataTransfer();
  finish.forEach(([name, type], at) =>
    carried.items.add(new File(pieces[at] ?? [], name, { type })),
  );
  input.files = carried.files;
  for (const type of ["input", "change"])
    input.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  return "given";
}
