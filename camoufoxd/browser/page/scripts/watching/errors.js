// The uncaught errors that error_hooks.js has recorded.

import { ask, withFrames } from "./asking.js";

export function main() {
  return withFrames(window).flatMap((view) => JSON.parse(ask(view, "cfx-errors") ?? "[]"));
}
