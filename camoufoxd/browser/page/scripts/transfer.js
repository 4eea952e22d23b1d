// Receives what `send_bytes` in script.py sends.

import { persistent } from "./state.js";

const state = () => persistent("transfer", () => ({ bytes: "" }));

/** @param {{ piece: string, start: number }} request */
export function receive({ piece, start }) {
  state().bytes = state().bytes.slice(0, start) + atob(piece);
}

/** A string with one character for each byte. */
export function takeBytes() {
  const { bytes } = state();
  state().bytes = "";
  return bytes;
}
