// @ts-nocheck
// Reads or fills the field that was last aimed at.

import { attribute } from "../dom.js";
import { inputOf } from "./fields.js";

export function main({ paste }) {
  const { element } = document[Symbol.for("cfxAimed")].target;
  if (paste === undefined)
    return (
      attribute(element, "aria-valuenow") ?? (element.isConnected ? (element.value ?? null) : null)
    );
  // Typed text would be indented and its brackets closed. Pasted text is taken as it is.
  const event = new ClipboardEvent("paste", {
    bubbles: true,
    cancelable: true,
    clipboardData: new DataTransfer(),
    dataType: "text/plain",
    data: paste,
  });
  if (event.clipboardData.getData("text/plain") !== paste)
    event.clipboardData.setData("text/plain", paste);
  return inputOf(element).dispatchEvent(event) ? "ignored" : "taken";
}
