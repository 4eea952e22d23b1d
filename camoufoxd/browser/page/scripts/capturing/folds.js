// Content that is hidden now, but that a click would show: tab panels, accordions and slides.

import {
  attribute,
  boxOf,
  elementsIn,
  isA,
  isTag,
  parentOf,
  rootOf,
  select,
  squeeze,
  styleOf,
} from "../dom.js";
import { memoize } from "../memoize.js";
import { isShown } from "../visibility.js";

/** @typedef {{ panel: Element, tab: Element }} TabPair */

const PANEL_CLASSES =
  /(^|[\s_-]|\bMui)(tab(bed|s)?[-_]*(pane|panel|content|block|item)|accordion|collapse)/i;
const SLIDES =
  "[aria-roledescription=slide],.slides section,.slides .fragment,.carousel-item,.remark-slide-container,.slide,.swiper-slide,.slick-slide";
const TOGGLES =
  '[aria-expanded=false]:not([aria-haspopup],[role=combobox]),button[class*="accordion" i],button[class*="collaps" i]';
const CONTROLLERS =
  "[aria-controls]:not([aria-haspopup]),[data-bs-target],[data-target],[data-tab],[role=tab]";
const CONTROLLER_ATTRIBUTES = [
  "aria-controls",
  "data-bs-target",
  "data-target",
  "data-tab",
  "href",
];
const READ_MORE = /^(read|show|see|view) (more|all|full|(\w+ )?details)\b.{0,20}$/i;
export const MENUS =
  "nav,header,aside,dialog,[role=navigation],[role=menu],[role=dialog],[role=listbox],[role=alert],[role=status]";

/**
 * The ids that some toggle or tab points to.
 * @type {(root: ParentNode) => Set<string | null>}
 */
