// Reading the DOM as it is rendered: through shadow roots, slots and same-origin frames.
//
// All of our scripts keep to the standard DOM, so that they run alike in Chromium, in Firefox and
// in an isolated world. `instanceof` fails across frames, so nodes are told apart by the functions
// here. Elements are typed as HTMLElement, though SVG and MathML ones lack `innerText` and `offset*`.

export const NOT_TEXT = new Set("script style noscript template link meta head".split(" "));

/**
 * Bound once, because looking a name up on the window is slow.
 * @type {(element: Element) => CSSStyleDeclaration}
 */
export const styleOf = (
  (compute) => (element) =>
    compute(element)
)(getComputedStyle.bind(window));

/**
 * Trims the text and collapses its white space.
 * @param {string} text
 */
export const squeeze = (text) => text.replace(/\s+/g, " ").trim();

/**
 * @param {Node} node
 * @returns {node is HTMLElement}
 */
export const isElement = (node) => node.nodeType === 1;

/**
 * @param {Node} node
 * @returns {node is Text}
 */
export const isText = (node) => node.nodeType === 3;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element | null | undefined} element
 * @param {Tag} tag
 * @returns {element is HTMLElementTagNameMap[Tag]}
 */
export const isTag = (element, tag) => element?.localName === tag;

/**
 * @param {Element} element
 * @returns {element is HTMLIFrameElement}
 */
export const isFrame = (element) => element.localName === "iframe" || element.localName === "frame";

/**
 * Whether the element is part of an SVG drawing, and not its outermost <svg>.
 * @param {Element} element
 */
export const isInSvg = (element) => Boolean(/** @type {SVGElement} */ (element).ownerSVGElement);

/**
 * Reads a property through its prototype. Read from the node, it could be shadowed by a form's
 * field named "firstChild" or an image named "title".
 * @template {Node} Owner
 * @template {keyof Owner} Name
 * @param {Owner} prototype
 * @param {Name} name
 * @returns {(node: Owner) => Owner[Name]}
 */
function getter(prototype, name) {
  const { get } = /** @type {{ get(): any }} */ (Object.getOwnPropertyDescriptor(prototype, name));
  return (node) => get.call(node);
}

export const firstChild = getter(Node.prototype, "firstChild");
const nextSibling = getter(Node.prototype, "nextSibling");
export const pageBody = getter(Document.prototype, "body");
export const pageTitle = getter(Document.prototype, "title");

// Methods can be shadowed in the same way.
const { matches, getAttribute, getBoundingClientRect } = Element.prototype;
export const getAttributeNames = Element.prototype.getAttributeNames;

/** @type {(element: Element, selector: string) => boolean} */
export const isA = (element, selector) => matches.call(element, selector);

/** @type {(element: Element, name: string) => string | null} */
export const attribute = (element, name) => getAttribute.call(element, name);

/** @type {(element: Element) => DOMRect} */
export const boxOf = (element) => getBoundingClientRect.call(element);

/**
 * The document or shadow root that the node is in, which is the scope of its ids.
 * @param {Node} node
 */
export const rootOf = (node) => /** @type {Document | ShadowRoot} */ (node.getRootNode());

/**
 * The element whose shadow root the node is in.
 * @param {Node} node
 */
export const hostOf = (node) =>
  /** @type {HTMLElement | undefined} */ (/** @type {ShadowRoot} */ (node.getRootNode()).host);

/**
 * The parent as it is rendered: a slot, an ordinary parent or a shadow root's host.
 * @param {Element | Text} node
 * @returns {HTMLElement | undefined}
 */
export const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? hostOf(node);

/**
 * Like `outer.contains(inner)`, but through slots and shadow roots.
 * @param {Element | null | undefined} outer
 * @param {Element | null | undefined} inner
 */
export function contains(outer, inner) {
  while (inner && inner !== outer) inner = parentOf(inner);
  return Boolean(inner);
}

/**
 * Like `element.closest`, but through slots and shadow roots.
 * @param {Element} element
 * @param {string} selector
 * @returns {HTMLElement | undefined}
 */
export function closestRendered(element, selector) {
  let found = /** @type {HTMLElement | undefined} */ (element);
  while (found && !isA(found, selector)) found = parentOf(found);
  return found;
}

// The local browser leaves a closed shadow root on its host under this key, in our world only.
const CLOSED_ROOT = Symbol.for("cfxClosedRoot");

/**
 * @param {Element} element
 * @returns {ShadowRoot | undefined}
 */
export const shadowRootOf = (element) => element.shadowRoot ?? Reflect.get(element, CLOSED_ROOT);

/**
 * The children as they are rendered, through shadow roots and slots.
 * @param {Element} element
 * @returns {Node[]}
 */
export function childrenOf(element) {
  if (isTag(element, "slot")) {
    const assigned = element.assignedNodes?.() ?? [];
    if (assigned.length) return assigned;
  }
  const children = [];
  const root = shadowRootOf(element);
  const parent = root?.host === element ? root : element;
  for (let child = firstChild(parent); child; child = nextSibling(child)) children.push(child);
  return children;
}

/** @param {Element} parent */
export const elementsIn = (parent) => childrenOf(parent).filter(isElement);

/**
 * `querySelectorAll`, as an array.
 * @template {Element} [Found=HTMLElement]
 * @param {ParentNode} root
 * @param {string} selector
 * @returns {NoInfer<Found>[]}
 */
export const select = (root, selector) =>
  /** @type {Found[]} */ ([...root.querySelectorAll(selector)]);

/**
 * Calls `visit` on each node in reading order. What it returns for an element is the state for
 * that element's children, and null skips them.
 * @template State
 * @param {Node} node
 * @param {State} state
 * @param {(node: Node, state: State) => State | null} visit
 */
export function walk(node, state, visit) {
  const inner = visit(node, state);
  if (!isElement(node) || inner === null) return;
  const children = isFrame(node) ? [node.contentDocument?.body] : childrenOf(node);
  for (const child of children) {
    if (child && !(isElement(child) && NOT_TEXT.has(child.localName))) walk(child, inner, visit);
  }
}

/**
 * `root`, and every open shadow root and same-origin frame's document under it.
 * @template {ParentNode} Root
 * @param {Root} root
 * @returns {(Root | Document | ShadowRoot)[]}
 */
export function rootsOf(root) {
  /** @type {(Root | Document | ShadowRoot)[]} */
  const roots = [root];
  for (const element of root.querySelectorAll("*")) {
    const inner = isFrame(element) ? element.contentDocument : element.shadowRoot;
    if (inner?.querySelectorAll) roots.push(...rootsOf(inner));
  }
  return roots;
}

/**
 * Like `select`, but also in shadow roots and same-origin frames.
 * @param {string} selector
 * @param {ParentNode} root
 */
export const queryAll = (selector, root = document) =>
  rootsOf(root).flatMap((each) => select(each, selector));
