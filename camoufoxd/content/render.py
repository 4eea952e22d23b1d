"""One walk over the DOM that writes every block's Markdown, for both views to choose from."""

import re
from collections.abc import Callable
from itertools import islice

from camoufoxd.content import code, maths, tables
from camoufoxd.content.blocks import Anchor, Block, Box, Indent, Kind, Layout
from camoufoxd.content.dom import Element, text_of
from camoufoxd.content.hidden import hidden_elements
from camoufoxd.content.inline import BREAK, Line, Style
from camoufoxd.content.tags import BLOCKS, HEADINGS, PREFORMATTED, UNSHOWN
from camoufoxd.content.urls import Resolver

_STYLES: dict[str, Style] = {
    "b": "**", "strong": "**", "em": "*", "i": "*", "del": "~~", "s": "~~", "strike": "~~",
    "sup": "^", "sub": "_", "code": "code", "kbd": "code", "samp": "code", "tt": "code",
}  # fmt: skip
_NAMING = frozenset({"class", "id", "role", "itemprop", "aria-label", "data-testid"})
_ROLES: dict[str | None, str] = {
    "main": "main", "article": "article", "navigation": "nav", "contentinfo": "footer",
    "banner": "header", "complementary": "aside", "dialog": "dialog", "alertdialog": "dialog",
    "search": "search", "frame": "frame",
}  # fmt: skip
_SPECIAL_CLASS = re.compile(r"katex|mwe-math|MathJax|MJXc|opy|lipboard")
_DEEPEST_INDENT = 10


def render(root: Element, url: str) -> Layout:
    return _Renderer(root, url).layout