const controlledIds = memoize((root) => {
  const ids = select(root, CONTROLLERS).flatMap((toggle) => {
    const values = CONTROLLER_ATTRIBUTES.map((name) => attribute(toggle, name));
    return values.join(" ").split(/[\s#]+/);
  });
  return new Set(ids.filter(Boolean));
});

/**
 * As a dialog or a menu does, which may get its role only once it is open.
 * @param {Element} element
 */
export const floats = (element) => /absolute|fixed/.test(styleOf(element).position);

/**
 * A block with a label or a copy button counts, and an essay with a <pre> in it does not.
 * @param {Element} element
 */
function isCodeBlock(element) {
  const code = element.localName === "pre" ? element : element.querySelector("pre");
  return (
    code !== null && squeeze(element.textContent).length - squeeze(code.textContent).length < 60
  );
}

/**
 * A hidden code block beside a shown one is the same example in another language.
 * @param {HTMLElement} element
 */
function isAlternativeCode(element) {
  if (!element.parentElement || !isCodeBlock(element)) return false;
  // An editor measures its font in such a box.
  if (styleOf(element).visibility !== "visible" && element.offsetWidth && !element.offsetHeight)
    return false;
  const siblings = elementsIn(element.parentElement);
  return siblings.some((other) => isShown(other) && other !== element && isCodeBlock(other));
}

/**
 * Some style sheets close <details> themselves, as they had to before browsers did.
 * @param {HTMLElement} element
 */
function isFoldedByDetails(element) {
  const details = element.parentElement;
  if (!isTag(details, "details") || details.open || element.hidden || element.style?.display)
    return false;
  return [...details.children].every(
    (part) => part.localName === "summary" || styleOf(part).display === "none",
  );
}

/**
 * Whether a hidden element's role, class or toggle says that a click would show it.
 * @param {HTMLElement} element
 */
export function canUnfold(element) {
  const role = attribute(element, "role") ?? "";
  if (element.localName === "dialog" || /dialog|menu|listbox/.test(role)) return false;
  if (role === "tabpanel" || attribute(element, "hidden") === "until-found") return true;
  if (PANEL_CLASSES.test(attribute(element, "class") ?? "")) return true;
  if (controlledIds(rootOf(element)).has(attribute(element, "id")) && !floats(element)) return true;
  return isFoldedByDetails(element) || isAlternativeCode(element);
}

// The rest guesses from a page's structure, where no role or class tells. It must be cautious: an
// error message that has not been given yet is hidden too.

/** @param {Element} panel */
const isOpen = (panel) => isShown(panel) && boxOf(panel).height > 1;

/** @param {Element[]} panels */
function showOneAtATime(panels) {
  return panels.filter(isOpen).length === 1 && !panels.some(floats) && !panels[0].closest(MENUS);
}

/**
 * The element whose id is in the tab's `href` or `onclick`.
 * @param {Element} tab
 */
function panelNamedBy(tab) {
  const href = attribute(tab, "href") ?? "";
  if (href.length > 1 && href[0] === "#") return document.getElementById(href.slice(1));
  const quoted = [...(attribute(tab, "onclick") ?? "").matchAll(/["']#?([\w-]+)["']/g)];
  return quoted.map(([, id]) => document.getElementById(id)).find(Boolean);
}

/**
 * Links or buttons in a row that point to sibling panels.
 * @returns {TabPair[]}
 */
function linkedTabs() {
  /** @type {Map<Element | undefined, Map<Element, Element>>} */
  const strips = new Map();
  for (const tab of select(document, 'a[href^="#"]:not([role],p a,dt a),[onclick]:not([role])')) {
    const panel = panelNamedBy(tab);
    if (!panel) continue;
    const item = parentOf(tab);
    const strip = item?.localName === "li" ? parentOf(item) : item;
    const tabByPanel = strips.get(strip) ?? new Map();
    strips.set(strip, tabByPanel.set(panel, tab));
  }
  return [...strips.values()].flatMap((tabByPanel) => {
    const panels = [...tabByPanel.keys()];
    const areSiblings = panels.length > 1 && new Set(panels.map(parentOf)).size === 1;
    if (!areSiblings || !showOneAtATime(panels)) return [];
    return [...tabByPanel].map(([panel, tab]) => ({ panel, tab }));
  });
}

/**
 * Tabs with no script: radio buttons, then as many panels, of which the chosen one shows.
 * @param {Element | undefined} container
 * @returns {TabPair[]}
 */
function radioTabsIn(container) {
  const parts = container ? elementsIn(container) : [];
  const radios = parts
    .filter((part) => isTag(part, "input"))
    .filter((input) => input.type === "radio");
  const chosen = radios.findIndex((radio) => radio.checked);
  if (chosen < 0) return [];
  const boxes = parts
    .slice(parts.indexOf(radios[0]))
    .filter((part) => /^(div|section|article)$/.test(part.localName));
  const panels = [boxes, ...boxes.map(elementsIn)].find(
    (group) => group.length === radios.length && isOpen(group[chosen]) && showOneAtATime(group),
  );
  return (panels ?? []).flatMap((panel, at) => {
    const tab = radios[at].labels?.[0];
    return tab ? [{ panel, tab }] : [];
  });
}

/** The panels that have no ARIA role, each with the tab that opens it. */
export function unmarkedTabs() {
  const radios = select(document, "input[type=radio] ~ input[type=radio]");
  const radioTabs = [...new Set(radios.map(parentOf))].flatMap(radioTabsIn);
  return [...linkedTabs(), ...radioTabs].filter(({ tab }) => isShown(tab));
}

/** @param {Element} element */
function isToggle(element) {
  if (isA(element, "h2,h3,h4,h5,h6,dt,[class*=question]") && styleOf(element).cursor === "pointer")
    return true;
  const onlyChild = element.childElementCount === 1 && element.firstElementChild;
  return isA(element, TOGGLES) || (onlyChild && isA(onlyChild, TOGGLES));
}

/** @param {Element | null | undefined} element */
function isReadMore(element) {
  if (!element || !isA(element, 'button,a:not([href]),a[href^="#"],a[href^="javascript:"]'))
    return false;
  return READ_MORE.test(squeeze(element.textContent)) && isShown(element);
}

/**
 * Whether a hidden element is a slide, or stands beside something that opens it.
 * @param {Element} element
 */
export function opensByClick(element) {
  if (isA(element, SLIDES)) return !/clone|duplicate/.test(attribute(element, "class") ?? "");
  if (floats(element) || element.closest(MENUS)) return false;
  const before = element.previousElementSibling;
  if (before && isShown(before) && isToggle(before)) return true;
  const after = element.nextElementSibling ?? element.parentElement?.nextElementSibling;
  return isReadMore(before) || isReadMore(after);
}
