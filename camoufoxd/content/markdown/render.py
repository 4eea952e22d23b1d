"""Walks the DOM once and renders each block as Markdown. Both views are made of these blocks.

No converter library is used: html-to-markdown 3.21 takes as long for one view as this walk does
for both, and gives no offsets.
"""

import re
from functools import lru_cache
from itertools import islice

from camoufoxd.content.blocks import Anchor, Block, Box, Cell, Indent, Kind, Layout, PageTable
from camoufoxd.content.html.dom import Element
from camoufoxd.content.html.editing import anchors_in
from camoufoxd.content.html.tags import BLOCKS, UNSHOWN
from camoufoxd.content.html.urls import Resolver
from camoufoxd.content.markdown import code, fields, hints, maths, tables
from camoufoxd.content.markdown.inline import InlineRenderer
from camoufoxd.content.markdown.numbering import Numbering
from camoufoxd.content.normalize.page import normalize
from camoufoxd.content.normalize.unread import MARK

# A quick test for what may be a formula or a copy button.
_SPECIAL_TAGS = frozenset({"math", "script", "mjx-container", "button"})
_SPECIAL_CLASS = re.compile(r"katex|mwe-math|MathJax|MJXc|opy|lipboard")
_INDENTED = {"li": ("- ", "  "), "dd": (": ", "  "), "blockquote": ("> ", "> ")}
_MAX_INDENTS = 10


def render(root: Element, url: str, *, images: bool = False) -> Layout:
    """Normalises the tree in place, and renders it."""
    urls = Resolver(root, url)
    normalize(root, urls)
    layout = _Renderer(root, urls, images).layout
    # A page with nothing but pictures has no text, and its reader is told so.
    if layout.blocks and all(MARK.fullmatch(block.text) for block in layout.blocks):
        return Layout()
    return layout


