// Waiting for an event of the document, without the page's timers showing it.

/**
 * Returns a task after the event, so that the page's own listeners have run, or after `ms`.
 * @param {EventTarget} target
 * @param {string} type
 * @param {number} ms
 */
export async function outlastEvent(target, type, ms) {
  // A document that may run no scripts calls no listeners.
  if (!matchMedia("(scripting: enabled)").matches) return;
  await new Promise((resolve) => {
    // Unlike `setTimeout`, this takes no id that timers.js would count as the page's.
    /** @param {number} delay */
    const resolveIn = (delay) => AbortSignal.timeout(delay).addEventListener("abort", resolve);
    target.addEventListener(type, () => resolveIn(0), { once: true });
    resolveIn(ms);
  });
}
