// @ts-nocheck
// biome-ignore-all lint: not yet typed
// The events of a mouse, for what a gateway has no route for. A page can tell them from real ones.

function fire(type, { element, x, y }, options = {}) {
  const view = element.ownerDocument.defaultView;
  const Kind = /^drag|drop/.test(type)
    ? view.DragEvent
    : /^pointer/.test(type)
      ? view.PointerEvent
      : view.MouseEvent;
  const always = {
    bubbles: !/enter$/.test(type) || /^drag/.test(type),
    cancelable: true,
    composed: true,
    view,
  };
  const where = {
    clientX: x,
    clientY: y,
    screenX: x,
    screenY: y,
    pointerId: 1,
    pointerType: "mouse",
    isPrimary: true,
  };
  const under =
    type === "dragend" ? element : (element.getRootNode().elementFromPoint?.(x, y) ?? element);
  return under.dispatchEvent(new Kind(type, { ...always, ...where, ...options }));
}

const both = (phase, at, options) =>
  ["pointer", "mouse"].forEach((kind) => fire(kind + phase, at, options));

function click(at, detail, button) {
  both("down", at, { detail, button, buttons: button || 1 });
  both("up", at, { detail, button });
  fire(button ? "contextmenu" : "click", at, { detail, button });
}

function drag(from, to) {
  both("down", from, { buttons: 1, detail: 1 });
  const source = from.element.closest("[draggable=true],a[href],img");
  const carrying = { dataTransfer: new DataTransfer() };
  if (source && fire("dragstart", from, carrying)) {
    fire("dragenter", to, carrying);
    if (!fire("dragover", to, carrying)) fire("drop", to, carrying);
    return fire("dragend", { ...to, element: source }, carrying);
  }
  for (let step = 1; step <= 10; step++) {
    const [x, y] = ["x", "y"].map((axis) => from[axis] + ((to[axis] - from[axis]) * step) / 10);
    both("move", { ...to, x, y }, { buttons: 1 });
  }
  both("up", to, { detail: 1 });
}

export function main({ gesture }) {
  const { target, drop } = document[Symbol.for("cfxAimed")];
  for (const phase of ["over", "enter", "move"]) both(phase, target);
  if (gesture === "drag") drag(target, drop);
  else if (gesture !== "hover") click(target, 1, gesture === "right_click" ? 2 : 0);
  if (gesture === "double_click") {
    click(target, 2, 0);
    fire("dblclick", target, { detail: 2 });
  }
  return true;
}
