// Helpers for this page. Text from agents and sites only ever goes in through `setText`.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/**
 * @param {Element} parent
 * @param {string} selector
 */
export const part = (parent, selector) =>
  /** @type {HTMLElement} */ (parent.querySelector(selector));

/**
 * Leaves the same text alone, so that it stays selected and is not read aloud again.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {string} id */
export function fromTemplate(id) {
  const { content } = /** @type {HTMLTemplateElement} */ (document.getElementById(id));
  return /** @type {HTMLElement} */ (content.children[0].cloneNode(true));
}

/**
 * Without its process id.
 * @param {string} agent
 */
export const nameOf = (agent) => agent.replace(/\[\d+\]$/, "");

/** @param {{ agent: string, session: string }} whose */
export const ownerOf = ({ agent, session }) => [nameOf(agent), session].filter(Boolean).join(" · ");

/**
 * Does the work again and again, with a pause between.
 * @param {() => Promise<unknown>} work
 * @param {() => number} pauseMs
 */
export async function repeat(work, pauseMs) {
  for (;;) {
    await work();
    await new Promise((resolve) => setTimeout(resolve, pauseMs()));
  }
}
