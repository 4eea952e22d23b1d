// Runs in the page's own world, since an isolated one is not told of the page's uncaught errors.

import { serve } from "./asking.js";

/** A gateway passes it to `callInPage`. */
export function recordErrors() {
  const { now } = Date;
  /** @type {{ event: Event, line: object }[]} */
  const errors = [];
  /**
   * @param {Event} event
   * @param {string} text
   */
  const record = (event, text) => {
    const line = { kind: "uncaught", text: text.slice(0, 2000).toWellFormed(), at: now() };
    errors.push({ event, line });
    if (errors.length > 50) errors.shift();
  };
  addEventListener("error", (event) => {
    const { message, filename, lineno } = event;
    // The second is the browser's own remark, which it does not show on the console either.
    if (!message || message.startsWith("ResizeObserver loop")) return;
    record(event, message.replace(/^Uncaught /, "") + (filename ? ` (${filename}:${lineno})` : ""));
  });
  addEventListener("unhandledrejection", (event) => {
    const { name, message } = event.reason ?? {};
    const reason = typeof event.reason === "string" ? event.reason : "a rejected promise";
    record(event, typeof message === "string" ? `${name ?? "Error"}: ${message}` : reason);
  });
  // errors.js asks.
  serve("cfx-errors", () =>
    errors.filter(({ event }) => !event.defaultPrevented).map(({ line }) => line),
  );
}

export function main() {
  recordErrors();
}
