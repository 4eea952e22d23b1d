"""Builds Markdown blocks for the converters of files."""

from collections.abc import Sequence

from camoufoxd.content.blocks import Block
from camoufoxd.content.markdown.code import fenced
from camoufoxd.content.markdown.tables import Cell, escape_cell, grid


def heading_block(title: str, level: int) -> Block:
    title = " ".join(title.split())
    return Block("heading", title, level=min(level, 6), plain=title)


def code_block(code: str) -> Block:
    return Block("code", fenced(code, language=""))


def table_block(rows: Sequence[Sequence[str]]) -> Block:
    """Pads short rows, so that no value can be read as that of another column."""
    width = max(map(len, rows))
    padded = ([*row, *[""] * (width - len(row))] for row in rows)
    return Block("table", grid([[Cell(escape_cell(text)) for text in row] for row in padded]))
