// @ts-nocheck
// biome-ignore-all lint: not yet typed
// The page as a person sees it, as HTML: without what is hidden, with shadow roots and frames.

import { controlMarks, iconMarks } from "../acting/controls.js";
import {
  attribute,
  childrenOf,
  firstChild,
  getAttributeNames,
  isContentFrame,
  isFrame,
  NOT_TEXT,
  pageBody,
  pageTitle,
  parentOf,
  squeeze,
  styleOf,
} from "../dom.js";
import { memoize } from "../memoize.js";
import { assignRef } from "../refs.js";
import { rememberFrames } from "../state.js";
import { canUnfold, opensByClick, plainTabs } from "./folds.js";
import { appearanceOf, hidesItsText, isHidden, isMathSource, willFadeIn } from "./hiding.js";
import { escapeHtml, INLINE, VOID } from "./html.js";
import {
  FIELD_TAGS,
  hasPicture,
  isCell,
  isDrawnByLabel,
  isHolder,
  isPlainToken,
  isUnseenField,
  meaningMarks,
  spokenLabel,
  standsApart,
  statedFacts,
} from "./meaning.js";
import { drawnTable } from "./tables.js";

// Their children are fallbacks that a browser does not show, or are read as raw text by a parser.
const EMPTIED = new Set("audio datalist noembed noframes object title video".split(" "));
const RENAMED = { xmp: "pre", listing: "pre", plaintext: "pre", frameset: "div", body: "div" };
const EDITOR_GUTTERS =
  ".margin-view-overlays,.CodeMirror-gutter-wrapper,.CodeMirror-gutters,.cm-gutters,.ace_gutter";
const TABLE_HOLDERS = new Set(["div", "section"]);
const LONGEST_TOKEN = 24;
const OURS = /^(data-cfx|on|style$|srcset$|srcdoc$|d$|value$|checked$|selected$)/;

const tagFor = memoize((name) =>
  Object.hasOwn(RENAMED, name) ? RENAMED[name] : /^[a-z][\w-]*$/i.test(name) ? name : "span",
);
const isKept = memoize((name) => !OURS.test(name) && /^[\w:-]+$/.test(name));

function fieldState(element, tag) {
  if (tag === "option") return element.selected ? " selected" : "";
  if (tag === "li") return element.value ? ` value="${element.value}"` : "";
  if (tag !== "input") return "";
  const isDotted =
    element.type === "password" ||
    (element.value && /disc|circle|square/.test(styleOf(element).webkitTextSecurity));
  const value = isDotted ? "•".repeat(element.value.length) : element.value;
  return ` value="${escapeHtml(value)}"${element.checked ? " checked" : ""}`;
}

function layoutHint(element, tag, look, context) {
  const { style, display } = look;
  if (FIELD_TAGS.has(tag))
    return !context.revealed && isUnseenField(element, tag, look) ? "unseen" : "";
  if (tag === "option" || tag === "optgroup") return "";
  const mayBeGutter =
    context.inCode ||
    (look.outer?.keepsSpaces && /^\s*\d+\s*$/.test(firstChild(element)?.data ?? ""));
  if (mayBeGutter && (style.userSelect ?? style.webkitUserSelect) === "none") return "gutter";
  if (!context.inCode) {
    const whiteSpace = style.whiteSpace;
    look.keepsSpaces =
      whiteSpace === "pre" || whiteSpace === "pre-wrap" || whiteSpace === "break-spaces";
    if (tag !== "pre" && whiteSpace === "pre") return "pre";
  }
  if (display === "inline") return tag === "div" ? "inline" : "";
  if (display === "table-cell" && INLINE.has(tag)) return "block";
  // The items of a flex row are reported as blocks, though they stand on one line.
  if (INLINE.has(tag))
    return /^(block|flex|grid|table-row|list-item)$/.test(display) && !context.inRow ? "block" : "";
  return tag === "div" && display.startsWith("inline") ? "inline" : "";
}