class _Renderer(InlineRenderer):
    def __init__(self, root: Element, urls: Resolver, images: bool) -> None:
        super().__init__(urls, images)
        self.layout = Layout()
        self._blocks = self.layout.blocks
        self._around_code = {a for pre in root.iter("pre") for a in islice(pre.iterancestors(), 3)}
        self._box = Box("", "", None, 0)
        self._indents: tuple[Indent, ...] = ()
        self._in_heading = False
        self._table_depth = 0
        self._numbering: Numbering | None = None
        self._handlers |= dict.fromkeys(fields.FIELDS, self._field)
        self._visit(root)

    def _visit(self, element: Element) -> None:
        tag = str(element.tag)
        attributes = dict(element.items())
        is_block = tag in BLOCKS
        if "data-cfx" in attributes:
            is_block = hints.shown_as_block(element, attributes["data-cfx"], is_block)
        skipped = tag in UNSHOWN and not maths.is_source(element)
        if self._in_heading:
            skipped |= hints.is_permalink_sign(element)
        elif is_block and not skipped and self._line.parts and not self._is_lone_checkbox():
            self._flush()
        is_struck = "data-cfx-struck" in attributes and not (
            self._line.inside("~~") or self._line.inside("code")
        )
        if is_struck:
            self._line.open("~~")
        anchor = self._anchor(attributes["id"]) if "id" in attributes else None
        if tag == "a" and "name" in attributes:
            self._anchor(attributes["name"])
        may_be_special = tag in _SPECIAL_TAGS or _is_special_class(attributes.get("class", ""))
        if skipped or (may_be_special and self._render_special(element)):
            self._anchors_inside(element)
        elif is_block and self._in_heading:
            self._spaced(element)
        elif is_block:
            self._block(element, tag, attributes)
        elif tag in self._handlers:
            self._handlers[tag](element)
        else:
            self._children(element)
        if is_struck:
            self._line.close()
        if anchor:
            anchor.end = len(self._blocks)

    def _is_lone_checkbox(self) -> bool:
        """Whether the line is only a task's checkbox, which must join the next block's text."""
        if not self._line.holds_only(fields.CHECKBOXES):
            return False
        box: Box | None = self._box
        while box and box.start == len(self._blocks):
            if box.tag == "li":
                return True
            box = box.parent
        return False

    def _anchor(self, name: str, line: int = 0) -> Anchor:
        anchor = Anchor(name, len(self._blocks), line)
        self.layout.anchors.append(anchor)
        return anchor

    def _anchors_inside(self, element: Element) -> None:
        for child in element:
            for name in anchors_in(child):
                self._anchor(name)

    def _render_special(self, element: Element) -> bool:
        """Renders a formula, or drops a copy button. False if the element is neither."""
        if maths.is_rendered_copy(element):
            return True
        if not maths.is_formula(element):
            is_near_code = not self._around_code.isdisjoint(islice(element.iterancestors(), 3))
            return is_near_code and code.is_copy_button(element)
        if (source := maths.formula(element)) is None:
            return False
        self._formula(source)
        return True

    def _flush(self) -> None:
        text, plain = self._line.take()
        if text and self._level:
            self._emit("heading", text.replace("\n", " "), plain)
        elif text:
            self._emit("maths" if text.startswith("$$") else "text", text, plain)

    def _emit(self, kind: Kind, text: str, plain: str) -> Block:
        counts = self._line.take_counts()
        block = Block(kind, text, self._box, self._indents, self._level, plain, *counts)
        self._blocks.append(block)
        return block

    def _block(self, element: Element, tag: str, attributes: dict[str, str]) -> None:
        outer = (self._box, self._indents, self._level, self._in_term)
        role, names = hints.role_and_names(tag, attributes) if attributes else (tag, "")
        box = self._box = Box(role, names, self._box, len(self._blocks))
        self.layout.boxes.append(box)
        if tag in _INDENTED or role == "footnote":
            self._indents = (*self._indents[: _MAX_INDENTS - 1], self._indent(element, tag))
        self._level = hints.heading_level(tag, attributes) or self._level
        self._in_term |= tag == "dt"
        if self._level and hints.is_one_heading(element):
            self._in_heading = True
            self._children(element)
            self._in_heading = False
        elif hints.is_code(element, tag, attributes):
            self._code(element)
        elif tag == "table" and tables.holds_data(element, is_nested=self._table_depth > 0):
            self._table(element)
        elif tag in ("ol", "ul", "menu"):
            around = self._numbering
            self._numbering = Numbering(element) if tag == "ol" else None
            self._children(element)
            self._numbering = around
        elif tag == "td" and code.is_gutter(element):
            self._anchors_inside(element)
        else:
            self._handlers.get(tag, self._children)(element)
        if self._line.parts and (tag in ("li", "td", "th") or not self._is_lone_checkbox()):
            self._flush()
        box.end = len(self._blocks)
        if box.start == box.end:
            self.layout.boxes.pop()
        self._box, self._indents, self._level, self._in_term = outer

    def _indent(self, element: Element, tag: str) -> Indent:
        marker = self._numbering.marker(element) if tag == "li" and self._numbering else ""
        if element.get("data-cfx-footnote") is not None:
            return Indent("", "    ")
        return Indent(marker, " " * len(marker)) if marker else Indent(*_INDENTED[tag])

    def _code(self, element: Element) -> None:
        text, lines = code.code_text(element)
        for name, line in lines.items():
            # The opening fence is the block's first line.
            self._anchor(name, line + 1 if line else 0)
        self._anchors_inside(element)
        if text.strip() and not code.is_line_numbers(element, text):
            self._emit("code", code.fenced(text, code.language_of(element)), text)

    def _table(self, table: Element) -> None:
        """Renders each cell as blocks of its own, then replaces those with one table block."""
        for caption in table.iterchildren("caption"):
            self._visit(caption)
        blocks = self._blocks
        anchors = self.layout.anchors
        boxes = self.layout.boxes
        start = len(blocks)
        box_count = len(boxes)
        rows: list[list[Cell]] = []
        inner: list[Block] = []
        spanned = 0
        self._table_depth += 1
        for row, rows_left in tables.rows_in_order(table):
            first_anchor = len(anchors)
            if name := row.get("id"):
                self._anchor(name)
            cells = []
            for cell in row.iterchildren("td", "th"):
                if row.get("data-cfx-struck") is not None:
                    cell.set("data-cfx-struck", "")
                self._visit(cell)
                cells.append(tables.cell_of(cell, blocks[start:], rows_left))
                inner += blocks[start:]
                del blocks[start:]
            for anchor in anchors[first_anchor:]:
                anchor.start = start
                anchor.end = 0
                # The header's rule is the table's second line.
                anchor.line = len(rows) + 1 if rows else 0
            # An empty row is left out, unless a cell above it counts it in its span.
            spanned = max([spanned - 1, *(cell.rows for cell in cells if cell.rows > 1)])
            if spanned > 0 or any(cell.text for cell in cells):
                rows.append(cells)
        self._table_depth -= 1
        del boxes[box_count:]
        self._anchors_inside(table)
        if inner:
            texts = tables.spread(rows)
            text = tables.as_lines(texts) if self._table_depth else tables.grid(texts)
            block = self._emit("table", text, " ".join(b.plain for b in inner))
            block.links = [link for b in inner for link in b.links]
            block.link_chars = sum(b.link_chars for b in inner)
            self.layout.tables.append(PageTable(table, block, rows))

    def _field(self, element: Element) -> None:
        value = fields.shown_value(element)
        self._anchors_inside(element)
        if "\n" in value and element.tag == "textarea" and not self._in_heading:
            self._flush()
            self._emit("code", code.fenced(value, ""), value)
        else:
            self._line.open("control")
            self._line.add(f" {value} ")
            self._line.close()


@lru_cache(maxsize=2048)
def _is_special_class(names: str) -> bool:
    return _SPECIAL_CLASS.search(names) is not None
