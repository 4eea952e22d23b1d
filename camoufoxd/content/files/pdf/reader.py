"""Converts a PDF's pages for as long as there is time, and records what it could not read."""

import math
import re
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import cached_property
from subprocess import TimeoutExpired

from camoufoxd.content.files.pdf import tesseract
from camoufoxd.content.files.pdf.layout import PageLayout
from camoufoxd.content.files.pdf.ocr import recognise
from camoufoxd.content.files.pdf.page import PdfPage, read_page
from camoufoxd.content.files.pdf.pdfium import Document, PdfiumError
from camoufoxd.content.limits import MAX_FILE_BYTES, too_large
from camoufoxd.content.spelling import fold

# Pages are laid out in batches, to bound memory.
_BATCH_PAGES = 50
# A word's ending is ignored when pages are searched, as it is by `find`.
_STEM_LETTERS = 6


class PdfReader:
    def __init__(self, pdf: Document, deadline: float) -> None:
        self._pdf = pdf
        self._deadline = deadline
        self._chars = 0
        self.pages: dict[int, PdfPage] = {}

    @cached_property
    def ocr_languages(self) -> list[str]:
        return tesseract.languages()

    def read(self, numbers: Sequence[int]) -> None:
        """OCR takes fifty times as long as the rest, so the pages that need none come first.

        The first page is the exception, since it is the one that was asked for.
        """
        self._read(numbers, with_ocr=numbers[:1])
        waiting = [n for n in numbers if n in self.pages and self.pages[n].awaits_ocr]
        self._read(waiting, with_ocr=waiting)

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

    def _read(self, numbers: Sequence[int], with_ocr: Sequence[int]) -> None:
        batch: list[PdfPage] = []
        for number in numbers:
            if self.pages and time.monotonic() > self._deadline:
                break
            self.pages[number] = self._read_page(number, may_use_ocr=number in with_ocr)
            batch.append(self.pages[number])
            if len(batch) == _BATCH_PAGES:
                self._lay_out(batch)
                batch = []
        self._lay_out(batch)

    def _read_page(self, number: int, *, may_use_ocr: bool) -> PdfPage:
        try:
            with closing(self._pdf[number - 1]) as source:
                page = read_page(source)
                page.awaits_ocr = page.needs_ocr and bool(self.ocr_languages)
                if page.awaits_ocr and may_use_ocr:
                    with suppress(TimeoutExpired):
                        found = recognise(source, self.ocr_languages, self._deadline)
                        page = read_page(source, found)
                return page
        except PdfiumError:
            return PdfPage(is_damaged=True)

    def _lay_out(self, batch: list[PdfPage]) -> None:
        layout = PageLayout(batch)
        for page in batch:
            page.blocks = layout.blocks(page)
            page.columns.clear()
            self._chars += sum(len(block.text) for block in page.blocks)
        if self._chars > MAX_FILE_BYTES:
            raise too_large("PDF's text", MAX_FILE_BYTES)