class _Renderer:
    def __init__(self, root: Element, url: str) -> None:
        self.layout = Layout()
        self._blocks = self.layout.blocks
        if root.get("data-cfx-rendered") is None:
            self._hidden = hidden_elements(root)
        else:
            self._hidden = set(root.iter("noscript"))
        self._around_code = {a for pre in root.iter("pre") for a in islice(pre.iterancestors(), 3)}
        self._urls = Resolver(root, url)
        self._line = Line()
        self._box = Box("", "", None, 0)
        self._indents: tuple[Indent, ...] = ()
        self._level = 0
        self._in_term = False
        self._next_number: int | None = None
        self._handlers: dict[str, Callable[[Element], None]] = {
            **dict.fromkeys(_STYLES, self._styled),
            **dict.fromkeys(("button", "label", "select", "textarea", "input"), self._control),
            "a": self._link,
            "br": lambda _: self._line.add(BREAK),
            "img": self._image,
        }
        self._visit(root)

    def _children(self, element: Element) -> None:
        add = self._line.add
        if text := element.text:
            add(text)
        for child in element:
            self._visit(child)
            if text := child.tail:
                add(text)

    def _visit(self, element: Element) -> None:
        tag = str(element.tag)
        anchor = None
        is_block = tag in BLOCKS
        if shown := element.get("data-cfx"):
            is_block = _shown_as_block(element, shown, is_block)
        skipped = element in self._hidden or (tag in UNSHOWN and not maths.is_source(element))
        if is_block and not skipped:
            self._flush()
        if name := element.get("id"):
            anchor = self._anchor(name)
        if tag == "a" and (name := element.get("name")):
            self._anchor(name)
        if skipped or self._wrote_special(element, tag):
            self._anchors_inside(element)
        elif is_block:
            self._block(element, tag)
        else:
            self._handlers.get(tag, self._children)(element)
        if anchor:
            anchor.end = len(self._blocks)

    def _anchor(self, name: str, line: int = 0) -> Anchor:
        anchor = Anchor(name, len(self._blocks), line)
        self.layout.anchors.append(anchor)
        return anchor

    def _anchors_inside(self, element: Element) -> None:
        for inner in element.iterdescendants():
            for name in (inner.get("id"), inner.tag == "a" and inner.get("name")):
                if name:
                    self._anchor(name)

    def _wrote_special(self, element: Element, tag: str) -> bool:
        """Deal with a formula or a copy button, if `element` is one."""
        is_formula = tag in ("math", "script", "mjx-container")
        names = element.get("class", "")
        if tag == "button" or _SPECIAL_CLASS.search(names):
            if not maths.TWINS.isdisjoint(names.split()):
                if maths.precedes_source(element):
                    return True
                is_formula = True
            elif not maths.WRAPPERS.isdisjoint(names.split()):
                is_formula = True
            elif not self._around_code.isdisjoint(islice(element.iterancestors(), 3)):
                return element.find(".//pre") is None and code.is_copy_button(element)
        if not is_formula or (source := maths.formula(element)) is None:
            return False
        self._line.add(f" {source} " if source.startswith("$$") else source)
        return True

    def _flush(self) -> None:
        line = self._line
        if line.parts:
            line.end_spans()
            text, plain = line.take()
            if text and self._level:
                self._emit("heading", text.replace("\n", " "), plain)
            elif text:
                self._emit("maths" if text.startswith("$$") else "text", text, plain)

    def _emit(self, kind: Kind, text: str, plain: str) -> Block:
        line, chars = self._line, self._line.chars
        block = Block(kind, text, self._box, self._indents, self._level, plain, links=line.links)
        block.link_chars, block.control_chars, block.image_chars = chars.values()
        line.links, line.chars = [], dict.fromkeys(chars, 0)
        self._blocks.append(block)
        return block

    def _block(self, element: Element, tag: str) -> None:
        outer = (self._box, self._indents, self._level, self._in_term)
        names = " ".join([value for key, value in element.items() if key in _NAMING])
        role = "frame" if element.get("data-cfx-frame") is not None else element.get("role")
        box = self._box = Box(_ROLES.get(role, tag), names, self._box, len(self._blocks))
        self.layout.boxes.append(box)
        if indent := self._indent_for(element, tag):
            self._indents = (*self._indents[: _DEEPEST_INDENT - 1], indent)
        self._level = _heading_level(element, tag) or self._level
        self._in_term |= tag == "dt"
        if _is_code(element, tag):
            self._code(element)
        elif tag == "table" and tables.holds_data(element):
            self._table(element)
        elif tag in ("ol", "ul", "menu"):
            number = self._next_number
            self._next_number = _integer(element.get("start"), 1) if tag == "ol" else None
            self._children(element)
            self._next_number = number
        elif tag == "td" and code.is_gutter(element):
            self._anchors_inside(element)
        else:
            self._handlers.get(tag, self._children)(element)
        self._flush()
        box.end = len(self._blocks)
        if box.start == box.end:
            self.layout.boxes.pop()
        self._box, self._indents, self._level, self._in_term = outer

    def _indent_for(self, element: Element, tag: str) -> Indent | None:
        if tag == "li" and self._next_number is not None:
            number = _integer(element.get("value"), self._next_number)
            self._next_number = number + 1
            return Indent(f"{number}. ", " " * len(f"{number}. "))
        if tag == "li":
            return Indent("- ", "  ")
        if tag == "dd":
            return Indent(": ", "  ")
        return Indent("> ", "> ") if tag == "blockquote" else None

    def _code(self, element: Element) -> None:
        text, lines = code.code_text(element, self._hidden)
        for name, line in lines.items():
            self._anchor(name, line and line + 1)
        self._anchors_inside(element)
        if text.strip() and not (code.counts_lines(text) and _precedes_code(element)):
            self._emit("code", code.fenced(text, code.language_of(element)), text)

    def _table(self, table: Element) -> None:
        for caption in table.iterchildren("caption"):
            self._visit(caption)
        blocks, anchors, boxes = self._blocks, self.layout.anchors, self.layout.boxes
        start, box_count = len(blocks), len(boxes)
        rows: list[list[tables.Cell]] = []
        inner: list[Block] = []
        for row in tables.rows_of(table):
            if row in self._hidden or row.getparent() in self._hidden:
                continue
            first_anchor = len(anchors)
            if name := row.get("id"):
                self._anchor(name)
            cells = []
            for cell in row.iterchildren("td", "th"):
                if cell not in self._hidden:
                    self._visit(cell)
                    cells.append(tables.cell_of(cell, _one_cell(blocks[start:])))
                    inner += blocks[start:]
                    del blocks[start:]
            for anchor in anchors[first_anchor:]:
                anchor.start, anchor.end, anchor.line = start, 0, len(rows) and len(rows) + 1
            if any(cell.text or cell.rows > 1 for cell in cells):
                rows.append(cells)
        del boxes[box_count:]
        self._anchors_inside(table)
        if inner:
            block = self._emit("table", tables.grid(rows), " ".join(b.plain for b in inner))
            block.links = [link for b in inner for link in b.links]
            block.link_chars = sum(b.link_chars for b in inner)

    def _span(self, element: Element, style: Style, url: str = "") -> None:
        self._line.open(style, url)
        self._children(element)
        self._line.close()

    def _styled(self, element: Element) -> None:
        style, line = _STYLES[str(element.tag)], self._line
        # In headings and signatures emphasis says nothing, and its stars would read as syntax.
        needless = style in ("*", "**") and (self._level or self._in_term)
        if needless or line.inside("code") or line.inside(style):
            self._children(element)
        elif style == "code" and (url := self._sole_link(element)):
            line.open("link", url)
            self._span(element, style)
            line.close()
        else:
            self._span(element, style)

    def _sole_link(self, element: Element) -> str | None:
        if len(element) != 1 or element.text or element[0].tail or self._line.inside("link"):
            return None
        href = element[0].get("href")
        return self._urls.target(href) if href else None

    def _link(self, element: Element) -> None:
        href = element.get("href")
        if href is None or self._line.inside("link"):
            self._children(element)
        elif (url := self._urls.target(href)) == "":
            self._span(element, "local")
        else:
            self._span(element, "link", url or "")
        # Links that touch are set apart by style alone.
        if not element.tail and (after := element.getnext()) is not None and after.tag == "a":
            self._line.add("" if self._line.inside("code") else " ")

    def _image(self, element: Element) -> None:
        if alt := element.get("alt", "").strip():
            self._line.open("image")
            self._line.add(f" {alt} ")
            self._line.close()

    def _control(self, element: Element) -> None:
        line = self._line
        line.open("control")
        line.add(" ")
        if element.tag == "select":
            options = (o for o in element.iter("option") if o not in self._hidden)
            line.add(" / ".join(map(text_of, options)))
            self._anchors_inside(element)
        elif element.tag != "input":
            self._children(element)
        elif element.get("type") in ("submit", "button", "reset"):
            line.add(element.get("value", ""))
        elif element.get("type") == "checkbox" and element.get("disabled") is not None:
            line.add("[ ]" if element.get("checked") is None else "[x]")
        line.add(" ")
        line.close()


