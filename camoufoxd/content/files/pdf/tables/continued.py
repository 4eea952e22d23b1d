"""Gives a table that goes on from the page before the header that it had there."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from camoufoxd.content.blocks import Block
from camoufoxd.content.files.blocks import TableBlock, table_block
from camoufoxd.content.files.pdf.geometry import letters_of
from camoufoxd.content.files.pdf.tables.columns import is_number

# How many blocks at each end of a page may be its header or footer.
_MARGIN_BLOCKS = 3
_PAGE_NUMBER = re.compile(r"(?:page|of|[ivx])*|.*(?:continued|contd).*")


def repeat_headers(pages: Mapping[int, list[Block]]) -> None:
    """`pages` has the blocks of each page, by its number."""
    in_margins = Counter(
        text
        for blocks in pages.values()
        for text in {letters_of(b.text) for b in blocks[:_MARGIN_BLOCKS] + blocks[-_MARGIN_BLOCKS:]}
    )

    def first_table(blocks: Iterable[Block]) -> TableBlock | None:
        """None if anything but a page's header, footer or footnotes comes before it."""
        for block in blocks:
            if isinstance(block, TableBlock):
                return block
            text = letters_of(block.text)
            is_margin = in_margins[text] > 1 or _PAGE_NUMBER.fullmatch(text[:200])
            if not is_margin and not block.text.startswith("[^"):
                break
        return None

    for number, blocks in sorted(pages.items()):
        start = first_table(reversed(pages.get(number - 1, [])))
        rest = first_table(blocks)
        if start and rest and _lacks_header(rest.rows, start.rows):
            blocks[blocks.index(rest)] = table_block([start.rows[0], *rest.rows])


def _lacks_header(rest: list[list[str]], start: list[list[str]]) -> bool:
    first = rest[0]
    header = start[0]
    if len(first) != len(header) or any(a and a == b for a, b in zip(first, header, strict=True)):
        return False
    # Words above a column of numbers are a header of the table's own.
    over_numbers = [
        cell
        for cell, below in zip(first, start[-1], strict=True)
        if cell and is_number(below) and any(map(str.isdigit, below))
    ]
    return not over_numbers or any(map(is_number, over_numbers))
