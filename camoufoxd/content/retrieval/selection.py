"""Fills `gather`'s answer with the best passages that fit, leaving out near duplicates."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import NamedTuple

from camoufox_client.wire import Passage
from camoufoxd.content.retrieval.index import Corpus, Row
from camoufoxd.content.retrieval.passages import table_header, without_link_targets
from camoufoxd.content.retrieval.ranking import Match
from camoufoxd.content.views.slices import slice_text

_DUPLICATE_OVERLAP = 0.8
_MAX_PASSAGES = 60
_MAX_EXCERPTS = 20
_LABEL_BYTES = 50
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
    """The best excerpts come first. The room that is left goes to whole passages, best first."""
    excerpts = [match for match in matches if match.excerpt][:_MAX_EXCERPTS]
    wholes = [replace(match, excerpt=None) for match in matches]
    # One that has all the words is likely to be the answer, so none of it should be missing.
    sure = [match for match in wholes[:1] if match.coverage == 1]
    chosen: dict[tuple[Corpus, int], Passage] = {}
    seen: dict[tuple[Corpus, int], set[tuple[str, ...]]] = {}
    for group in (sure, excerpts, wholes):
        skipped = 0
        for match in group:
            if len(chosen) >= _MAX_PASSAGES or skipped > _MAX_SKIPPED:
                break
            key = match.corpus, match.rowid
            passage = _passage(page_of(match), match, chosen.get(key))
            trigrams = _trigrams(without_link_targets(passage.text))
            if key not in chosen and any(
                len(trigrams & other) >= _DUPLICATE_OVERLAP * len(trigrams)
                for other in seen.values()
            ):
                continue
            if _all_fit((chosen | {key: passage}).values(), chars, max_bytes):
                chosen[key] = passage
                seen[key] = trigrams
            else:
                skipped += 1
    if not matches or (matches[0].corpus, matches[0].rowid) in chosen:
        return Selection(list(chosen.values()), None)
    start = _passage(page_of(matches[0]), matches[0], None)
    start.text = slice_text(start.text, 0, chars, max_bytes)
    return Selection(list(chosen.values()) or [start], matches[0].row)


def _passage(page: PageText, match: Match, shown: Passage | None) -> Passage:
    """`shown` is a part of the same passage, which it grows to include."""
    row = match.row
    start, end = row.start, row.end
    if match.excerpt:
        start, end = (row.start + each for each in match.excerpt.span_in(page.text[start:end]))
    if shown:
        start, end = min(start, shown.offset), max(end, shown.offset + len(shown.text))
    heading = row.heading
    if start > row.start and (header := table_header(page.text, start)) not in heading:
        heading = f"{heading} > {header}" if heading else header
    text = page.text[start:end].rstrip()
    return Passage(page.url, page.title, heading, start, text, full=row.is_left_out)


def _all_fit(passages: Collection[Passage], chars: int, max_bytes: int | None) -> bool:
    if sum(len(each.text) for each in passages) > chars:
        return False
    # maxBytes is for MCP hosts that limit a whole answer, so the labels count too.
    labelled = (f"{each.url}{each.heading or each.title}{each.text}" for each in passages)
    return not max_bytes or sum(len(each.encode()) + _LABEL_BYTES for each in labelled) <= max_bytes


def _trigrams(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return set(zip(words, words[1:], words[2:], strict=False)) or {tuple(words)}