class Capture {
  constructor({ firstRef, frameToken }) {
    this.parts = [];
    this.closedFrames = [];
    this.refs = { next: firstRef };
    this.frameToken = frameToken;
    this.shownChars = 0;
    this.gutters = new Set(document.querySelectorAll(EDITOR_GUTTERS));
    // Monaco reuses its lines, and puts them in order only on the screen.
    this.shuffled = new Set(document.querySelectorAll(".view-lines"));
    // No text has come since the last line or block began.
    this.startsLine = true;
    this.lastText = "";
    this.lastParent = null;
    // On an open page the click can be made, and what it shows should then be news.
    this.guesses = !firstRef;
    const tabs = this.guesses ? plainTabs() : [];
    this.tabs = new Map(
      tabs.flatMap(([panel, tab], at) => [
        [panel, ` data-cfx-panel="${at}"`],
        [tab, ` data-cfx-tab="${at}"`],
      ]),
    );
  }

  unfolds(element) {
    return (
      canUnfold(element) || (this.guesses && (this.tabs.has(element) || opensByClick(element)))
    );
  }

  ref(element) {
    return assignRef(element, this.refs);
  }

  openTag(element, tag, look, context) {
    let text = `<${tag}`;
    const names = getAttributeNames.call(element);
    for (const name of names) {
      if (!isKept(name)) continue;
      const value = attribute(element, name) ?? "";
      if (value.startsWith("data:")) continue;
      const absolute =
        context.inFrame && /^(href|src|data)$/.test(name) && typeof element[name] === "string";
      text += ` ${name}="${escapeHtml(absolute ? element[name] : value)}"`;
    }
    look.isHolder = isHolder(element, tag, names.includes("role"));
    const hint = layoutHint(element, tag, look, context);
    if (hint) text += ` data-cfx="${hint}"`;
    if (!look.display.startsWith("inline") || tag === "br") this.startsLine = true;
    text += meaningMarks(element, tag, look, context, this.startsLine);
    if (this.tabs.size) text += this.tabs.get(element) ?? "";
    const marks = this.refs.next ? controlMarks(element, look) : null;
    if (marks !== null) text += ` data-cfx-ref="${this.ref(element)}"${marks}`;
    this.parts.push(`${text}${fieldState(element, tag)}>`);
    return hint;
  }

  frame(frame, context) {
    if (!isContentFrame(frame)) return;
    const inner = frame.contentDocument;
    // It may be a viewer, whose document is worth a link.
    const type = /pdf/.test(inner?.contentType) ? ' type="application/pdf"' : "";
    if (/^http/.test(frame.src))
      this.parts.push(`<iframe src="${escapeHtml(frame.src)}"${type}></iframe>`);
    const isBlank = inner?.URL === "about:blank" && /^http/.test(frame.src);
    if (inner?.body && !isBlank && /html|plain/.test(inner.contentType)) {
      this.parts.push("<div data-cfx-frame>");
      this.children(inner.body, appearanceOf(inner.body), { ...context, inFrame: true });
      this.parts.push("</div>");
    } else {
      this.parts.push(`<!--${this.frameToken}:${this.closedFrames.length}-->`);
      this.closedFrames.push(frame);
    }
  }

  element(element, context, outer) {
    const name = element.localName;
    if (name === "script" && element.type.startsWith("math/")) {
      const source = element.textContent.replaceAll("</", "< /");
      return this.parts.push(`<script type="${escapeHtml(element.type)}">${source}</script>`);
    }
    if (NOT_TEXT.has(name) || this.gutters.has(element)) return;
    const look = appearanceOf(element, outer);
    const isInvisible = look.isInvisible && !context.revealed;
    const hidden =
      !context.inMaths && name !== "option" && isHidden(element, name, look, context.folded);
    if (hidden || isInvisible) {
      if (isMathSource(element)) context = { ...context, inMaths: true };
      else if (this.unfolds(element) || (!hidden && willFadeIn(element, look.style))) {
        context = { ...context, folded: true, revealed: isInvisible || context.revealed };
      } else if (look.display !== "none" && isCell(element, name))
        return this.unseenCell(element, name, hidden ? null : look, context);
      else if (hidden) return this.trace(element, look, context);
      // Its own attributes are unseen, but a child can be made visible again.
      else return this.children(element, look, context);
    }
    if (isFrame(element)) return this.frame(element, context);
    const tag = tagFor(name);
    const mayBeTable =
      this.guesses &&
      !context.inCode &&
      !context.folded &&
      TABLE_HOLDERS.has(name) &&
      !attribute(element, "role");
    const rows = mayBeTable ? drawnTable(element, look) : null;
    const hint = this.openTag(element, tag, look, context);
    if (VOID.has(tag)) return;
    // A parser drops the first line break after these tags, so it gets one to drop.
    if (tag === "pre" && firstChild(element)?.data?.startsWith("\n")) this.parts.push("\n");
    if (name === "textarea") this.parts.push(escapeHtml(element.value));
    else if (rows) this.table(rows, context);
    // A grid that is painted keeps the rows in view as a table too.
    else if (name === "canvas")
      for (const grid of element.querySelectorAll(":scope > table[role=grid]"))
        this.element(grid, context, look);
    else if (!EMPTIED.has(name) || (name === "title" && element.ownerSVGElement)) {
      const inCode = context.inCode || tag === "pre" || hint === "pre";
      const inRow = look.display.endsWith("flex") && look.style.flexDirection.startsWith("row");
      const inMaths = context.inMaths || name === "math";
      const folded = context.folded || (name === "details" && !element.open);
      const { inFrame, revealed } = context;
      const inHolder = context.inHolder || look.isHolder;
      const inItem = context.inItem || name === "li";
      this.children(
        element,
        look,
        { inCode, inRow, inMaths, folded, inFrame, revealed, inHolder, inItem },
        name,
      );
    }
    this.parts.push(`</${tag}>`);
  }

