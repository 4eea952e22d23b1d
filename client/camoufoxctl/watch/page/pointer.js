// Turns the mouse, and fingers, on the picture into the page's mouse.

/** @import { Input } from "./takeover.js" */

const BUTTONS = ["left", "middle", "right"];
const LINE_PIXELS = 40;
// A finger that moves less than this has tapped, and one that first rests this long drags.
const TAP_PIXELS = 8;
const REST_MS = 400;
const DOUBLE_CLICK_MS = 400;

/** @param {MouseEvent | KeyboardEvent} event */
export function modifiersOf(event) {
  // A Mac's Command key does what Control does in the page's browser.
  const held = {
    Control: event.ctrlKey || event.metaKey,
    Alt: event.altKey,
    Shift: event.shiftKey,
  };
  return Object.entries(held).flatMap(([name, isDown]) => (isDown ? [name] : []));
}

/**
 * @param {HTMLImageElement} picture
 * @param {(input: Input) => void} send
 * @param {() => boolean} isHolding
 */
export function forwardPointer(picture, send, isHolding) {
  /** @type {PointerEvent | null} */
  let down = null;
  /** @type {PointerEvent | null} */
  let previous = null;
  /** @type {"undecided" | "pressed" | "scrolling"} */
  let gesture = "undecided";
  let clicks = 1;

  /** @type {(phase: string, event: MouseEvent, more?: object) => void} */
  const mouse = (phase, event, more) => {
    const box = picture.getBoundingClientRect();
    const share = (/** @type {number} */ value) => Math.min(Math.max(value, 0), 1);
    const x = share((event.clientX - box.left) / box.width);
    const y = share((event.clientY - box.top) / box.height);
    const button = (gesture === "pressed" && down && BUTTONS[down.button]) || "none";
    send({ type: "mouse", phase, x, y, button, clicks, modifiers: modifiersOf(event), ...more });
  };
  /** @type {(a: MouseEvent, b: MouseEvent) => boolean} */
  const isNear = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) < TAP_PIXELS;
  /** @param {PointerEvent} event */
  const press = (event) => {
    mouse("move", event);
    gesture = "pressed";
    mouse("down", event);
  };

  picture.onpointerdown = (event) => {
    if (!isHolding() || !event.isPrimary) return;
    const isAgain = previous && event.timeStamp - previous.timeStamp < DOUBLE_CLICK_MS;
    clicks = previous && isAgain && isNear(previous, event) ? (clicks % 3) + 1 : 1;
    down = previous = event;
    gesture = "undecided";
    picture.setPointerCapture(event.pointerId);
    if (event.pointerType !== "touch") press(event);
  };
  picture.onpointermove = (event) => {
    if (!event.isPrimary) return;
    if (down && gesture === "undecided") {
      if (isNear(down, event)) return;
      if (event.timeStamp - down.timeStamp > REST_MS) press(down);
      else gesture = "scrolling";
    }
    if (down && previous && gesture === "scrolling") {
      const scale = picture.naturalWidth / picture.width;
      const dx = (previous.clientX - event.clientX) * scale;
      mouse("wheel", down, { dx, dy: (previous.clientY - event.clientY) * scale });
      previous = event;
    } else mouse("move", event);
  };
  picture.onpointerup = picture.onpointercancel = (event) => {
    if (!down || !event.isPrimary) return;
    if (gesture === "undecided" && event.type === "pointerup") press(down);
    if (gesture === "pressed") mouse("up", event);
    down = null;
  };
  picture.addEventListener(
    "wheel",
    (event) => {
      if (!isHolding() || event.ctrlKey) return;
      event.preventDefault();
      const unit = event.deltaMode ? LINE_PIXELS : 1;
      mouse("wheel", event, { dx: event.deltaX * unit, dy: event.deltaY * unit });
    },
    { passive: false },
  );
  // Or the browser would take the focus from the keyboard's field, or show its own menu.
  for (const type of ["mousedown", "contextmenu"]) {
    picture.addEventListener(type, (event) => isHolding() && event.preventDefault());
  }
}