def _shown_as_block(element: Element, shown: str, natively: bool) -> bool:
    if shown == "pre":
        return natively or "\n" in text_of(element).strip()
    # An item, cell or heading keeps its part in the structure, however it is laid out.
    if shown == "inline":
        return natively and element.tag not in ("div", "p")
    return natively or shown == "block"


def _is_code(element: Element, tag: str) -> bool:
    if tag in PREFORMATTED:
        return True
    if tag == "table":
        return tables.is_listing(element)
    if element.get("data-cfx") == "pre":
        return tag == "code" or "\n" in text_of(element).strip() or _has_lines(element)
    return _has_lines(element) and all(line.get("data-cfx") == "pre" for line in element)


def _has_lines(element: Element) -> bool:
    first = next(iter(element), None)
    return first is not None and first.tag == "div" and first.getnext() is not None


def _precedes_code(element: Element) -> bool:
    holders = (element, *islice(element.iterancestors(), 2))
    after = next((n for holder in holders if (n := holder.getnext()) is not None), None)
    return (
        after is not None
        and next(after.iter("pre"), None) is not None
        and (after.tag == "td" or "\n" in text_of(element).strip())
    )


def _heading_level(element: Element, tag: str) -> int:
    if element.get("role") == "heading":
        return min(max(_integer(element.get("aria-level"), 2), 1), 6)
    return HEADINGS.get(tag, 0)


def _one_cell(blocks: list[Block]) -> str:
    return "\n".join(
        code.ticked(block.plain.strip()) if block.kind == "code" else block.text for block in blocks
    )


def _integer(value: str | None, default: int) -> int:
    return int(value) if value and value.isdecimal() and len(value) < 10 else default
