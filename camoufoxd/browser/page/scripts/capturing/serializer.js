// Walks the rendered tree and writes the HTML of what a person can see.

import {
  attribute,
  childrenOf,
  getAttributeNames,
  isElement,
  isFrame,
  isInSvg,
  isTag,
  isText,
  NOT_TEXT,
  parentOf,
  select,
  shadowRootOf,
} from "../dom.js";
import { assignRef } from "../refs.js";
import { isContentFrame, isUsableFrame } from "../visibility.js";
import { appearanceOf } from "./appearance.js";
import { copiedAttributes, stateAttributes } from "./attributes.js";
import { controlMarks, editorFrameMarks } from "./control-marks.js";
import { canUnfold, opensByClick, unmarkedTabs } from "./folds.js";
import { hidesItsText, isHidden, isMathSource, willFadeIn } from "./hiding.js";
import { attributeHtml, escapeHtml, INLINE, mark, tagFor, VOID } from "./html.js";
import {
  isCell,
  isCellOrButton,
  isSyntaxToken,
  layoutHint,
  leadingText,
  meaningMarks,
  standsApart,
} from "./meaning.js";
import { findBackdrop, isInFront } from "./overlays.js";
import { cellAttributes, mathScript, placeholder } from "./remnants.js";
import { cssTable } from "./tables.js";
import { mayHideRoot } from "./unread.js";

/** @import { Appearance, Context } from "./appearance.js" */

// Their children are fallbacks that a browser does not show, or are read as raw text by a parser.
const EMPTIED = new Set("audio datalist noembed noframes object title video".split(" "));
const EDITOR_GUTTERS =
  ".margin-view-overlays,.CodeMirror-gutter-wrapper,.CodeMirror-gutters,.cm-gutters,.ace_gutter";
const MAX_TOKEN_CHARS = 24;

/** @param {Node} node */
const topOf = (node) => (isElement(node) ? node.offsetTop : 0);

/** @param {Element} element */
function isInClosedDetails({ localName, parentElement }) {
  return isTag(parentElement, "details") && !parentElement.open && localName !== "summary";
}

export class Serializer {
  /**
   * The frames that a script cannot look into, in the order of their placeholders.
   * @type {HTMLIFrameElement[]}
   */
  closedFrames = [];
  /**
   * The elements that may have a closed shadow root.
   * @type {Element[]}
   */
  possibleHosts = [];
  shownChars = 0;

  /** @type {string[]} */
  #parts = [];
  #frameToken;
  /** @type {HTMLElement | null} */
  #backdrop = null;
  #gutters = new Set(select(document, EDITOR_GUTTERS));
  // Monaco reuses its lines, and puts them in order only on the screen.
  #unorderedLines = new Set(select(document, ".view-lines"));
  /** @type {Map<Element, string>} */
  #tabMarks = new Map();
  // No text has come since the last line or block began.
  #startsLine = true;
  #lastText = "";
  /** @type {Element | null} */
  #lastTextParent = null;

  /**
   * @param {number} firstRef The number for the next ref, or 0 to give out none.
   * @param {string} frameToken
   * @param {boolean} forRecords Whether to give font sizes, which tell a price from its cents.
   */
  constructor(firstRef, frameToken, forRecords = false) {
    this.forRecords = forRecords;
    this.refs = { next: firstRef };
    this.#frameToken = frameToken;
    // On an open page we do not guess at what a click would show: the caller can make the click.
    this.isOpenPage = firstRef > 0;
    if (this.isOpenPage) return;
    for (const [number, { panel, tab }] of unmarkedTabs().entries()) {
      this.#tabMarks.set(panel, mark("panel", String(number)));
      this.#tabMarks.set(tab, mark("tab", String(number)));
    }
  }

  html() {
    return this.#parts.join("");
  }

  /**
   * The body's own style is ignored: pages hide it whole until their fonts or experiments load.
   * @param {HTMLElement} body
   */
  writeBody(body) {
    if (this.isOpenPage) this.#backdrop = findBackdrop();
    const appearance = appearanceOf(body);
    this.#openTag(body, "body", appearance, {});
    this.#children(body, appearance, { ignoresVisibility: appearance.isInvisible });
  }

  /**
   * @param {HTMLElement} body
   * @param {Context} context
   */
  writeFrameBody(body, context) {
    // An editor may be the whole of its frame.
    const isEditor = this.isOpenPage && body.isContentEditable;
    if (isEditor)
      this.#parts.push(`<div${mark("ref", assignRef(body, this.refs))}${editorFrameMarks(body)}>`);
    this.#children(body, appearanceOf(body), { ...context, inFrame: true });
    if (isEditor) this.#parts.push("</div>");
  }

