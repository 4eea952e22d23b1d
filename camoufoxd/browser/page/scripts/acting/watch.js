// @ts-nocheck
// biome-ignore-all lint: not yet typed
// The gateway dismisses dialogs and choosers without a word, so the page's own functions are
// wrapped. The two sides talk through attributes, since they may be in different worlds.

function wrap() {
  const root = document.documentElement;
  const tell = (event) => {
    const told = JSON.parse(root.getAttribute("data-cfx-events")).slice(-20);
    root.setAttribute("data-cfx-events", JSON.stringify([...told, event]));
  };
  const replace = (owner, name, apply) => (owner[name] = new Proxy(owner[name], { apply }));
  // A popup that closed itself under one of our calls would take the whole session with it.
  replace(window, "close", () => tell({ kind: "close" }));
  for (const kind of ["alert", "confirm", "prompt"]) {
    replace(window, kind, (_, __, [message = "", suggested = ""]) => {
      const { accept, text } = JSON.parse(root.getAttribute("data-cfx-answer"));
      tell({ kind, message: String(message).slice(0, 500).toWellFormed(), accepted: accept });
      if (kind === "confirm") return accept;
      if (kind === "prompt") return accept ? (text ?? String(suggested)) : null;
    });
  }
  const choose = (input) => {
    if (!input.isConnected) root.append(Object.assign(input, { hidden: true }));
    input.setAttribute("data-cfx-chooser", "");
    tell({ kind: "chooser" });
  };
  replace(HTMLElement.prototype, "click", (click, element) =>
    element.type === "file" ? choose(element) : click.call(element),
  );
  addEventListener(
    "click",
    (event) => event.target.type === "file" && (event.preventDefault(), choose(event.target)),
    true,
  );
  root.setAttribute("data-cfx-events", "[]");
}

export function main({ accept, text }) {
  const root = document.documentElement;
  root.setAttribute("data-cfx-answer", JSON.stringify({ accept, text }));
  if (!root.hasAttribute("data-cfx-events")) {
    try {
      if (window.wrappedJSObject) window.eval(`(${wrap})()`);
      else wrap();
    } catch {
      // The page's policy forbids scripts from outside.
      return null;
    }
  }
  const events = JSON.parse(root.getAttribute("data-cfx-events"));
  root.setAttribute("data-cfx-events", "[]");
  return events;
}
