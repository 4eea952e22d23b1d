"""A page as a flat list of Markdown blocks, each linked to the elements that contained it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from camoufoxd.content.html.dom import Element

Kind = Literal["text", "heading", "code", "table", "maths", "line", "verbatim", "markup"]
# Blocks of these kinds are joined as they are, with no blank line between them. "verbatim" is a
# text file, whose base64 the cleaner keeps, and "markup" is HTML.
LITERAL = ("line", "verbatim", "markup")

# How the marks begin that stand for what is not text.
MARKS = ("[picture", "[chart or drawing", "[hidden list")


@dataclass(slots=True, eq=False)
class Box:
    """A block-level element, which holds `blocks[start:end]`."""

    # Its tag, or the tag equivalent to its ARIA role. "frame" for an inlined frame.
    tag: str
    # Its class, id, role and the like, which hint at what it is for.
    names: str
    parent: "Box | None"
    start: int
    end: int = 0


_NO_BOX = Box("", "", None, 0)


@dataclass(slots=True, eq=False)
class Indent:
    """A list item, definition or quotation: `first` leads its first line, `rest` the others."""

    first: str
    rest: str


@dataclass(slots=True, eq=False)
class Block:
    kind: Kind
    text: str
    box: Box = _NO_BOX
    indents: tuple[Indent, ...] = ()
    # A heading's level, and otherwise 0.
    level: int = 0
    # The text without Markdown, and how much of that is in links, controls and images.
    plain: str = ""
    link_chars: int = 0
    control_chars: int = 0
    image_chars: int = 0
    # Text and target.
    links: list[tuple[str, str]] = field(default_factory=list)

    @property
    def is_alt_text(self) -> bool:
        """Whether it is only the words of small pictures."""
        is_picture = self.kind == "text" and self.image_chars >= 0.9 * len(self.plain)
        return is_picture and not self.plain.startswith(MARKS)


@dataclass(slots=True)
class Anchor:
    """An element that starts on `line` of block `start`, and ends before block `end`."""

    name: str
    start: int
    line: int = 0
    end: int = 0


@dataclass(slots=True)
class Cell:
    text: str
    is_header: bool = False
    columns: int = 1
    rows: int = 1
    blocks: Sequence[Block] = ()


@dataclass(slots=True)
class PageTable:
    element: "Element"
    block: Block
    rows: list[list[Cell]]


@dataclass(slots=True)
class Layout:
    blocks: list[Block] = field(default_factory=list)
    # Parents come before their children. Boxes without blocks are left out.
    boxes: list[Box] = field(default_factory=list)
    anchors: list[Anchor] = field(default_factory=list)
    # What the table blocks of a web page were made from.
    tables: list[PageTable] = field(default_factory=list)
