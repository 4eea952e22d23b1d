"""Splits a Markdown file at its headings, without changing its text."""

import re
from itertools import pairwise

from camoufoxd.content.blocks import Block, Kind, Layout

_MARKDOWN_LINE = re.compile(r"^(?:(`{3,}|~{3,})|(#{1,6})[ \t]+(\S.*))", re.MULTILINE)


def sectioned(markdown: str, kind: Kind) -> Layout:
    """One block for each heading and the text under it, so that the file has an outline."""
    starts = [("", 0, 0), *_headings(markdown), ("", 0, len(markdown))]
    return Layout(
        [
            Block(kind, markdown[start:end], level=level, plain=title)
            for (title, level, start), (_, _, end) in pairwise(starts)
        ]
    )


def _headings(text: str) -> list[tuple[str, int, int]]:
    headings = []
    open_fence = ""
    for line in _MARKDOWN_LINE.finditer(text):
        fence, hashes, title = line.groups()
        if fence and not open_fence:
            open_fence = fence
        elif fence and fence.startswith(open_fence):
            open_fence = ""
        elif hashes and not open_fence:
            headings.append((title.strip(), len(hashes), line.start()))
    return headings
