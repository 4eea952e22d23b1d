"""Fills `gather`'s answer with the best passages that fit, leaving out near duplicates."""

import re
from collections.abc import Callable
from typing import NamedTuple

from camoufox_client.wire import Passage
from camoufoxd.content.retrieval.index import Row
from camoufoxd.content.retrieval.ranking import Match
from camoufoxd.content.views.slices import fits, slice_text

_DUPLICATE_OVERLAP = 0.8
_MAX_PASSAGES = 60
# Further down the list, a passage would be chosen only for being short.
_MAX_SKIPPED = 4


class PageText(NamedTuple):
    url: str
    title: str
    # Of the view that the match is in.
    text: str


class Selection(NamedTuple):
    passages: list[Passage]
    # The best passage, where there was no room for all of it.
    too_long: Row | None


def select(
    matches: list[Match],
    page_of: Callable[[Match], PageText],
    chars: int,
    max_bytes: int | None,
) -> Selection:
    passages: list[Passage] = []
    seen: list[set[tuple[str, ...]]] = []
    skipped: list[Row] = []
    used = ""
    for match in matches:
        if len(passages) >= _MAX_PASSAGES or len(skipped) > _MAX_SKIPPED:
            break
        row = match.row
        trigrams = _trigrams(row.body)
        if any(len(trigrams & other) >= _DUPLICATE_OVERLAP * len(trigrams) for other in seen):
            continue
        page = page_of(match)
        text = page.text[row.start : row.end].rstrip()
        # maxBytes is for MCP hosts that limit a whole answer, so the label counts too.
        label = f"{page.url}{row.heading or page.title}{' ' * 50}".encode() if max_bytes else b""
        if not fits(text, chars - len(used), max_bytes and max(0, max_bytes - len(label))):
            skipped.append(row)
            continue
        passages.append(_passage(page, row, text))
        seen.append(trigrams)
        used += text
        if max_bytes:
            max_bytes = max(1, max_bytes - len(label) - len(text.encode()))
    if matches and not passages:
        page = page_of(matches[0])
        row = matches[0].row
        text = slice_text(page.text[row.start : row.end], 0, chars, max_bytes)
        passages.append(_passage(page, row, text))
    skipped_best = bool(skipped) and skipped[0] is matches[0].row
    return Selection(passages, matches[0].row if skipped_best else None)


def _passage(page: PageText, row: Row, text: str) -> Passage:
    return Passage(page.url, page.title, row.heading, row.start, text, full=row.is_left_out)


def _trigrams(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return set(zip(words, words[1:], words[2:], strict=False)) or {tuple(words)}
