// @ts-nocheck
// Shared by the other scripts. All of them keep to standard DOM, keep their state in the
// page and set no timers, so that they run alike in Chromium, in Firefox and in an isolated world.

export const REF = "data-cfx-ref";
export const NOT_TEXT = new Set([
  "script",
  "style",
  "noscript",
  "template",
  "link",
  "meta",
  "head",
]);

// Looking a name up on the window is slow.
export const styleOf = (
  (compute) => (element) =>
    compute(element)
)(getComputedStyle.bind(window));
export const squeeze = (text) => text.replace(/\s+/g, " ").trim();
export const parentOf = (node) =>
  node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;
export const isFrame = (element) => element.localName === "iframe" || element.localName === "frame";

// Read through the prototype: a form's field named "children", or an image named "title", would
// stand in for the property.
const getter = (type, name) => {
  const get = Object.getOwnPropertyDescriptor(type.prototype, name).get;
  return (node) => get.call(node);
};
export const firstChild = getter(Node, "firstChild");
const nextSibling = getter(Node, "nextSibling");
export const pageBody = getter(Document, "body");
export const pageTitle = getter(Document, "title");
const { matches: matchesSelector, getAttribute } = Element.prototype;
export const getAttributeNames = Element.prototype.getAttributeNames;
export const isA = (element, selector) => matchesSelector.call(element, selector);
export const attribute = (element, name) => getAttribute.call(element, name);

// The children as they are shown, through shadow roots and slots.
export function childrenOf(element) {
  if (element.localName === "slot") {
    const assigned = element.assignedNodes?.() ?? [];
    if (assigned.length) return assigned;
  }
  const children = [];
  const parent = element.shadowRoot?.host === element ? element.shadowRoot : element;
  for (let child = firstChild(parent); child; child = nextSibling(child)) children.push(child);
  return children;
}

export const elementsIn = (parent) => childrenOf(parent).filter((node) => node.nodeType === 1);

export function isShown(element) {
  while (element && styleOf(element).display === "contents") {
    element = parentOf(element);
  }
  return !element || element.checkVisibility({ visibilityProperty: true });
}

// Trackers and consent plumbing live in frames too small to read.
export function isContentFrame(frame) {
  return frame.offsetWidth >= 100 && frame.offsetHeight >= 40 && isShown(frame);
}

// Calls `visit(node, state)` in reading order. What it returns for an element is the state of
// that element's children, and null skips them.
export function walk(node, state, visit) {
  const inner = visit(node, state);
  if (node.nodeType !== 1 || inner === null) return;
  const children = isFrame(node) ? [node.contentDocument?.body] : childrenOf(node);
  for (const child of children) {
    const skipped = !child || (child.nodeType === 1 && NOT_TEXT.has(child.localName));
    if (!skipped) walk(child, inner, visit);
  }
}

// The document, and every open shadow root and same-origin frame in it.
export function rootsOf(root) {
  const roots = [root];
  for (const element of root.querySelectorAll("*")) {
    const inner = isFrame(element) ? element.contentDocument : element.shadowRoot;
    if (inner?.querySelectorAll) roots.push(...rootsOf(inner));
  }
  return roots;
}

export const queryAll = (selector) =>
  rootsOf(document).flatMap((r) => [...r.querySelectorAll(selector)]);

// Frames that only the browser can look into. It finds them again by their place in this list.
export function handOver(frames, wanted) {
  if (wanted) globalThis.cfxFrames = frames;
}

export const boxOf = (element) => Element.prototype.getBoundingClientRect.call(element);
