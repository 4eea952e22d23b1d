// The parts of the capture that need no DOM. test_scripts.py runs this file.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  blendsIn,
  contentText,
  isTransparent,
  parseColor,
} from "../../../camoufoxd/browser/page/scripts/capturing/css.js";
import {
  attributeHtml,
  isCopiedAttribute,
  tagFor,
} from "../../../camoufoxd/browser/page/scripts/capturing/html.js";

test("a colour is transparent only at an alpha of 0", () => {
  const colors = [
    "rgba(9, 9, 9, 0)",
    "oklch(0.5 0.1 20 / 0)",
    "rgb(0, 0, 0)",
    "rgba(0, 0, 0, 0.5)",
  ];
  assert.deepEqual(colors.map(isTransparent), [true, true, false, false]);
});

test("only rgb colours are parsed", () => {
  assert.deepEqual(parseColor("rgba(1, 2, 3, 0.25)"), { rgb: [1, 2, 3], alpha: 0.25 });
  assert.deepEqual(parseColor("rgb(1, 2, 3)"), { rgb: [1, 2, 3], alpha: 1 });
  assert.equal(parseColor("oklch(0.5 0.1 20)"), null);
});

test("text blends in if every channel is close, or it is nearly transparent", () => {
  const white = "rgb(255, 255, 255)";
  assert.ok(blendsIn("rgb(245, 245, 245)", white));
  assert.ok(blendsIn("rgba(0, 0, 0, 0.04)", white));
  assert.ok(blendsIn("oklch(1 0 0)", "oklch(1 0 0)"));
  assert.ok(!blendsIn("rgb(255, 255, 200)", white));
  assert.ok(!blendsIn(white, "unknown"));
});

test("the text of a pseudo-element", () => {
  const text = (content) => contentText(content, (name) => (name === "data-line" ? "7" : null));
  assert.equal(text('"Line " attr(data-line) attr(title) ":"'), "Line 7:");
  assert.equal(text('"a/b" / "for screen readers"'), "a/b");
  assert.equal(text('url("tick.png")'), "");
  assert.equal(text(String.raw`"say \"hi\"\a now"`), 'say "hi" now');
});

test("a value cannot leave its attribute", () => {
  assert.equal(attributeHtml("title", '"><b>&\r'), ' title="&quot;&gt;&lt;b&gt;&amp;&#13;"');
});

test("a page cannot forge our marks, or pass on handlers and odd names", () => {
  const names = ["data-cfx-ref", "onclick", "value", 'a"b', "aria-label", "xlink:href"];
  assert.deepEqual(names.filter(isCopiedAttribute), ["aria-label", "xlink:href"]);
});

test("tags that would change how the rest is parsed are renamed", () => {
  const names = ["plaintext", "body", "a<b", "sl-input", "constructor"];
  assert.deepEqual(names.map(tagFor), ["pre", "div", "span", "sl-input", "constructor"]);
});
