"""Joins chosen blocks into a view, and works out where headings and anchors fall in it."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from camoufox_client.wire import Section
from camoufoxd.content.blocks import LITERAL, Block, Indent, Layout
from camoufoxd.content.document import View

_MAX_TITLE_CHARS = 200


def assemble(layout: Layout, chosen: Sequence[int]) -> View:
    """The view of the blocks with these ascending indices, whose text is already clean."""
    parts: list[str] = []
    offsets: list[int] = []
    headings: list[tuple[str, int, int]] = []
    started: set[Indent] = set()
    previous: Block | None = None
    size = 0
    for index in chosen:
        block = layout.blocks[index]
        if block.kind not in LITERAL and (not block.text or block.text.isspace()):
            # It held only characters that the cleaner removed.
            offsets.append(size)
            parts += ("", "")
            continue
        gap = _gap(previous, block, started) if previous else ""
        text = _indented(block, started)
        offsets.append(size + len(gap))
        if block.level and block.kind in ("heading", *LITERAL):
            headings.append((block.plain, block.level, offsets[-1]))
        parts += (gap, text)
        size += len(gap) + len(text)
        previous = block

    anchors = _anchor_offsets(layout, chosen, offsets, texts=parts[1::2])
    return View("".join(parts), sections_of(headings, size), anchors)


def _anchor_offsets(
    layout: Layout, chosen: Sequence[int], offsets: list[int], texts: list[str]
) -> dict[str, int]:
    """`offsets` and `texts` are those of the chosen blocks in the view."""
    anchors: dict[str, int] = {}
    line_starts: dict[int, list[int]] = {}
    is_whole = len(chosen) == len(layout.blocks)
    for anchor in layout.anchors:
        if anchor.name in anchors:
            continue
        place = bisect_left(chosen, anchor.start)
        if place < len(chosen) and chosen[place] < max(anchor.end, anchor.start + 1):
            anchors[anchor.name] = offsets[place]
            if anchor.line:
                if place not in line_starts:
                    breaks = re.finditer("\n", texts[place])
                    line_starts[place] = [0, *(found.end() for found in breaks)]
                starts = line_starts[place]
                anchors[anchor.name] += starts[min(anchor.line, len(starts) - 1)]
        elif is_whole:
            # Nothing follows it, and an offset at the very end would show nothing.
            anchors[anchor.name] = offsets[-1] if offsets else 0
    return anchors


def sections_of(headings: Sequence[tuple[str, int, int]], size: int) -> list[Section]:
    """Takes (title, level, offset). A section ends at the next heading of its level or above."""
    sections: list[Section] = []
    open_sections: list[Section] = []
    for title, level, offset in headings:
        while open_sections and open_sections[-1].level >= level:
            ended = open_sections.pop()
            ended.chars = offset - ended.offset
        if len(title) > _MAX_TITLE_CHARS:
            title = title[:_MAX_TITLE_CHARS] + "…"
        sections.append(Section(title, level, offset, size - offset))
        open_sections.append(sections[-1])
    return sections


def _gap(previous: Block, block: Block, started: set[Indent]) -> str:
    """A blank line, except between the items of a list and the lines of a definition's head."""
    if previous.kind in LITERAL and block.kind in LITERAL:
        return ""
    new = next((indent for indent in block.indents if indent not in started), None)
    if previous.kind == "text" and block.kind == "text":
        if (new and new.first == ": ") or previous.box.tag == block.box.tag == "dt":
            return "\n"
        if new and new.first != "> " and previous.indents and previous.indents[-1].rest != "> ":
            return "\n"
    quotes = "".join(indent.rest for indent in block.indents if indent in started).rstrip()
    return "\n\n" if "code" in (previous.kind, block.kind) else f"\n{quotes}\n"


def _indented(block: Block, started: set[Indent]) -> str:
    text = f"{'#' * block.level} {block.text}" if block.kind == "heading" else block.text
    if not block.indents:
        return text
    first = "".join(indent.rest if indent in started else indent.first for indent in block.indents)
    rest = "".join(indent.rest for indent in block.indents)
    started.update(block.indents)
    if block.kind == "code":
        # Code stays at the margin: indenting it would change what gets copied.
        return text if first == rest else f"{first.rstrip()}\n{text}"
    return first + text.replace("\n", f"\n{rest}")
