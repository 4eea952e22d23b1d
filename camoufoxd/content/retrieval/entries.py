"""Splits Markdown into paragraphs, and into entries such as a function in an API reference."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from camoufoxd.content.document import View

# A heading, or the terms of a definition up to its ": ". Group 1 is the definition's indent.
HEAD = re.compile(r"#{1,6} .*|(?:.+\n){1,8}?( *): ")
# A line that starts with code and is no sentence, above the words that describe it.
SIGNATURE = re.compile(r"`[^`].*[^.?!:\n]\n\n(?=\w)")
_FENCE_OR_BLANK_LINE = re.compile(r"^(`{3,})[^`\n]*$|\n\n(?=.)", re.MULTILINE)
_INDENT = re.compile(" *")

Span = tuple[int, int]


class Entry(NamedTuple):
    """A defined term with its definition, or a heading with its section."""

    start: int
    head_end: int
    end: int


def paragraphs(text: str) -> Iterator[Span]:
    """Splits at blank lines, except inside fenced code."""
    start = 0
    fence = ""
    for found in _FENCE_OR_BLANK_LINE.finditer(text):
        if found[1] and not fence:
            fence = found[1]
        elif found[1] and found[1].startswith(fence):
            fence = ""
        elif not fence:
            yield start, found.end()
            start = found.end()
    yield start, len(text)


def find_entries(view: View) -> list[Entry]:
    """The view's entries, ordered by their starts."""
    text = view.text
    found = [
        Entry(s.offset, s.offset + s.level + len(s.title) + 1, s.offset + s.chars)
        for s in view.sections
        # A first heading that spans the whole page is its title, not an entry.
        if s.chars < len(text) - s.offset or s is not view.sections[0]
    ]
    # The indent, start and end of head of each definition that has not ended yet.
    open_terms: list[tuple[int, int, int]] = []
    for start, end in paragraphs(text):
        # Code is never indented, so it does not end a definition.
        if text.startswith("```", start) or not (spaces := _INDENT.match(text, start)):
            continue
        while open_terms and len(spaces[0]) <= open_terms[-1][0]:
            found.append(Entry(*open_terms.pop()[1:], start))
        if (head := HEAD.match(text, start, end)) and head[1] is not None:
            open_terms.append((len(head[1]), start, head.end()))
    found += (Entry(start, head_end, len(text)) for _, start, head_end in open_terms)
    return sorted(found)
