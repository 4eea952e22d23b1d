// @ts-nocheck
// biome-ignore-all lint: not yet typed
// Which elements a person can act on, and so get a ref.

import { escapeHtml } from "../capturing/html.js";
import {
  attribute,
  childrenOf,
  isA,
  isShown,
  NOT_TEXT,
  parentOf,
  rootsOf,
  squeeze,
  styleOf,
} from "../dom.js";
import { closestWithRef } from "../refs.js";

const ROLES =
  "button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem textbox searchbox combobox slider spinbutton";
export const EDITORS = ".monaco-editor,.CodeMirror,.cm-editor,.ace_editor";
// The elements through which a code editor takes keys, as opposed to the fields of its panels.
export const EDITOR_INPUTS =
  ".native-edit-context,.ime-text-area,textarea.inputarea,.cm-content,.ace_text-input,.CodeMirror > div > textarea,.CodeMirror-code";
const PANEL_CONTROLS = "input,textarea,select,button,[role=button],[role=checkbox]";
const CONTROLS =
  'a[href],button,input,select,textarea,summary,[contenteditable=""],[contenteditable=true],[contenteditable=plaintext-only],' +
  ROLES.split(" ")
    .map((role) => `[role=${role}]`)
    .join();
const HEADINGS = "h1,h2,h3,h4,h5,h6,[role=heading]";
// These listen for what is in them, or to be moved about.
const CONTAINERS =
  "form,dialog,nav,main," +
  "dialog alertdialog menu menubar listbox tablist tabpanel toolbar tree grid"
    .split(" ")
    .map((role) => `[role=${role}]`)
    .join();
const HANDLERS = ["onclick", "ondblclick", "oncontextmenu", "onmousedown", "ondrop"];
// Set by a browser that can list an element's listeners, to the kind of thing they are for.
const LISTENS = Symbol.for("cfxListens");

const mark = (name, value) =>
  ` data-cfx-${name}="${value.replace(/[&"<]/g, (each) => `&#${each.charCodeAt(0)};`)}"`;

// What stands for a name where no text shows: words for screen readers, a drawn sign or a colour.
function unseenName(element, style) {
  // Words for screen readers are in an element of their own, which the capture leaves out.
  if (element.innerText?.trim())
    return element.firstElementChild ? mark("name", squeeze(element.innerText).slice(0, 60)) : "";
  const drawn = [element, element.firstElementChild]
    .filter(Boolean)
    .map((each) => getComputedStyle(each, "::before").content);
  const sign = drawn.map((content) => /^"([^\p{Co}"]+)"$/u.exec(content)?.[1].trim()).find(Boolean);
  // A sheet of many icons is not named after this one.
  const background = /-\d/.test(style.backgroundPosition) ? "" : style.backgroundImage;
  const picture = /([\w-]+)\.\w+"\)/.exec(`${style.content} ${background}`.slice(0, 400))?.[1];
  const words = squeeze(element.textContent).slice(0, 60) || sign || picture;
  const paint = element.ownerSVGElement ? style.fill : style.backgroundColor;
  const colour = /^rgb\(/.test(paint) ? mark("colour", paint) : "";
  return (words ? mark("name", words) : "") + colour;
}

// A box or a radio that is not shown at all is worked through its label.
function labelMarks(label) {
  const field = label.control;
  if (
    !field ||
    !/^(checkbox|radio|file)$/.test(field.type) ||
    (isShown(field) && styleOf(field).display !== "none")
  )
    return null;
  return (
    mark("role", field.type === "file" ? "button" : field.type) +
    (field.checked ? mark("state", "checked") : "")
  );
}

// Where the browser lists no listeners, what jQuery, D3, Vue and Preact note on the element.
function hasLibraryListener(element) {
  const own = element.wrappedJSObject ?? element;
  const noted = (key) =>
    key === "__on"
      ? Array.from(own[key], (each) => each.type)
      : Object.keys(own[key]?.events ?? own[key] ?? {});
  const isMouse = (name) => /click|mouse(down|up)|contextmenu/i.test(name);
  return Object.keys(own).some((key) =>
    /^(jQuery\d+|__on|_vei|l)$/.test(key)
      ? noted(key).some(isMouse)
      : /^__on/.test(key) && isMouse(key),
  );
}

const listens = (element) =>
  element[LISTENS] ||
  HANDLERS.some((name) => element[name] || attribute(element, name) !== null) ||
  hasLibraryListener(element);

// A list that listens on behalf of its items.
function isDelegate(list) {
  const fewest = /^(ul|ol|tbody)$/.test(list?.localName) ? 1 : 3;
  if (
    !(list?.childElementCount >= fewest) ||
    list.localName === "body" ||
    !listens(list) ||
    list.querySelector(CONTROLS)
  )
    return false;
  const items = [...list.children];
  return (
    fewest === 1 ||
    items.every((item) => item.className === items[0].className && item.textContent.trim())
  );
}

// Whether it says anything besides what its controls and their labels say.
function hasOwnWords(element) {
  return childrenOf(element).some((child) => {
    if (child.nodeType !== 1) return child.nodeType === 3 && /[^\s\u200b]/.test(child.data);
    return (
      !NOT_TEXT.has(child.localName) &&
      !isA(child, `${CONTROLS},${EDITORS},label,legend,[aria-hidden=true]`) &&
      isShown(child) &&
      hasOwnWords(child)
    );
  });
}

const isInviting = (element, { cursor }) =>
  /pointer|move|grab|resize/.test(cursor) &&
  styleOf(parentOf(element) ?? element).cursor !== cursor;