  table(rows, context) {
    this.parts.push("<div role=table>");
    for (const row of rows) {
      const role = row === rows[0] ? "columnheader" : "cell";
      const holder = parentOf(row[0]);
      const outer = appearanceOf(holder);
      this.parts.push("<div role=row>");
      for (const cell of isHidden(holder, holder.localName, outer, false) ? [] : row) {
        this.parts.push(`<div role=${role}>`);
        this.element(cell, { ...context, inHolder: true, inRow: false }, outer);
        this.parts.push("</div>");
      }
      this.parts.push("</div>");
    }
    this.parts.push("</div>");
  }

  // A hidden element is still a place that a fragment can name, and may be an icon's label.
  trace(element, look, context) {
    if (/^(table|t(head|body|foot|r)|select)$/.test(element.parentElement?.localName)) return;
    if (element.localName === "input" && isDrawnByLabel(element, context)) {
      this.parts.push(`<input type="checkbox"${element.checked ? " checked" : ""}>`);
    }
    const icon = this.refs.next && look.display !== "none" ? iconMarks(element, look) : null;
    if (icon) this.parts.push(`<span data-cfx-ref="${this.ref(element)}"${icon}></span>`);
    const [id, label] = [attribute(element, "id"), context.inHolder && spokenLabel(element, look)];
    const marks =
      (id ? ` id="${escapeHtml(id)}"` : "") +
      (label ? ` data-cfx-label="${escapeHtml(label)}"` : "");
    // An old way to draw an icon moves its words off the background picture.
    const drawn = label && hasPicture(look.style) ? ' data-cfx-drawn=""' : "";
    if (marks) this.parts.push(`<span data-cfx="gone"${marks}${drawn}></span>`);
  }

  // It cannot be seen, but keeps the cells after it in their columns. With `look`, a child may show.
  unseenCell(element, name, look, context) {
    const kept = ["role", "colspan", "rowspan", "aria-colindex"].filter((each) =>
      attribute(element, each),
    );
    const tag = tagFor(name);
    this.parts.push(
      `<${tag}${kept.map((each) => ` ${each}="${escapeHtml(attribute(element, each))}"`).join("")}>`,
    );
    if (look) this.children(element, look, context);
    this.parts.push(`</${tag}>`);
  }

  children(parent, look, context, name) {
    // Most elements hold only text, which is far quicker to take without touching its node.
    if (INLINE.has(name) && !parent.firstElementChild && !parent.shadowRoot) {
      return this.text(parent.textContent, parent, look, context);
    }
    const tokens = context.inCode ? new Set() : null;
    const children = childrenOf(parent);
    if (this.shuffled.has(parent)) children.sort((a, b) => (a.offsetTop ?? 0) - (b.offsetTop ?? 0));
    let touches = false;
    for (const child of children) {
      const type = child.nodeType;
      if (type === 3) this.text(child.data, parent, look, context);
      else if (type === 1 && tokens) this.token(child, context, look, tokens);
      else if (type === 1) {
        if (touches && !this.startsLine && standsApart(child, this.lastParent, this.lastText))
          this.parts.push(" ");
        this.element(child, context, look);
      }
      if (type !== 8) touches = type === 1;
    }
  }

