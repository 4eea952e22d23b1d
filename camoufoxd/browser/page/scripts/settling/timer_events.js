// How timers.js, in our isolated world, asks timer_hooks.js, in the page's world. The events go to
// `performance`: both worlds share it, it is no DOM node, and `document.open()` keeps its listeners.

export const QUESTION = "cfx-timers";
export const ANSWER = "cfx-timers-answer";

// A timer that runs later than this is taken for a carousel, a poll or a timeout, not for loading.
export const LONGEST_DELAY_MS = 1500;
