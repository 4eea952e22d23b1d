// What timers.js, in our isolated world, and timer_hooks.js, in the page's world, agree on.

export const QUESTION = "cfx-timers";
// Sent before and after we set a timer of our own, which a gateway may do in the page's world.
export const OWN_TIMER = "cfx-own-timer";
// Answered only by a gateway's load_hooks.js.
export const LOADING = "cfx-loading";
// Sent just before an action. request_hooks.js listens for it too.
export const ACTION = "cfx-action";

// A timer that runs later than this is taken for a carousel, a poll or a timeout, not for loading.
export const LONGEST_DELAY_MS = 1500;
