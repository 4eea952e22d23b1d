"""The tables in Markdown that a file holds, or was converted to."""

import re

from camoufoxd.content.files.header_rows import count_title_rows
from camoufoxd.content.markdown.tables import grid

MARKDOWN_TABLE = re.compile(r"^(\|.*)\n\|(?: *:?-+:? *\|)+ *((?:\n\|.*)*)", re.MULTILINE)
_CELL_BORDER = re.compile(r"(?<!\\)\|")


def markdown_rows(table: re.Match[str]) -> list[list[str]]:
    """The cells of a `MARKDOWN_TABLE`, still as Markdown."""
    lines = (line.strip()[1:].removesuffix("|") for line in (table[1] + table[2]).split("\n"))
    return [[cell.strip() for cell in _CELL_BORDER.split(line)] for line in lines]


def lift_titles(markdown: str) -> str:
    """Moves a sheet's title rows above its table, to which anydoc would give an empty header."""
    return MARKDOWN_TABLE.sub(_titles_and_table, markdown)


def _titles_and_table(table: re.Match[str]) -> str:
    rows = markdown_rows(table)
    header = count_title_rows(rows)
    titles = [" ".join(filter(None, row)) for row in rows[:header] if any(row)]
    return "\n\n".join([*titles, grid(rows[header:])]) if titles else table[0]
