// @ts-nocheck
// Says whose the field is that was last aimed at, or puts a secret into it.

import { announce } from "./fields.js";

export function main({ origin, value }) {
  const { element } = document[Symbol.for("cfxAimed")].target;
  // No page can forge its location. A blank frame has none, and belongs to the page that made it.
  const isOwn = [location.origin, "null"].includes(element.ownerDocument.location.origin);
  if (value === undefined) return isOwn ? location.origin : "";
  if (location.origin !== origin || !isOwn || !element.isConnected) return "moved";
  if (element.localName !== "input") return "not_an_input";
  // On a password field too, which a "show" button may turn into a plain one.
  element.style.setProperty("-webkit-text-security", "disc", "important");
  // Or going back would fill it in again.
  element.setAttribute("autocomplete", "off");
  for (const type of ["copy", "cut", "dragstart"])
    element.addEventListener(type, (event) => event.preventDefault(), true);
  // In one go and not by keys, which would follow the focus if a page around this one took it.
  Object.getOwnPropertyDescriptor(
    element.ownerDocument.defaultView.HTMLInputElement.prototype,
    "value",
  ).set.call(element, value);
  announce(element);
  element.dispatchEvent(new KeyboardEvent("keyup", { bubbles: true, composed: true }));
  return "typed";
}
