// @ts-nocheck
// What is hidden now, but a click would show.

import { attribute, boxOf, elementsIn, isA, isShown, parentOf, squeeze, styleOf } from "../dom.js";
import { memoize } from "../memoize.js";

const TAB_PANEL =
  /(^|[\s_-]|\bMui)(tab(bed|s)?[-_]*(pane|panel|content|block|item)|accordion|collapse)/i;
const SLIDES =
  "[aria-roledescription=slide],.slides section,.slides .fragment,.carousel-item,.remark-slide-container,.slide,.swiper-slide,.slick-slide";
const TOGGLES =
  '[aria-expanded=false]:not([aria-haspopup],[role=combobox]),button[class*="accordion" i],button[class*="collaps" i]';
const READ_MORE = /^(read|show|see|view) (more|all|full)\b.{0,20}$/i;
const MENUS =
  "nav,header,aside,dialog,[role=navigation],[role=menu],[role=dialog],[role=listbox],[role=alert],[role=status]";

const controlledIds = memoize((root) => {
  const toggles = root.querySelectorAll(
    "[aria-controls]:not([aria-haspopup]),[data-bs-target],[data-target],[data-tab],[role=tab]",
  );
  const ids = [...toggles].flatMap((toggle) => {
    const named = ["aria-controls", "data-bs-target", "data-target", "data-tab", "href"].map(
      (name) => attribute(toggle, name),
    );
    return named.join(" ").split(/[\s#]+/);
  });
  return new Set(ids.filter(Boolean));
});
const isControlled = (element) =>
  controlledIds(element.getRootNode()).has(attribute(element, "id"));

// As a dialog or a menu does, which may get its role only once it is open.
const floats = (element) => /absolute|fixed/.test(styleOf(element).position);

const isCodeBlock = (element) => {
  const code = element.localName === "pre" ? element : element.querySelector("pre");
  // A block with a label or a copy button counts, and a hidden essay with a <pre> in it does not.
  return (
    Boolean(code) && squeeze(element.textContent).length - squeeze(code.textContent).length < 60
  );
};

// Some style sheets close <details> themselves, as they had to before browsers did.
function isFoldedByDetails(element) {
  const details = element.parentElement;
  if (details?.localName !== "details" || details.open || element.hidden || element.style?.display)
    return false;
  return [...details.children].every(
    (part) => part.localName === "summary" || styleOf(part).display === "none",
  );
}

export function canUnfold(element) {
  const role = attribute(element, "role");
  if (element.localName === "dialog" || /dialog|menu|listbox/.test(role ?? "")) return false;
  if (role === "tabpanel" || attribute(element, "hidden") === "until-found") return true;
  if (
    TAB_PANEL.test(attribute(element, "class") ?? "") ||
    (isControlled(element) && !floats(element))
  )
    return true;
  if (isFoldedByDetails(element)) return true;
  if (!element.parentElement || !isCodeBlock(element)) return false;
  // An editor measures its font in such a box.
  if (styleOf(element).visibility !== "visible" && element.offsetWidth && !element.offsetHeight)
    return false;
  const siblings = elementsIn(element.parentElement);
  return siblings.some((twin) => isShown(twin) && twin !== element && isCodeBlock(twin));
}

// The rest goes by how a page is built, where no role or name tells. A message that waits for
// its occasion is hidden too, and must not be read as if it had been given.

const isOpen = (panel) => isShown(panel) && boxOf(panel).height > 1;
const isUnderOthers = (panels) =>
  panels.filter(isOpen).length === 1 && !panels.some(floats) && !panels[0].closest(MENUS);

function panelNamedBy(tab) {
  const href = attribute(tab, "href") ?? "";
  if (href.length > 1 && href[0] === "#") return document.getElementById(href.slice(1));
  const quoted = [...(attribute(tab, "onclick") ?? "").matchAll(/["']#?([\w-]+)["']/g)];
  return quoted.map(([, id]) => document.getElementById(id)).find(Boolean);
}

// Links or buttons in a row that name siblings, of which one shows.
function linkedTabs() {
  const strips = new Map();
  for (const tab of document.querySelectorAll(
    'a[href^="#"]:not([role],p a,dt a),[onclick]:not([role])',
  )) {
    const [panel, item] = [panelNamedBy(tab), parentOf(tab)];
    const strip = item?.localName === "li" ? parentOf(item) : item;
    if (panel) (strips.get(strip) ?? strips.set(strip, new Map()).get(strip)).set(panel, tab);
  }
  return [...strips.values()].flatMap((tabs) => {
    const panels = [...tabs.keys()];
    const areSiblings =
      panels.length > 1 && panels.every((panel) => parentOf(panel) === parentOf(panels[0]));
    return areSiblings && isUnderOthers(panels) ? [...tabs] : [];
  });
}

// Tabs with no script: radio buttons, then as many panels, of which the chosen one shows.
function radioTabs() {
  const holders = new Set(
    [...document.querySelectorAll("input[type=radio] ~ input[type=radio]")].map(parentOf),
  );
  return [...holders].flatMap((holder) => {
    const parts = elementsIn(holder);
    const radios = parts.filter((part) => part.type === "radio");
    const boxes = parts
      .slice(parts.indexOf(radios[0]))
      .filter((part) => /^(div|section|article)$/.test(part.localName));
    const chosen = radios.findIndex((radio) => radio.checked);
    const fits = (panels) =>
      panels.length === radios.length &&
      chosen >= 0 &&
      isOpen(panels[chosen]) &&
      isUnderOthers(panels);
    const panels = [boxes, ...boxes.map(elementsIn)].find(fits) ?? [];
    return panels.map((panel, at) => [panel, radios[at].labels[0]]);
  });
}

// Each panel, and what is clicked for it.
export const plainTabs = () =>
  [...linkedTabs(), ...radioTabs()].filter(([, tab]) => tab && isShown(tab));

export function opensByClick(element) {
  if (isA(element, SLIDES)) return !/clone|duplicate/.test(attribute(element, "class") ?? "");
  if (floats(element) || element.closest(MENUS)) return false;
  const before = element.previousElementSibling;
  if (before && isShown(before)) {
    const isQuestion =
      isA(before, "h2,h3,h4,h5,h6,dt,[class*=question]") && styleOf(before).cursor === "pointer";
    if (
      isQuestion ||
      isA(before, TOGGLES) ||
      (before.childElementCount === 1 && isA(before.firstElementChild, TOGGLES))
    )
      return true;
  }
  const after = element.nextElementSibling ?? element.parentElement?.nextElementSibling;
  const staysHere = (toggle) =>
    isA(toggle, 'button,a:not([href]),a[href^="#"],a[href^="javascript:"]');
  return [before, after].some(
    (toggle) =>
      toggle && staysHere(toggle) && READ_MORE.test(squeeze(toggle.textContent)) && isShown(toggle),
  );
}
