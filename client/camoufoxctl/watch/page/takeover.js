// The connection over which the person holds a page. Inputs go one at a time, and in order.

/** @import { Result } from "./daemon.js" */
import { call } from "./daemon.js";

/**
 * See `Input` in camoufoxd/methods/watching/takeover.py.
 * @typedef {{ type: string, phase?: string, dx?: number, dy?: number, [field: string]: unknown }} Input
 */

const HEARTBEAT_MS = 30_000;
const BROKEN = "The connection broke, so the page went back to the agent.";

export class Takeover {
  /** The agent's running call has finished, and the page is the person's. */
  hasBegun = false;
  isEnding = false;
  /** @type {Input[]} */
  #queue = [];
  #isSending = true;
  #lastError = "";
  #socket;

  /**
   * @param {string} pageId
   * @param {{ onBegin(): void, onEnd(): void, onProblem(message: string): void }} listener
   */
  constructor(pageId, listener) {
    this.pageId = pageId;
    this.#socket = new WebSocket(new URL(`hold/${pageId}`, location.href.replace("http", "ws")));
    const heartbeat = setInterval(() => this.#socket.send("{}"), HEARTBEAT_MS);
    this.#socket.onmessage = ({ data }) => {
      /** @type {Result} */
      const { error } = JSON.parse(data);
      this.#lastError = error?.message ?? "";
      if (error) listener.onProblem(error.message);
      else if (!this.hasBegun) {
        this.hasBegun = true;
        listener.onBegin();
      }
      this.#isSending = false;
      this.#sendNext();
    };
    this.#socket.onclose = ({ wasClean }) => {
      clearInterval(heartbeat);
      if (this.isEnding) listener.onProblem("");
      else listener.onProblem((wasClean && this.#lastError) || BROKEN);
      listener.onEnd();
    };
  }

  /** @param {Input} input */
  send(input) {
    if (!this.hasBegun || this.isEnding) return;
    const last = this.#queue.at(-1);
    // Movements that have to wait are merged, or a slow connection would fall ever further behind.
    if (last && last.phase === input.phase && /move|wheel/.test(input.phase ?? "")) {
      const dx = (last.dx ?? 0) + (input.dx ?? 0);
      const dy = (last.dy ?? 0) + (input.dy ?? 0);
      Object.assign(last, input, { dx, dy });
    } else this.#queue.push(input);
    this.#sendNext();
  }

  /** Hands the page back, once all that was typed has reached it. */
  end() {
    this.isEnding = true;
    if (this.hasBegun) this.#sendNext();
    else this.#socket.close();
  }

  #sendNext() {
    if (this.#isSending) return;
    const input = this.#queue.shift();
    if (input) this.#socket.send(JSON.stringify(input));
    else if (this.isEnding) call("answer", { pageId: this.pageId, outcome: "done" });
    else return;
    this.#isSending = true;
  }
}
