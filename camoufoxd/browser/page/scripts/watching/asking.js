// How our scripts ask the hooks that run in the page's world. The events go to `performance`: both
// worlds share it, it is no DOM node, and `document.open()` keeps its listeners.

/**
 * The hook's answer, or null if the window has no such hook or is of another origin.
 * @param {Window} view
 * @param {string} question
 */
export function ask(view, question) {
  /** @type {string | null} */
  let answer = null;
  /** @param {Event} event */
  const listen = (event) => {
    answer = String(/** @type {CustomEvent} */ (event).detail);
  };
  try {
    view.performance.addEventListener(`${question}-answer`, listen);
    view.performance.dispatchEvent(new Event(question));
    view.performance.removeEventListener(`${question}-answer`, listen);
  } catch {
    // The frame is of another origin.
  }
  return /** @type {string | null} */ (answer);
}

/**
 * The hook's side of `ask`. Only text passes between worlds.
 * @param {string} question
 * @param {() => unknown} reply
 */
export function serve(question, reply) {
  const { stringify } = JSON;
  performance.addEventListener(question, () => {
    const detail = stringify(reply());
    performance.dispatchEvent(new CustomEvent(`${question}-answer`, { detail }));
  });
}

/**
 * The window, and its frames at any depth.
 * @param {Window} view
 * @returns {Window[]}
 */
export function withFrames(view) {
  const frames = Array.from({ length: view.length }, (_, index) => view[index]);
  // A page's own variable called `length` hides the number of frames.
  return [view, ...frames.filter(Boolean).flatMap(withFrames)];
}
