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
# Twin settings or products are described in the same words, but for a name or a number.
_FACT = re.compile(r"`[^`\n]+`|\b\w*[\d_]\w*")
_MAX_PASSAGES = 60
_MAX_EXCERPTS = 30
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
    best = sorted(wholes, key=lambda match: -match.score)[:1]
    sure = [match for match in best if match.coverage == 1]
    chosen: list[_Part] = []
    seen: dict[tuple[Corpus, int], _Wording] = {}
    for group in (sure, excerpts, wholes):
        skipped = 0
        for match in group:
            if len(chosen) >= _MAX_PASSAGES or skipped > _MAX_SKIPPED:
                break
            part = _part(page_of(match), match)
            text = without_link_targets(part.text)
            wording = _Wording(_trigrams(text), set(_FACT.findall(text)))
            if part.key not in seen and any(map(wording.repeats, seen.values())):
                continue
            more = _joined(chosen, part)
            if _all_fit([each.passage() for each in more], chars, max_bytes):
                chosen = more
                so_far = seen.setdefault(part.key, wording)
                so_far.trigrams.update(wording.trigrams)
                so_far.facts.update(wording.facts)
            else:
                skipped += 1
    passages = [each.passage() for each in chosen]
    if not matches or (matches[0].corpus, matches[0].rowid) in seen:
        return Selection(passages, None)
    start = _part(page_of(matches[0]), matches[0]).passage()
    start.text = slice_text(start.text, 0, chars, max_bytes)
    return Selection(passages or [start], matches[0].row)


class _Wording(NamedTuple):
    trigrams: set[tuple[str, ...]]
    facts: set[str]

    def repeats(self, other: "_Wording") -> bool:
        shared = len(self.trigrams & other.trigrams)
        return shared >= _DUPLICATE_OVERLAP * len(self.trigrams) and self.facts <= other.facts


class _Part(NamedTuple):
    """A passage, or some sentences of it."""

    key: tuple[Corpus, int]
    row: Row
    page: PageText
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.page.text[self.start : self.end].rstrip()

    def passage(self) -> Passage:
        page, row = self.page, self.row
        heading = row.heading
        if (
            self.start > row.start
            and (header := table_header(page.text, self.start)) not in heading
        ):
            heading = f"{heading} > {header}" if heading else header
        return Passage(page.url, page.title, heading, self.start, self.text, full=row.is_left_out)


def _part(page: PageText, match: Match) -> _Part:
    row = match.row
    start, end = row.start, row.end
    if match.excerpt:
        start, end = (row.start + each for each in match.excerpt.span_in(page.text[start:end]))
    return _Part((match.corpus, match.rowid), row, page, start, end)


def _joined(parts: list[_Part], new: _Part) -> list[_Part]:
    """Adds `new`, or joins it to those of its passage that it touches, in the first one's place."""
    touching = [
        each
        for each in parts
        if each.key == new.key and each.start <= new.end and new.start <= each.end
    ]
    joined = new._replace(
        start=min(each.start for each in (new, *touching)),
        end=max(each.end for each in (new, *touching)),
    )
    return list(dict.fromkeys(joined if each in touching else each for each in (*parts, joined)))


def _all_fit(passages: Collection[Passage], chars: int, max_bytes: int | None) -> bool:
    if sum(len(each.text) for each in passages) > chars:
        return False
    # maxBytes is for MCP hosts that limit a whole answer, so the labels count too.
    labelled = (f"{each.url}{each.heading or each.title}{each.text}" for each in passages)
    return not max_bytes or sum(len(each.encode()) + _LABEL_BYTES for each in labelled) <= max_bytes


def _trigrams(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return set(zip(words, words[1:], words[2:], strict=False)) or {tuple(words)}
