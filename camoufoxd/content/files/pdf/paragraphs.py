"""Groups the lines of one column of text into paragraphs and blocks of code."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median_low

from camoufoxd.content.files.pdf.geometry import Word, gap_between, lines_of, merge_words, runs_of
from camoufoxd.content.files.pdf.text.superscripts import FOOTNOTE

BULLET = re.compile(r"[•◦▪●○■□‣▸►▶∙·∗*–—-] |[•◦▪●■‣]")
NUMBER = re.compile(r"\d{1,3}[.)] ")
_LEADER = re.compile(r" ?(?:\. ?){6,}")
_SENTENCE_END = re.compile(r"[.:!?。！？][)”’\"」]?(?:\[\^\d+\])?$")
# In ems: a gap that justified text seldom has, and the least indentation that means something.
_TAB = 2.5
_INDENT = 0.7


class Line:
    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.text = _LEADER.sub(" … ", _text_of(words)).strip()
        self.left = words[0].left
        self.right = words[-1].right
        # Code inside a sentence is often set smaller.
        typical = max(
            words,
            key=lambda word: (not word.style.is_monospaced and word.text.isalpha(), len(word.text)),
        )
        self.size = typical.height
        self.baseline = typical.baseline
        lettered = [word for word in words if len(word.text) > 1] or words
        self.is_bold = all(word.style.is_bold for word in lettered)
        # A listing's line numbers are in another font.
        code = words[1:] if len(words) > 1 and words[0].text.isdecimal() else words
        self.starts_as_code = code[0].style.is_monospaced
        self.is_code = self.starts_as_code and all(
            word.style.is_monospaced for word in code if word.text.isalpha() or len(word.text) > 2
        )
        self.tab_stops = [run[0].left for run in runs_of(words, _TAB)[1:]]
        self.has_tab = bool(self.tab_stops) or " … " in self.text
        self.block = words[0].block
        self.ends_sentence = _SENTENCE_END.search(self.text) is not None
        # Whether it was wrapped, and so goes on in the next line.
        self.is_full = False


def _text_of(words: list[Word]) -> str:
    """Closes up a title in spaced capitals, whose letters come as words."""
    if len(words) < 5 or not all(len(word.text) == 1 and word.text.isupper() for word in words):
        return merge_words(words).text
    spacing = min(gap_between(*pair) for pair in pairwise(words))
    runs = runs_of(words, min(spacing + 0.15, 0.5))
    return " ".join("".join(letter.text for letter in run) for run in runs)


def paragraphs_of(words: Sequence[Word]) -> Iterator[list[Line]]:
    # A placeholder is a line of its own.
    parts = (part for line in lines_of(words) for _, part in groupby(line, lambda word: word.block))
    lines = [Line(list(part)) for part in parts]
    for group in _close_together(lines):
        _mark_full_lines(group, max(line.right for line in lines))
        paragraph = [group[0]]
        for line in group[1:]:
            if _starts_paragraph(line, paragraph):
                yield paragraph
                paragraph = []
            paragraph.append(line)
        yield paragraph


def _close_together(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """Splits the lines where the size changes, or there is more space than is usual here."""
    steps = [(below.baseline - above.baseline) / below.size for above, below in pairwise(lines)]
    # Of lines that were wrapped, since a list or a form is spaced more widely.
    wrapped = [
        step
        for step, below in zip(steps, lines[1:], strict=True)
        if 0.9 < step < 2.5 and below.text[:1].islower()
    ]
    usual = median_low(wrapped) if len(wrapped) > 2 else 1.35
    group = list(lines[:1])
    for step, line in zip(steps, lines[1:], strict=True):
        above = group[-1]
        # A formula pushes lines apart, in the middle of a sentence.
        runs_on = (
            line.text[:1].islower() and not above.ends_sentence and line.left <= above.left + 1
        )
        is_apart = step > usual + (0.4 if runs_on else 0.2)
        is_other_size = abs(line.size - above.size) > (0.2 if runs_on else 0.11) * above.size
        if is_apart or is_other_size or line.block or above.block:
            yield group
            group = []
        group.append(line)
    if group:
        yield group


def _mark_full_lines(group: Sequence[Line], column_right: float) -> None:
    """A line is full if the next one's first word would not have fitted on it."""
    left = min(line.left for line in group)
    right = max(line.right for line in group)
    # Short lines that are all about as long, as in an address, were not wrapped.
    if right - left < 6 * group[0].size:
        return
    if right - left < min(20 * group[0].size, 0.6 * (column_right - left)):
        right = column_right
    for line, below in pairwise(group):
        first = below.words[0]
        # Chinese and Japanese have no spaces, and wrap anywhere.
        first_width = first.width if first.text[0] < "\u3000" else 0
        room = right - line.right - first_width - 1.5 * line.size
        runs_on = below.text[:1].islower() and not line.ends_sentence
        line.is_full = room < (0.25 * (right - left) if runs_on else 0)
        if line.starts_as_code and below.starts_as_code:
            line.is_full &= column_right - line.right < first_width + 2 * line.size
        # A row goes on only under its last cell.
        if line.has_tab:
            line.is_full &= any(abs(stop - below.left) < line.size for stop in line.tab_stops)
        line.is_full &= not below.has_tab


def _starts_paragraph(line: Line, paragraph: Sequence[Line]) -> bool:
    above = paragraph[-1]
    first = paragraph[0]
    indent = (line.left - above.left) / line.size
    if first.is_code:
        # A comment in the code may be set in another font.
        return not (line.is_code or (line.starts_as_code and line.has_tab))
    is_wrapped = above.is_full and not above.ends_sentence
    if line.is_code:
        return not above.is_full or (above.ends_sentence and abs(indent) > _INDENT)
    if FOOTNOTE.match(line.text) or line.text[0] in "•◦▪●■‣":
        return True
    if BULLET.match(line.text) or NUMBER.match(line.text):
        is_in_list = BULLET.match(first.text) or NUMBER.match(first.text)
        return not is_wrapped or bool(is_in_list and line.left < first.left + line.size / 2)
    if line.is_bold != above.is_bold and not (is_wrapped and line.text[0].islower()):
        return True
    if above.ends_sentence and not above.is_full:
        return True
    if above.text.endswith(":") and indent > _INDENT:
        return True
    # A first line is indented, or in a list of references the others are.
    if len(paragraph) > 1 and abs(above.left - paragraph[1].left) < 1:
        return indent < -_INDENT or (indent > _INDENT and above.ends_sentence)
    return False