  // A highlighter's short tokens are a third of a manual's elements. Once one has proved to be
  // plain text, its siblings of that class are taken for the same.
  token(element, context, outer, plainClasses) {
    const isToken =
      isPlainToken(element, element.localName) && !element.firstElementChild && !element.shadowRoot;
    const text = isToken ? element.textContent : "";
    if (!text || text.length > LONGEST_TOKEN || text.includes("\n"))
      return this.element(element, context, outer);
    const names = element.className;
    const plain = `<span class="${escapeHtml(names)}">${escapeHtml(text)}</span>`;
    if (plainClasses.has(names)) {
      this.parts.push(plain);
      this.shownChars += text.length;
      this.startsLine &&= !text.trim();
      return;
    }
    const start = this.parts.length;
    this.element(element, context, outer);
    if (text.trim() && this.parts.slice(start).join("") === plain) plainClasses.add(names);
  }

  text(text, parent, look, context) {
    const shown = text.trim().length;
    if (
      shown &&
      (look.hidesText ??= !context.inMaths && !context.revealed && hidesItsText(parent, look))
    )
      return;
    this.parts.push(escapeHtml(text));
    this.shownChars += shown;
    if (text) {
      this.lastText = text;
      this.lastParent = parent;
    }
    if (shown) this.startsLine = text.endsWith("\n");
    else this.startsLine ||= text.includes("\n") && context.inCode;
  }
}

function requestedUrls() {
  const named = [...document.querySelectorAll("iframe[src]")].map((frame) => frame.src);
  return [
    ...new Set([...performance.getEntriesByType("resource").map((entry) => entry.name), ...named]),
  ];
}

// Where the scripts drew next to nothing, what the page offers to browsers without scripts.
function scriptlessVersion(capture) {
  if (capture.shownChars >= 300 || capture.closedFrames.length) return "";
  const offered = [...document.querySelectorAll("body noscript")]
    .map((each) => each.textContent)
    .join("");
  return squeeze(offered.replace(/<[^<>]*>/g, "")).length >= 1000 ? offered : "";
}

export function main({ plain, maxChars, firstRef, frameToken, asFrame, keepFrames }) {
  const capture = new Capture({ firstRef, frameToken });
  const [body, root] = [pageBody(document), document.documentElement];
  let scriptless = "";
  if (plain) capture.parts.push(root.outerHTML);
  else if (asFrame) {
    if (body) capture.children(body, appearanceOf(body), { inFrame: true });
  } else {
    const base = document.querySelector("base[href]")
      ? `<base href="${escapeHtml(document.baseURI)}">`
      : "";
    const head = `<head><title>${escapeHtml(pageTitle(document))}</title>${base}${statedFacts()}</head>`;
    capture.parts.push(
      `<!doctype html><html data-cfx-rendered lang="${escapeHtml(root?.lang ?? "")}">${head}`,
    );
    if (body) {
      // The body's own style is passed over: pages hide it whole until their fonts or tests load.
      const look = appearanceOf(body);
      capture.openTag(body, "body", look, {});
      capture.children(body, look, { revealed: look.isInvisible });
    }
    capture.parts.push("</body></html>");
    // That version has no computed styles, so it is not marked as rendered.
    if (!firstRef) scriptless = scriptlessVersion(capture);
    if (scriptless) capture.parts = [`<!doctype html><html>${head}<body>${scriptless}`];
  }
  const html = capture.parts.join("");
  if (keepFrames) rememberFrames(capture.closedFrames);
  return {
    // Half a surrogate pair cannot be encoded further on.
    html:
      html.length > maxChars ? null : html.isWellFormed?.() ? html : html.replace(/\p{Cs}/gu, ""),
    document: performance.timeOrigin,
    address: location.href,
    frames: capture.closedFrames.map((frame) => frame.src),
    isScriptless: Boolean(scriptless),
    nextRef: capture.refs.next,
    requested: keepFrames ? [] : requestedUrls().slice(0, 1000),
  };
}
