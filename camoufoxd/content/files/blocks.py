"""Builds Markdown blocks for the converters of files."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from camoufoxd.content.blocks import Block
from camoufoxd.content.markdown.code import fenced
from camoufoxd.content.markdown.tables import escape_cell, grid


@dataclass(slots=True, eq=False)
class TableBlock(Block):
    # The cells as plain text, with the header first. All rows have the same length.
    rows: list[list[str]] = field(default_factory=list)


def heading_block(title: str, level: int) -> Block:
    title = " ".join(title.split())
    return Block("heading", title, level=min(level, 6), plain=title)


def code_block(code: str) -> Block:
    return Block("code", fenced(code, language=""))


def table_block(rows: Sequence[Sequence[str]]) -> TableBlock:
    """Pads short rows, so that no value can be read as that of another column."""
    width = max(map(len, rows))
    padded = [[*row, *[""] * (width - len(row))] for row in rows]
    text = grid([list(map(escape_cell, row)) for row in padded])
    return TableBlock("table", text, rows=padded)
