// The chosen page: its picture, its request for help, and taking it over.

/** @import { OpenDialog, WatchedPage } from "./daemon.js" */
/** @import { Input } from "./takeover.js" */
import { call, refreshPicture } from "./daemon.js";
import { byId, nameOf, ownerOf, setText } from "./dom.js";
import { forwardKeyboard } from "./keyboard.js";
import { forwardPointer } from "./pointer.js";
import { Takeover } from "./takeover.js";

const PICTURE_WIDTH = 1920;
// A picture that was on its way when a dialog was answered still tells of that dialog.
const STALE_DIALOG_MS = 700;

const picture = /** @type {HTMLImageElement} */ (document.getElementById("picture"));
const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("dialog"));
const isTouch = matchMedia("(pointer: coarse)");

/** @type {WatchedPage | undefined} */
let page;
/** @type {Takeover | undefined} */
let takeover;
let dialogAnsweredAt = Number.NEGATIVE_INFINITY;

/** The page that the person holds, or is about to. */
export const heldPageId = () => takeover?.pageId;
const isHolding = () => Boolean(takeover?.hasBegun);

/** @param {Input} input */
function send(input) {
  if (input.phase !== "move" && input.phase !== "up") showProblem("");
  takeover?.send(input);
}

/** @param {string} message */
function showProblem(message) {
  setText(byId("problem"), message);
  byId("problem").hidden = !message;
}

/** @param {WatchedPage | undefined} chosen */
export function showPage(chosen) {
  if (chosen?.pageId !== page?.pageId) {
    picture.hidden = true;
    byId("address").value = chosen?.url ?? "";
    showProblem("");
  }
  page = chosen;
  render();
}

function render() {
  document.body.classList.toggle("is-holding", isHolding());
  byId("viewer").hidden = !page;
  if (!page) return;
  byId("no-picture").hidden = !picture.hidden;
  byId("request").hidden = !page.reasons.length;
  const verb = page.askers.length > 1 ? "need" : "needs";
  setText(
    byId("askers"),
    `${new Intl.ListFormat("en").format(page.askers.map(nameOf))} ${verb} you`,
  );
  setText(byId("reasons"), page.reasons.join("\n"));
  byId("decline").hidden = Boolean(takeover) || page.isHeld;
  byId("address").readOnly = !isHolding();
  const label = isHolding() ? "Hand back" : "Cancel";
  setText(byId("take"), takeover ? label : "Take over");
  byId("take").disabled = page.isHeld && !takeover;
  setText(byId("hint"), hintFor(page));
}

/** @param {WatchedPage} page */
function hintFor(page) {
  if (takeover?.isEnding) return "Handing back…";
  if (takeover && !takeover.hasBegun) return "Waiting for the agent's call to finish…";
  if (!takeover) {
    if (byId("take").disabled) return "Taken over in another window.";
    return `Watching ${ownerOf(page)}. Take over to click and type.`;
  }
  if (page.hasScript) {
    return "An agent has run a script on this page. Reload it before you type anything secret.";
  }
  if (isTouch.matches) return "Tap to click, swipe to scroll, hold to drag.";
  return document.activeElement === byId("keys")
    ? "Your keys go to the page, and are hidden from agents. Press Esc twice to leave it."
    : "The page is yours, and the agent waits. Click it, or Tab to it, to type.";
}

export async function refreshViewer() {
  const pageId = page?.pageId;
  if (!pageId || (document.hidden && !picture.hidden)) return;
  const got = await refreshPicture(picture, pageId, PICTURE_WIDTH, () => page?.pageId === pageId);
  if (!got) return;
  const isEditing = isHolding() && document.activeElement === byId("address");
  if (got.url && !isEditing && byId("address").value !== got.url) byId("address").value = got.url;
  if (isHolding()) showDialog(got.dialog);
  render();
}

/** @param {OpenDialog | null} asked */
function showDialog(asked) {
  if (!asked) return dialog.close();
  if (dialog.open || performance.now() - dialogAnsweredAt < STALE_DIALOG_MS) return;
  setText(byId("dialog-message"), asked.message);
  byId("dialog-text").hidden = asked.kind !== "prompt";
  byId("dialog-text").value = asked.suggestion;
  byId("dialog-cancel").hidden = asked.kind === "alert";
  dialog.showModal();
}

/** @param {boolean} accept */
function answerDialog(accept) {
  send({ type: "dialog", accept, text: accept ? byId("dialog-text").value : "" });
  byId("dialog-text").value = "";
  dialogAnsweredAt = performance.now();
  dialog.close();
}

function takeKeys() {
  // On a phone that would cover half the page, so there the keyboard has a button.
  if (isHolding() && !isTouch.matches) byId("keys").focus({ preventScroll: true });
}

/** @param {string} pageId */
function takeOver(pageId) {
  showProblem("");
  takeover = new Takeover(pageId, {
    onProblem: showProblem,
    onBegin() {
      render();
      takeKeys();
    },
    onEnd() {
      takeover = undefined;
      // The overview says so only a moment later.
      if (page) page.isHeld = false;
      dialog.close();
      render();
      byId("take").focus();
    },
  });
}

byId("take").onclick = () => {
  if (takeover) takeover.end();
  else if (page) takeOver(page.pageId);
  render();
};
byId("decline").onclick = () => call("answer", { pageId: page?.pageId, outcome: "declined" });
byId("back").onclick = () => send({ type: "navigate", way: "back" });
byId("reload").onclick = () => send({ type: "navigate", way: "reload" });
byId("address").onkeydown = (event) => {
  if (event.key !== "Enter" || !isHolding()) return;
  send({ type: "navigate", way: "goto", url: byId("address").value });
  byId("address").blur();
  takeKeys();
};
byId("keyboard").onclick = () => byId("keys").focus({ preventScroll: true });
byId("zoom").onclick = () => {
  const screen = byId("screen");
  byId("zoom").ariaPressed = String(screen.classList.toggle("is-zoomed"));
  screen.scrollLeft = (screen.scrollWidth - screen.clientWidth) / 2;
};
byId("dialog-accept").onclick = () => answerDialog(true);
byId("dialog-cancel").onclick = dialog.oncancel = () => answerDialog(false);
byId("dialog-text").onkeydown = (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  answerDialog(true);
};
picture.addEventListener("pointerdown", () => {
  // An unfinished word belongs where it was begun, and losing the focus finishes it.
  if (byId("keys").classList.contains("is-composing")) byId("keys").blur();
  takeKeys();
});
forwardPointer(picture, send, isHolding);
forwardKeyboard(byId("keys"), send, () => byId("take").focus());
