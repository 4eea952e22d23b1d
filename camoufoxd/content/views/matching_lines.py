"""The lines of an open page in which a query finds controls."""

import re

from camoufoxd.content.spelling import fold
from camoufoxd.content.views.changes import refs_in, without_refs

# Of a longer line, only the part around the match is given.
_MAX_LINE_CHARS = 400
_CONTROL_START = re.compile(r"\[[^\[\]]*\]\[e\d+\]|\[e\d+\]")


def matching_lines(text: str, query: str) -> list[str]:
    """The lines that have all the query's words, or none unless one of them has a control."""
    words = fold(query).split()
    lines = [line for line in text.split("\n") if line.strip()]
    hits = [
        at
        for at, line in enumerate(lines)
        if all(word in fold(without_refs(line)) for word in words)
    ]
    if not any(refs_in(lines[at]) for at in hits):
        return []
    # A line with no control may be the heading or label of the next.
    following = [at + 1 for at in hits if not refs_in(lines[at]) and at + 1 < len(lines)]
    return [_excerpt(lines[at], words) for at in sorted({*hits, *following})]


def _excerpt(line: str, words: list[str]) -> str:
    """Of a long line, the controls that match, each with the text up to the next one."""
    if len(line) <= _MAX_LINE_CHARS or line.startswith("|"):
        return line
    starts = [0, *(found.start() for found in _CONTROL_START.finditer(line))]
    parts = [line[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
    matching = [
        part.strip() for part in parts if all(word in fold(without_refs(part)) for word in words)
    ]
    return " … ".join(matching) or line