  /**
   * @param {HTMLElement} element
   * @param {Context} context
   * @param {Appearance} parent
   */
  #element(element, context, parent) {
    const name = element.localName;
    if (this.isOpenPage && isInClosedDetails(element)) return;
    if (name === "script") this.#parts.push(mathScript(element));
    if (NOT_TEXT.has(name) || this.#gutters.has(element)) return;
    const appearance = appearanceOf(element, parent);
    const isInvisible = appearance.isInvisible && !context.ignoresVisibility;
    const isField = name === "input" || name === "select";
    const hidden =
      !context.inMaths &&
      name !== "option" &&
      isHidden(element, appearance, isField, context.isFolded);

    if (!hidden && !isInvisible) {
      this.#shown(element, name, appearance, context);
    } else if (isMathSource(element)) {
      this.#shown(element, name, appearance, { ...context, inMaths: true });
    } else if (this.#unfolds(element) || (!hidden && willFadeIn(element, appearance.style))) {
      const ignoresVisibility = isInvisible || context.ignoresVisibility;
      this.#shown(element, name, appearance, { ...context, isFolded: true, ignoresVisibility });
    } else if (appearance.display !== "none" && isCell(name, attribute(element, "role"))) {
      this.#unseenCell(element, hidden ? null : appearance, context);
    } else if (hidden) {
      this.#parts.push(
        placeholder(element, appearance, context, this.isOpenPage ? this.refs : null),
      );
    } else {
      // The element is invisible, but a child can be made visible again.
      this.#children(element, appearance, context);
    }
  }

  /** @param {HTMLElement} element */
  #unfolds(element) {
    if (this.isOpenPage) return false;
    return canUnfold(element) || this.#tabMarks.has(element) || opensByClick(element);
  }

  /**
   * @param {HTMLElement} element
   * @param {string} name
   * @param {Appearance} appearance
   * @param {Context} context
   */
  #shown(element, name, appearance, context) {
    if (isFrame(element)) return this.#frame(element, context);
    if (mayHideRoot(element)) this.possibleHosts.push(element);
    const tag = tagFor(name);
    const hint = this.#openTag(element, tag, appearance, context);
    if (VOID.has(tag)) return;
    // A parser drops the first line break after <pre>, so it gets one to drop.
    if (tag === "pre" && leadingText(element).startsWith("\n")) this.#parts.push("\n");
    const rows = this.#mayBeTable(element, name, context) ? cssTable(element, appearance) : null;
    if (rows) {
      this.#table(rows, context);
    } else if (name === "textarea") {
      this.#parts.push(escapeHtml(/** @type {HTMLTextAreaElement} */ (element).value));
    } else if (name === "canvas") {
      // A data grid that is painted keeps the rows in view as a table too.
      for (const grid of select(element, ":scope > table[role=grid]"))
        this.#element(grid, context, appearance);
    } else if (!EMPTIED.has(name) || (name === "title" && isInSvg(element))) {
      const inner = {
        inCode: context.inCode || tag === "pre" || hint === "pre",
        inFlexRow:
          appearance.display.endsWith("flex") && appearance.style.flexDirection.startsWith("row"),
        inMaths: context.inMaths || name === "math" || name === "mjx-math",
        inFrame: context.inFrame,
        inCellOrButton: context.inCellOrButton || appearance.isCellOrButton,
        inListItem: context.inListItem || name === "li",
        isFolded: context.isFolded || (name === "details" && attribute(element, "open") === null),
        ignoresVisibility: context.ignoresVisibility,
      };
      // Most inline elements hold only text, which is far quicker to take without its node.
      const isOnlyText = INLINE.has(name) && !element.firstElementChild && !shadowRootOf(element);
      if (isOnlyText) this.#text(element.textContent, element, appearance, inner);
      else this.#children(element, appearance, inner);
    }
    this.#parts.push(`</${tag}>`);
  }

  /**
   * Returns the element's layout hint.
   * @param {HTMLElement} element
   * @param {string} tag
   * @param {Appearance} appearance
   * @param {Context} context
   */
  #openTag(element, tag, appearance, context) {
    const names = getAttributeNames.call(element);
    let html = `<${tag}${copiedAttributes(element, names, context.inFrame)}`;
    const role = names.includes("role") ? attribute(element, "role") : null;
    appearance.isCellOrButton = isCellOrButton(tag, role);
    const hint = layoutHint(element, tag, appearance, context);
    if (hint) html += attributeHtml("data-cfx", hint);
    if (!appearance.display.startsWith("inline") || tag === "br") this.#startsLine = true;
    html += meaningMarks(element, tag, appearance, context, this.#startsLine);
    if (this.forRecords) html += mark("font", String(parseInt(appearance.style.fontSize, 10)));
    if (this.#tabMarks.size) html += this.#tabMarks.get(element) ?? "";
    if (this.#backdrop && isInFront(element, appearance.style, this.#backdrop))
      html += mark("front", "");
    const marks = this.isOpenPage ? controlMarks(element, appearance.style) : null;
    if (marks !== null) html += mark("ref", assignRef(element, this.refs)) + marks;
    this.#parts.push(`${html}${stateAttributes(element, tag)}>`);
    return hint;
  }

  /**
   * @param {HTMLIFrameElement} frame
   * @param {Context} context
   */
  #frame(frame, context) {
    if (!(this.isOpenPage ? isUsableFrame(frame) : isContentFrame(frame))) return;
    const inner = frame.contentDocument;
    const hasAddress = frame.src.startsWith("http");
    if (hasAddress) {
      // It may be a viewer, whose document is worth a link.
      const type = inner?.contentType.includes("pdf") ? ' type="application/pdf"' : "";
      this.#parts.push(`<iframe${attributeHtml("src", frame.src)}${type}></iframe>`);
    }
    const hasNotLoaded = hasAddress && inner?.URL === "about:blank";
    if (inner?.body && !hasNotLoaded && /html|plain/.test(inner.contentType)) {
      this.#parts.push("<div data-cfx-frame>");
      this.writeFrameBody(inner.body, context);
      this.#parts.push("</div>");
    } else {
      this.#parts.push(`<!--${this.#frameToken}:${this.closedFrames.length}-->`);
      this.closedFrames.push(frame);
    }
  }

  /**
   * @param {Element} element
   * @param {string} name
   * @param {Context} context
   */
  #mayBeTable(element, name, context) {
    if (this.isOpenPage || context.inCode || context.isFolded) return false;
    return (name === "div" || name === "section") && !attribute(element, "role");
  }

  /**
   * @param {HTMLElement[][]} rows
   * @param {Context} context
   */
  #table(rows, context) {
    const inCell = { ...context, inCellOrButton: true, inFlexRow: false };
    this.#parts.push("<div role=table>");
    for (const row of rows) {
      const role = row === rows[0] ? "columnheader" : "cell";
      const parent = /** @type {HTMLElement} */ (parentOf(row[0]));
      const appearance = appearanceOf(parent);
      this.#parts.push("<div role=row>");
      for (const cell of isHidden(parent, appearance) ? [] : row) {
        this.#parts.push(`<div role=${role}>`);
        this.#element(cell, inCell, appearance);
        this.#parts.push("</div>");
      }
      this.#parts.push("</div>");
    }
    this.#parts.push("</div>");
  }

  /**
   * A cell that cannot be seen still keeps the cells after it in their columns.
   * @param {HTMLElement} cell
   * @param {Appearance | null} appearance Null where none of its children can show either.
   * @param {Context} context
   */
  #unseenCell(cell, appearance, context) {
    const tag = tagFor(cell.localName);
    this.#parts.push(`<${tag}${cellAttributes(cell)}>`);
    if (appearance) this.#children(cell, appearance, context);
    this.#parts.push(`</${tag}>`);
  }

  /**
   * @param {HTMLElement} parent
   * @param {Appearance} appearance
   * @param {Context} context
   */
  #children(parent, appearance, context) {
    const plainClasses = context.inCode ? new Set() : null;
    const children = childrenOf(parent);
    if (this.#unorderedLines.has(parent)) children.sort((a, b) => topOf(a) - topOf(b));
    let followsElement = false;
    for (const child of children) {
      if (isText(child)) {
        this.#text(child.data, parent, appearance, context);
        followsElement = false;
      } else if (isElement(child) && plainClasses) {
        this.#codeElement(child, context, appearance, plainClasses);
      } else if (isElement(child)) {
        if (followsElement && this.#needsSpaceBefore(child)) this.#parts.push(" ");
        this.#element(child, context, appearance);
        followsElement = true;
      }
    }
  }

  /** @param {Element} element */
  #needsSpaceBefore(element) {
    if (this.#startsLine || !this.#lastTextParent) return false;
    return standsApart(element, this.#lastTextParent, this.#lastText);
  }

  /**
   * A highlighter's short tokens are a third of a manual's elements. Once one has proved to be
   * plain visible text, its siblings of the same class are written without reading their style.
   * @param {HTMLElement} element
   * @param {Context} context
   * @param {Appearance} parent
   * @param {Set<string>} plainClasses
   */
  #codeElement(element, context, parent, plainClasses) {
    const isToken = isSyntaxToken(element) && !element.firstElementChild && !element.shadowRoot;
    const text = isToken ? element.textContent : "";
    if (!text || text.length > MAX_TOKEN_CHARS || text.includes("\n")) {
      this.#element(element, context, parent);
      return;
    }
    const { className } = element;
    const plain = `<span${attributeHtml("class", className)}>${escapeHtml(text)}</span>`;
    if (plainClasses.has(className)) {
      this.#parts.push(plain);
      this.shownChars += text.length;
      this.#startsLine &&= !text.trim();
      return;
    }
    const start = this.#parts.length;
    this.#element(element, context, parent);
    if (text.trim() && this.#parts.slice(start).join("") === plain) plainClasses.add(className);
  }

  /**
   * @param {string} text
   * @param {HTMLElement} parent
   * @param {Appearance} appearance
   * @param {Context} context
   */
  #text(text, parent, appearance, context) {
    const chars = text.trim().length;
    if (chars) {
      appearance.hidesText ??=
        !context.inMaths && !context.ignoresVisibility && hidesItsText(parent, appearance);
      if (appearance.hidesText) return;
    }
    this.#parts.push(escapeHtml(text));
    this.shownChars += chars;
    if (text) {
      this.#lastText = text;
      this.#lastTextParent = parent;
    }
    if (chars) this.#startsLine = text.endsWith("\n");
    else if (context.inCode && text.includes("\n")) this.#startsLine = true;
  }
}
