// A gateway lists no requests, so the functions that send them are wrapped in the page's world.

import { wrap } from "../acting/page_world.js";
import { serve } from "./asking.js";

/**
 * `Request` and `Bodies` in interface.py say what the fields mean.
 * @typedef {object} Recorded
 * @property {string} id
 * @property {string} method
 * @property {string} url
 * @property {number} began On the clock of `performance`.
 * @property {number} [status]
 * @property {string} [error]
 * @property {number} [milliseconds]
 * @property {number} [answeredAt]
 * @property {boolean} [isStream]
 * @property {string | null} sent
 * @property {string} [received]
 */

/**
 * It is passed to `callInPage`.
 * @param {number} maxChars
 */
export function recordRequests(maxChars) {
  /** @type {Recorded[]} */
  const requests = [];
  /** @type {Set<string>} */
  const authorizations = new Set();
  const since = performance.now();
  let actionBegan = since;
  let count = 0;

  /** @param {unknown} body */
  function textOf(body) {
    if (body instanceof FormData) {
      return textOf(new URLSearchParams([...body].map(([name, value]) => [name, String(value)])));
    }
    if (body === null || body === undefined) return "";
    const isText = typeof body === "string" || body instanceof URLSearchParams;
    return isText ? String(body).slice(0, maxChars) : null;
  }
  /** @type {(method: string, url: string, body: unknown) => Recorded} */
  const begin = (method, url, body) => {
    const request = {
      id: `hooked ${count++}`,
      method: String(method).toUpperCase(),
      url: URL.canParse(url, document.baseURI) ? new URL(url, document.baseURI).href : "",
      began: performance.now(),
      sent: textOf(body),
    };
    if (request.url.startsWith("http")) requests.push(request);
    if (requests.length > 200) requests.shift();
    return request;
  };
  /** @type {(request: Recorded, outcome: Partial<Recorded>) => void} */
  const answer = (request, outcome) => {
    Object.assign(request, outcome, { answeredAt: Date.now() });
  };
  /** @param {Recorded} request */
  const end = (request) => {
    request.milliseconds = performance.now() - request.began;
  };
  /**
   * Reads the start of a copy, which leaves the page's own body alone.
   * @param {Request | Response} message
   * @param {(text: string) => void} onText
   */
  async function readCopy(message, onText) {
    const reader = message.clone().body?.pipeThrough(new TextDecoderStream()).getReader();
    let text = "";
    while (reader && text.length < maxChars) {
      const { done, value } = await reader.read();
      if (done) break;
      text += value;
      onText(text.slice(0, maxChars));
    }
    reader?.cancel().catch(() => {});
  }

  wrap(window, "fetch", (fetch, self, args) => {
    const [input, options] = args;
    const given = input instanceof Request ? input : null;
    const method = options?.method ?? given?.method ?? "GET";
    const request = begin(method, given?.url ?? String(input), options?.body);
    if (given) readCopy(given, (sent) => Object.assign(request, { sent })).catch(() => {});
    /** @param {Response} response */
    const onResponse = (response) => {
      const type = response.headers.get("content-type") ?? "";
      answer(request, {
        status: response.status || undefined,
        isStream: /event-stream/.test(type),
      });
      const isText = !type || /text|json|xml|script|urlencoded/.test(type);
      const onText = (/** @type {string} */ received) => Object.assign(request, { received });
      if (isText) request.received = "";
      const reading = isText ? readCopy(response, onText) : Promise.resolve();
      reading.catch(() => {}).then(() => end(request));
      return response;
    };
    /** @param {Error} error */
    const onError = (error) => {
      answer(request, { error: error?.name === "TypeError" ? "No answer" : "" });
      end(request);
      throw error;
    };
    const sending = Reflect.apply(fetch, self, args).then(onResponse, onError);
    try {
      authorizations.add(
        new Headers(options?.headers ?? given?.headers).get("authorization") ?? "",
      );
    } catch {
      // `fetch` itself reports invalid headers to the page.
    }
    return sending;
  });

  /** @type {WeakMap<XMLHttpRequest, any[]>} */
  const opened = new WeakMap();
  const { prototype } = XMLHttpRequest;
  wrap(prototype, "open", (open, xhr, args) => {
    opened.set(xhr, args);
    return Reflect.apply(open, xhr, args);
  });
  wrap(prototype, "setRequestHeader", (set, xhr, args) => {
    if (/^authorization$/i.test(args[0])) authorizations.add(String(args[1]));
    return Reflect.apply(set, xhr, args);
  });
  wrap(prototype, "send", (send, xhr, args) => {
    const [method, url] = opened.get(xhr) ?? ["", xhr.responseURL];
    const request = begin(method, String(url), args[0]);
    const onEnd = () => {
      const reply = xhr.responseType === "json" ? JSON.stringify(xhr.response) : xhr.response;
      answer(request, { status: xhr.status || undefined, received: textOf(reply) ?? undefined });
      end(request);
    };
    xhr.addEventListener("error", () => answer(request, { error: "No answer" }), { once: true });
    xhr.addEventListener("loadend", onEnd, { once: true });
    return Reflect.apply(send, xhr, args);
  });

  // As `_DUE_SECONDS` in chromium/tabs/pending.py.
  const DUE_MS = 2000;
  // Since the action began: when each socket was first written to, and those that have answered.
  /** @type {Map<EventTarget | null, number>} */
  const writtenAt = new Map();
  const answered = new Set();
  const onAnswer = (/** @type {Event} */ event) => answered.add(event.target);
  wrap(WebSocket.prototype, "send", (send, socket, args) => {
    Reflect.apply(send, socket, args);
    if (!writtenAt.has(socket)) writtenAt.set(socket, performance.now());
    for (const type of ["message", "close"]) socket.addEventListener(type, onAnswer);
  });
  /** See `Messages` in page_state.py. */
  function countMessages() {
    const waiting = [...writtenAt].filter(([socket]) => !answered.has(socket));
    const due = waiting.filter(([, at]) => performance.now() - at < DUE_MS);
    return { sent: writtenAt.size, unanswered: waiting.length, due: due.length };
  }

  serve("cfx-requests", () => ({
    since,
    requests,
    authorizations: [...authorizations].slice(-50),
  }));
  serve("cfx-in-flight", () => {
    const open = requests.filter((each) => each.began >= actionBegan && !("milliseconds" in each));
    const streams = open.filter((each) => each.isStream).length;
    return { data: open.length - streams, streams, messages: countMessages() };
  });
  performance.addEventListener("cfx-action", () => {
    actionBegan = performance.now();
    writtenAt.clear();
    answered.clear();
  });
}
