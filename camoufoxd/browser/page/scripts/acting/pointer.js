// Mouse events made by script, for what a gateway has no route for. A page can tell them from real
// ones.

/** @import { Spot } from "./aimed.js" */
import { rootOf } from "../dom.js";
import { aimed, windowOf } from "./aimed.js";

const DRAG_STEPS = 10;

/** @type {EventModifierInit} */
let heldKeys = {};

/**
 * Returns false if the page cancelled the event.
 * @param {string} type
 * @param {Spot} spot
 * @param {DragEventInit} options
 */
function fire(type, { element, x, y }, options = {}) {
  const view = windowOf(element);
  const isDrag = /^drag|drop/.test(type);
  const PlainEvent = type.startsWith("pointer") ? view.PointerEvent : view.MouseEvent;
  const init = {
    bubbles: isDrag || !type.endsWith("enter"),
    cancelable: true,
    composed: true,
    view,
    clientX: x,
    clientY: y,
    screenX: x,
    screenY: y,
    pointerId: 1,
    pointerType: "mouse",
    isPrimary: true,
    ...heldKeys,
    ...options,
  };
  const hit = type === "dragend" ? null : rootOf(element).elementFromPoint?.(x, y);
  const event = isDrag ? new view.DragEvent(type, init) : new PlainEvent(type, init);
  return (hit ?? element).dispatchEvent(event);
}

/**
 * A real mouse sends a pointer event and then a mouse event.
 * @param {string} phase
 * @param {Spot} spot
 * @param {MouseEventInit} [options]
 */
function firePair(phase, spot, options) {
  fire(`pointer${phase}`, spot, options);
  fire(`mouse${phase}`, spot, options);
}

/**
 * @param {Spot} spot
 * @param {number} detail The number of the click, in a double click.
 * @param {number} button
 */
function click(spot, detail, button) {
  firePair("down", spot, { detail, button, buttons: button || 1 });
  firePair("up", spot, { detail, button });
  fire(button ? "contextmenu" : "click", spot, { detail, button });
}

/**
 * By HTML drag and drop if the element allows it, and otherwise by moving the mouse.
 * @param {Spot} from
 * @param {Spot} to
 */
function drag(from, to) {
  firePair("down", from, { buttons: 1, detail: 1 });
  /** @type {HTMLElement | null} */
  const source = from.element.closest("[draggable=true],a[href],img");
  const carrying = { dataTransfer: new DataTransfer() };
  if (source && fire("dragstart", from, carrying)) {
    fire("dragenter", to, carrying);
    // A page allows a drop by cancelling this event.
    if (!fire("dragover", to, carrying)) fire("drop", to, carrying);
    fire("dragend", { ...to, element: source }, carrying);
    return;
  }
  for (let step = 1; step <= DRAG_STEPS; step++) {
    const x = from.x + ((to.x - from.x) * step) / DRAG_STEPS;
    const y = from.y + ((to.y - from.y) * step) / DRAG_STEPS;
    firePair("move", { ...to, x, y }, { buttons: 1 });
  }
  firePair("up", to, { detail: 1 });
}

/** @param {{ gesture: string, modifiers?: string[] }} request */
export function main({ gesture, modifiers = [] }) {
  const { target, drop } = aimed();
  /**
   * @param {string} type
   * @param {string[]} held
   */
  const fireModifiers = (type, held) => {
    heldKeys = {
      altKey: held.includes("Alt"),
      ctrlKey: held.includes("Control"),
      metaKey: held.includes("Meta"),
      shiftKey: held.includes("Shift"),
    };
    for (const key of modifiers) {
      const init = { key, code: `${key}Left`, bubbles: true, composed: true, ...heldKeys };
      target.element.ownerDocument.activeElement?.dispatchEvent(new KeyboardEvent(type, init));
    }
  };
  fireModifiers("keydown", modifiers);
  for (const phase of ["over", "enter", "move"]) firePair(phase, target);
  if (gesture === "drag") drag(target, drop);
  else if (gesture !== "hover") click(target, 1, gesture === "right_click" ? 2 : 0);
  if (gesture === "double_click") {
    click(target, 2, 0);
    fire("dblclick", target, { detail: 2 });
  }
  fireModifiers("keyup", []);
}
