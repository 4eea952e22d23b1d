// Preloaded into camofox-browser (node --import) so that its unchanged server code drives the
// system's Chromium, or a stock Firefox, where the Camoufox binary cannot be downloaded.
import { createRequire, registerHooks } from "node:module";

const { CHROMIUM, FIREFOX, GATEWAY_WORLD, NEWER_PLAYWRIGHT } = process.env;

const standIns = {
  // Like the real one, it gives the proxy to the whole browser.
  "camoufox-js":
    "export const Camoufox = null, launchOptions = async ({ proxy }) => ({ proxy: proxy ?? undefined });",
  "camoufox-js/dist/virtdisplay.js":
    "export class VirtualDisplay { get() { throw new Error('headless'); } kill() {} }",
};
// Camoufox runs scripts in an isolated world, except in builds 146 to 152.
const world = GATEWAY_WORLD === "main" ? "main" : "utility";
const evaluation = "this._frame.evaluateExpression(progress2, params2.expression, { ";
const mouse = "async _performActions(progress2, actions) {";
const editsForFirefox = [
  // A stock Firefox sees a double click only if its presses come in one command.
  [
    mouse,
    `${mouse} if (this.batch) return void this.batch.push(...actions);
    this.batch = actions; await new Promise(setImmediate); this.batch = null;`,
  ],
  [evaluation, `${evaluation}world: "${world}", `],
  // A stock Firefox gives a download an id of its own, and saves it under its suggested name.
  ["if (!event.navigation)\n", "if (!(event.navigation = event.download ?? event.navigation))\n"],
  [
    "event.url, event.suggestedFilename",
    "event.url, event.suggestedFilename, event.suggestedFilename",
  ],
];
// Camoufox refuses a script that comes with `userGesture`, and Playwright then blames a navigation.
const sendsUserGesture = /"Runtime\.callFunction", \{[^}]*userGesture/;
const refusal = 'Promise.reject(new Error("Execution context was destroyed")) ?? ';
registerHooks({
  resolve: (name, context, next) =>
    name in standIns
      ? { url: `data:text/javascript,${encodeURIComponent(standIns[name])}`, shortCircuit: true }
      : next(name, context),
  load(url, context, next) {
    const loaded = next(url, context);
    if (!url.endsWith("/coreBundle.js")) return loaded;
    let source = String(loaded.source);
    const edits = FIREFOX ? [...editsForFirefox] : [];
    if (NEWER_PLAYWRIGHT || sendsUserGesture.test(source))
      edits.push([evaluation, refusal + evaluation]);
    for (const [from, to] of edits) {
      if (!source.includes(from)) throw new Error(`This playwright-core lacks ${from}`);
      source = source.replaceAll(from, to);
    }
    return { ...loaded, source };
  },
});

const { chromium, firefox } = createRequire(process.argv[1])("playwright-core");
const launchFirefox = firefox.launch.bind(firefox);
// Camoufox's settings for what it shows itself.
const firefoxUserPrefs = {
  "pdfjs.disabled": false,
  "devtools.jsonview.enabled": false,
  "browser.http.blank_page_with_error_response.enabled": false,
  "network.proxy.allow_hijacking_localhost": true,
  // Headless, a stock Firefox reports no mouse.
  "ui.primaryPointerCapabilities": 6,
  "ui.allPointerCapabilities": 6,
};
firefox.launch = (options) =>
  FIREFOX
    ? launchFirefox({
        ...options,
        channel: "moz-firefox",
        executablePath: FIREFOX,
        headless: true,
        firefoxUserPrefs,
      })
    : chromium.launch({ ...options, executablePath: CHROMIUM, headless: true });

// The gateway tidies up once a minute. A test cannot wait for that, and sends a signal.
const realSetInterval = setInterval;
globalThis.setInterval = (work, ms, ...rest) => {
  if (ms === 60_000) process.on("SIGUSR2", work);
  return realSetInterval(work, ms, ...rest);
};
