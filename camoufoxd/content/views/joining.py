"""Joins the texts of a page and of its next pages, without what they repeat."""

import re
from bisect import bisect_left

from camoufoxd.content.assemble import sections_of
from camoufoxd.content.document import View
from camoufoxd.content.records.lines import identity

# Text up to a blank line, which does not count inside a block of code.
_PARAGRAPH = re.compile(r"(?:^(`{3,})(?s:.*?)^\1$\n?|.+\n?)+\n*", re.MULTILINE)
# Inside a text, a shorter paragraph may well be said twice, as "Example:" is.
_MIN_REPEAT_CHARS = 80


class JoinedRecords:
    def __init__(self) -> None:
        self.repeats = 0
        self._lines: list[str] = []
        self._seen: set[str] = set()

    def add(self, view: View, url: str) -> bool:
        """False if it has nothing new. Equal rows of one page all stay."""
        lines = [(line, identity(line)) for line in view.text.splitlines(keepends=True)]
        new = [line for line, key in lines if key not in self._seen]
        if lines and not new:
            return False
        self.repeats += len(lines) - len(new)
        self._lines += new
        self._seen.update(key for _, key in lines)
        return True

    def view(self) -> View:
        return View("".join(self._lines))


class JoinedText:
    def __init__(self) -> None:
        self.repeats = 0
        self._text = ""
        self._pages = 0
        self._anchors: dict[str, int] = {}
        self._headings: list[tuple[str, int, int]] = []
        self._seen: set[str] = set()

    def add(self, view: View, url: str) -> bool:
        """False if it has nothing new."""
        found = list(_PARAGRAPH.finditer(view.text))
        new = [at for at, each in enumerate(found) if each[0].strip() not in self._seen]
        if self._pages and not new:
            return False
        self._pages += 1
        if self._pages == 1:
            self._text = view.text
            self._anchors = view.anchors
            self._headings = [(each.title, each.level, each.offset) for each in view.sections]
        else:
            kept = [each for each in found[new[0] : new[-1] + 1] if not self._is_repeat(each[0])]
            self.repeats += len(found) - len(kept)
            self._text += f"\n\n--- Page {self._pages}: {url} ---\n\n"
            self._append(kept, view)
        self._seen.update(each[0].strip() for each in found)
        return True

    def _is_repeat(self, paragraph: str) -> bool:
        is_prose = len(paragraph) >= _MIN_REPEAT_CHARS and not paragraph.startswith(("```", "|"))
        return is_prose and paragraph.strip() in self._seen

    def _append(self, paragraphs: list[re.Match[str]], view: View) -> None:
        offsets = [section.offset for section in view.sections]
        size = len(self._text)
        for each in paragraphs:
            first = bisect_left(offsets, each.start())
            last = bisect_left(offsets, each.end())
            for section in view.sections[first:last]:
                offset = size + section.offset - each.start()
                self._headings.append((section.title, section.level, offset))
            size += len(each[0])
        self._text += "".join(each[0] for each in paragraphs).rstrip("\n")

    def view(self) -> View:
        return View(self._text, sections_of(self._headings, len(self._text)), self._anchors)