function isHandMade(element, style) {
  const invites = isInviting(element, style);
  if (
    !(
      invites ||
      listens(element) ||
      attribute(element, "draggable") === "true" ||
      isDelegate(parentOf(element))
    )
  )
    return false;
  if (
    element.closest(`${CONTROLS},label[for],label:has(input)`) ||
    isA(element, `body,${CONTAINERS}`) ||
    isDelegate(element)
  )
    return false;
  const { width, height } = Element.prototype.getBoundingClientRect.call(element);
  // A large box, or one around a list, only listens for what is in it.
  const isLarge =
    width * height > (innerWidth * innerHeight) / 3 || element.textContent.length > 400;
  const isList =
    isA(element, "ul,ol,table,tbody") ||
    [...element.querySelectorAll(":scope > :is(ul,ol,table)")].some(isShown);
  if (width + height === 0 || (!invites && (isLarge || isList))) return false;
  const roots = [element, element.shadowRoot].filter(Boolean).flatMap((root) => rootsOf(root));
  const inner = roots.flatMap((root) => [...root.querySelectorAll(`${CONTROLS},${EDITORS}`)]);
  const isPanel = inner.length > 3 || (inner.length > 0 && element.innerText?.length > 150);
  if ((isPanel && !invites) || (inner.length > 0 && !hasOwnWords(element))) return false;
  // Of two that say the same, the inner one is where a person would click.
  const words = element.innerText?.trim();
  return (
    !words ||
    ![...element.children].some(
      (child) => child.innerText?.trim() === words && isHandMade(child, styleOf(child)),
    )
  );
}

// For what has no words: its size, and a shape's middle within its drawing.
function extentOf(element) {
  const { x, y, width, height } = Element.prototype.getBoundingClientRect.call(element);
  const outer = element.ownerSVGElement?.getBoundingClientRect();
  const at = outer
    ? ` at=${Math.round(x + width / 2 - outer.x)},${Math.round(y + height / 2 - outer.y)}`
    : "";
  return outer || Math.max(width, height) >= 60
    ? `size=${Math.round(width)}x${Math.round(height)}${at}`
    : "";
}

function fieldMarks(field) {
  // The stand-in that a drawn control keeps for its form.
  if (isA(field, '[aria-hidden=true][tabindex="-1"]')) return null;
  const label = squeeze(field.labels?.[0]?.textContent ?? "").slice(0, 60);
  // The browser says this in a bubble, which is no part of the page.
  const isRefused = field.getRootNode().activeElement === field && isA(field, ":is(:user-invalid)");
  return (
    (label ? mark("name", label) : "") + (isRefused ? mark("invalid", field.validationMessage) : "")
  );
}

function editorMarks(editor) {
  const lines = [...editor.querySelectorAll(".view-line,.CodeMirror-line,.cm-line,.ace_line")];
  lines.sort((a, b) => a.offsetTop - b.offsetTop);
  const shown = lines
    .map((line) => line.textContent)
    .join(" ")
    .replace(/\u200b/g, "");
  return (
    mark("role", "textbox") + mark("name", "Code editor") + mark("value", shown.slice(0, 5000))
  );
}

// `look` is the element's appearance. Gives attributes for a control, and null for anything else.
export function controlMarks(element, { style }) {
  const editor = element.closest(EDITORS);
  if (editor === element) return editorMarks(editor);
  if (editor && (!isA(element, PANEL_CONTROLS) || element.closest(EDITOR_INPUTS))) return null;
  if (isA(element, HEADINGS) && !element[LISTENS]) return "";
  if (isA(element, "[role=presentation],[role=none]") && element.parentElement?.closest(CONTROLS))
    return null;
  if (isA(element, "input,select,textarea")) return fieldMarks(element);
  // A component that says it is a button, around a real one.
  if (element.localName === "button" && element.getRootNode().host?.matches("[role=button]"))
    return null;
  if (isA(element, CONTROLS)) return element.isContentEditable ? "" : unseenName(element, style);
  if (element.localName === "label" && element.control) return labelMarks(element);
  const isSurface =
    element.localName === "canvas" || (element.localName === "svg" && element.clientWidth >= 100);
  if (isSurface) return mark("role", "canvas") + mark("state", extentOf(element));
  if (!isHandMade(element, style)) return isA(element, HEADINGS) ? "" : null;
  const drags = attribute(element, "draggable") === "true" || /move|grab|resize/.test(style.cursor);
  const state = `${drags ? "draggable" : ""} ${element.innerText?.trim() ? "" : extentOf(element)}`;
  return mark("role", "button") + mark("state", state) + unseenName(element, style);
}

// An old way to draw an icon moves its words off the button, which stays in plain sight.
export function iconMarks(element, look) {
  const { width, height } = Element.prototype.getBoundingClientRect.call(element);
  const isSeen =
    parseFloat(look.style.textIndent) < -900 &&
    Number(look.style.opacity) > 0.02 &&
    isShown(element) &&
    width > 4 &&
    height > 4;
  if (!isSeen || closestWithRef(element.parentElement, CONTROLS) || isA(element, HEADINGS))
    return null;
  const marks = controlMarks(element, look);
  const label =
    attribute(element, "aria-label") ||
    attribute(element, "title") ||
    element.value ||
    element.textContent;
  if (marks === null) return null;
  return (
    mark("role", "button") +
    (label.trim() ? mark("name", squeeze(label).slice(0, 60)) : "") +
    ` class="${escapeHtml(attribute(element, "class") ?? "")}"${marks}`
  );
}
