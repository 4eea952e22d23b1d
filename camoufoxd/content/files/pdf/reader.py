"""Converts a PDF's pages for as long as there is time, and records what it could not read."""

import math
import re
import time
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cached_property
from subprocess import TimeoutExpired

from camoufoxd.content.blocks import Block
from camoufoxd.content.files.pdf import tesseract
from camoufoxd.content.files.pdf.layout import PageLayout
from camoufoxd.content.files.pdf.ocr import Ocr
from camoufoxd.content.files.pdf.page import PageContent, PageFacts, read_page
from camoufoxd.content.files.pdf.pdfium import Document, PdfiumError
from camoufoxd.content.limits import MAX_FILE_BYTES, too_large
from camoufoxd.content.spelling import fold

# Pages are laid out in batches, to bound memory.
_BATCH_PAGES = 50
# A word's ending is ignored when pages are searched, as it is by `find`.
_STEM_LETTERS = 6


@dataclass(slots=True)
class ReadPage:
    blocks: list[Block]
    facts: PageFacts = field(default_factory=PageFacts)


class PdfReader:
    def __init__(self, pdf: Document, deadline: float) -> None:
        self._pdf = pdf
        self._deadline = deadline
        self._chars = 0
        self.pages: dict[int, ReadPage] = {}
        # The font size of each heading.
        self.headings: dict[Block, int] = {}

    @cached_property
    def ocr(self) -> Ocr | None:
        languages = tesseract.languages()
        return Ocr(languages, self._deadline) if languages else None

    def read(self, numbers: Sequence[int]) -> None:
        """OCR takes fifty times as long as the rest, so the pages that need none come first.

        The first page is the exception, since it is the one that was asked for.
        """
        self._read(numbers, with_ocr=numbers[:1])
        waiting = [number for number in numbers if self.awaits_ocr(number)]
        self._read(waiting, with_ocr=waiting)

    def awaits_ocr(self, number: int) -> bool:
        facts = self.pages[number].facts if number in self.pages else PageFacts()
        return facts.needs_ocr and not facts.was_ocr_tried and self.ocr is not None

    def best_matches(self, query: str, count: int, deadline: float) -> tuple[list[int], int]:
        """The pages with most of the query's rare words, and how many pages were searched."""
        stems = {word[:_STEM_LETTERS] for word in re.findall(r"\w+", fold(query))}
        found: dict[int, set[str]] = {}
        has_phrase = set()
        for number in range(1, len(self._pdf) + 1):
            if found and time.monotonic() > deadline:
                break
            text = ""
            with suppress(PdfiumError), closing(self._pdf[number - 1]) as page:
                text = fold(page.get_textpage().get_text_range()).replace("\ufffe", "")
            found[number] = {stem for stem in stems if stem in text}
            if fold(query) in " ".join(text.split()):
                has_phrase.add(number)
        rarity = {
            stem: math.log((len(found) + 2) / (1 + sum(stem in each for each in found.values())))
            for stem in stems
        }

        def score(number: int) -> tuple[bool, float]:
            return number in has_phrase, sum(rarity[stem] for stem in found[number])

        matching = [number for number in found if found[number]] or [1]
        return sorted(matching, key=score, reverse=True)[:count], len(found)

    def _read(self, numbers: Iterable[int], with_ocr: Sequence[int]) -> None:
        batch: dict[int, PageContent] = {}
        for number in numbers:
            if (self.pages or batch) and time.monotonic() > self._deadline:
                break
            batch[number] = self._content(number, may_use_ocr=number in with_ocr)
            if len(batch) == _BATCH_PAGES:
                self._lay_out(batch)
                batch = {}
        self._lay_out(batch)

    def _content(self, number: int, *, may_use_ocr: bool) -> PageContent:
        try:
            with closing(self._pdf[number - 1]) as page:
                content = read_page(page)
                if content.facts.needs_ocr and may_use_ocr and self.ocr:
                    with suppress(TimeoutExpired):
                        content = read_page(page, self.ocr)
                return content
        except PdfiumError:
            return PageContent(facts=PageFacts(is_damaged=True))

    def _lay_out(self, batch: dict[int, PageContent]) -> None:
        layout = PageLayout(list(batch.values()), self.headings)
        for number, content in batch.items():
            blocks = layout.blocks(content)
            self.pages[number] = ReadPage(blocks, content.facts)
            self._chars += sum(len(block.text) for block in blocks)
        if self._chars > MAX_FILE_BYTES:
            raise too_large("PDF's text", MAX_FILE_BYTES)
