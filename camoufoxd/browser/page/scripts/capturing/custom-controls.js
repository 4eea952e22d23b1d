// Elements that a page has made into controls by script or style alone, such as a clickable <div>.

import { CONTAINERS, CONTROLS, EDITORS } from "../acting/controls.js";
import {
  attribute,
  boxOf,
  childrenOf,
  closestRendered,
  hostOf,
  isA,
  isElement,
  isText,
  NOT_TEXT,
  parentOf,
  queryAll,
  rootOf,
  select,
  styleOf,
} from "../dom.js";
import { isShown } from "../visibility.js";

const HANDLERS = ["onclick", "ondblclick", "oncontextmenu", "onmousedown", "ondrop"];
const TOOLTIPS =
  ":is([data-tooltip-content],[data-tippy-content],[data-bs-toggle=tooltip]):not([onclick])";
const MOUSE_EVENT = /click|mouse(down|up)|contextmenu/i;
// chromium/tabs/inspecting.py sets this on our isolated world's wrapper, which the page cannot see.
const HAS_LISTENER = Symbol.for("cfxListens");

/**
 * Whether the browser reported a mouse listener. A gateway never does.
 * @param {Element} element
 */
export const hasReportedListener = (element) => Boolean(Reflect.get(element, HAS_LISTENER));

/**
 * Whether D3, jQuery, Vue or Preact has noted a mouse listener in a property of the element.
 * @param {Element} element
 */
function hasLibraryListener(element) {
  // In Gecko's isolated world, the page's own properties are behind `wrappedJSObject`.
  const own = Reflect.get(element, "wrappedJSObject") ?? element;
  return Object.keys(own).some((key) => {
    if (key === "__on") return Array.from(own[key]).some((each) => MOUSE_EVENT.test(each.type));
    if (key.startsWith("__on")) return MOUSE_EVENT.test(key);
    if (!/^(jQuery\d+|_vei|l)$/.test(key)) return false;
    return Object.keys(own[key]?.events ?? own[key] ?? {}).some((name) => MOUSE_EVENT.test(name));
  });
}

/** @param {Element} element */
function hasListener(element) {
  return (
    hasReportedListener(element) ||
    HANDLERS.some((name) => Reflect.get(element, name) || attribute(element, name) !== null) ||
    hasLibraryListener(element)
  );
}

/**
 * Whether the element is a list that listens on behalf of its items.
 * @param {Element | undefined} list
 */
function delegatesEvents(list) {
  if (!list || list.localName === "body") return false;
  const isListTag = /^(ul|ol|tbody)$/.test(list.localName);
  if (list.childElementCount < (isListTag ? 1 : 3)) return false;
  if (!hasListener(list) || list.querySelector(CONTROLS)) return false;
  const items = [...list.children];
  return (
    isListTag ||
    items.every((item) => item.className === items[0].className && item.textContent.trim())
  );
}

/**
 * Whether the element says anything besides what its controls and their labels say.
 * @param {Element} element
 * @returns {boolean}
 */
function hasOwnWords(element) {
  return childrenOf(element).some((child) => {
    if (isText(child)) return /[^\s\u200b]/.test(child.data);
    if (!isElement(child) || NOT_TEXT.has(child.localName)) return false;
    if (isA(child, `${CONTROLS},${EDITORS},label,legend,[aria-hidden=true]`)) return false;
    return isShown(child) && hasOwnWords(child);
  });
}

/**
 * Whether the element sets a cursor that invites a click or a drag, and does not just inherit it.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function hasInvitingCursor(element, { cursor }) {
  return (
    /pointer|move|grab|resize/.test(cursor) &&
    styleOf(parentOf(element) ?? element).cursor !== cursor
  );
}

/**
 * Whether something in a list's item invites the click, so that the list listens for that.
 * @param {Element} item
 */
function hasClickablePart(item) {
  return select(item, "*").some((part) => isShown(part) && hasInvitingCursor(part, styleOf(part)));
}

/**
 * Tooltip libraries listen for clicks on the text that they explain.
 * @param {HTMLElement} element
 */
const isOnlyExplained = (element) => isA(element, TOOLTIPS) && Boolean(element.innerText?.trim());

/**
 * Such a label listens only to pass the focus on.
 * @param {Element} element
 */
function labelsAField(element) {
  const id = attribute(element, "id");
  const fields = ":is(input,fieldset,[role=combobox],[role=textbox],[role=radiogroup])";
  return Boolean(
    id && rootOf(element).querySelector(`${fields}[aria-labelledby~="${CSS.escape(id)}"]`),
  );
}

/**
 * A large box, a list or a panel of controls listens only for what is in it.
 * @param {HTMLElement} element
 * @param {DOMRect} box
 * @param {number} controls How many controls it holds.
 */
function isContainer(element, { width, height }, controls) {
  if (width * height > (innerWidth * innerHeight) / 3 || element.textContent.length > 400)
    return true;
  if (
    isA(element, "ul,ol,table,tbody") ||
    select(element, ":scope > :is(ul,ol,table)").some(isShown)
  )
    return true;
  return controls > 3 || (controls > 0 && element.innerText?.length > 150);
}

/**
 * Whether the element is a web component around one real control, or that control's label or frame.
 * @param {Element} element
 */
function wrapsOneControl(element) {
  const root =
    element.shadowRoot?.host === element ? element.shadowRoot : hostOf(element)?.shadowRoot;
  if (!root || select(root, CONTROLS).filter(isShown).length !== 1) return false;
  return root.host === element || isA(element, "label") || element.querySelector(CONTROLS) !== null;
}

/**
 * @param {HTMLElement} element
 * @param {CSSStyleDeclaration} style
 * @returns {boolean}
 */
export function isCustomControl(element, style) {
  const invites = hasInvitingCursor(element, style);
  // A dropdown may call itself a menu, and hold its items, while it is still closed.
  if (invites && isA(element, "[aria-haspopup]") && !closestRendered(element, CONTROLS))
    return true;
  const reacts =
    invites ||
    (hasListener(element) && !isOnlyExplained(element) && !labelsAField(element)) ||
    attribute(element, "draggable") === "true" ||
    (delegatesEvents(parentOf(element)) && !hasClickablePart(element));
  if (!reacts || closestRendered(element, `${CONTROLS},label[for],label:has(input)`)) return false;
  if (isA(element, CONTAINERS) || delegatesEvents(element)) return false;
  const box = boxOf(element);
  if (box.width + box.height === 0) return false;
  if (wrapsOneControl(element)) return false;
  const roots = element.shadowRoot?.host ? [element, element.shadowRoot] : [element];
  const controls = roots.flatMap((root) => queryAll(`${CONTROLS},${EDITORS}`, root)).length;
  if (!invites && isContainer(element, box, controls)) return false;
  if (controls > 0 && !hasOwnWords(element)) return false;
  // Of two that say the same, the inner one is where a person would click.
  const words = element.innerText?.trim();
  if (!words) return true;
  return !select(element, ":scope > *").some(
    (child) => child.innerText?.trim() === words && isCustomControl(child, styleOf(child)),
  );
}
