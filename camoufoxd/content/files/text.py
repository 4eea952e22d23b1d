"""Finds a Markdown file's headings and links, without changing its text."""

import re
from contextlib import suppress
from itertools import pairwise

from camoufoxd.content.blocks import Block, Kind, Layout
from camoufoxd.content.limits import MAX_LINKS
from camoufoxd.web.whatwg import URL

_MARKDOWN_LINE = re.compile(r"^(?:(`{3,}|~{3,})|(#{1,6})[ \t]+(\S.*))", re.MULTILINE)
# Code is matched only to be skipped.
_CODE_OR_LINK = re.compile(
    r"^ *(`{3,}|~{3,})(?s:.*?)(?:^ *\1|\Z)|`[^`\n]{1,300}`"
    r"|(?<!!)\[(?P<text>[^\[\]\n]{0,300})\]\(<?(?P<target>[^\s()<>]{1,2048})",
    re.MULTILINE,
)


def sectioned(markdown: str, kind: Kind) -> Layout:
    """One block for each heading and the text under it, so that the file has an outline."""
    starts = [("", 0, 0), *_headings(markdown), ("", 0, len(markdown))]
    return Layout(
        [
            Block(kind, markdown[start:end], level=level, plain=title)
            for (title, level, start), (_, _, end) in pairwise(starts)
        ]
    )


def links_in(markdown: str, url: str) -> dict[str, str]:
    """Each inline link's text by its URL."""
    links: dict[str, str] = {}
    for found in _CODE_OR_LINK.finditer(markdown):
        if found["target"] and len(links) < MAX_LINKS:
            with suppress(ValueError):
                if (target := URL(found["target"], url).href).startswith("http"):
                    links.setdefault(target, found["text"])
    return links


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
