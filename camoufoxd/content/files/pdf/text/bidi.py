"""Right-to-left scripts: turns letters in visual order into words in reading order."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

from camoufoxd.content.files.pdf.geometry import Word, lines_of, runs_of

_LETTERS = "\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]")
_LATIN = rf"[^\W\d_{_LETTERS}]"
_LEFT_TO_RIGHT = re.compile(_LATIN)
# Runs that go against the direction of their line. The first is matched on a reversed line.
_LEFT_TO_RIGHT_RUN = re.compile(
    rf"(?:\d[\d.]* ?)?{_LATIN}(?:[^{_LETTERS}]*{_LATIN})?\d*|%?\d+(?:[.,:/\u066b\u066c-]\d+)*[$€]?"
)
_RIGHT_TO_LEFT_RUN = re.compile(rf"[{_LETTERS}](?:(?:(?!{_LATIN}).)*[{_LETTERS}])?")
_SHAPED = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]+")
_BRACKET = re.compile(r"[()\[\]]")
_ALEFS = "اأإآ"
_SPACE_EMS = 0.24
# Where letters leave more room than this, another cell or column may begin.
_RUN_EMS = 0.6


def is_mostly_right_to_left(text: str) -> bool:
    right = len(RIGHT_TO_LEFT.findall(text))
    return right > 0 and right >= len(_LEFT_TO_RIGHT.findall(text))


def words_by_position(letters: Sequence[Word]) -> list[Word]:
    """Groups letters into words by where they are. The letters stay in visual order."""
    marks = [each for each in letters if unicodedata.category(each.text[0]) == "Mn"]
    bases = [each for each in letters if unicodedata.category(each.text[0]) != "Mn"]
    lines = lines_of(bases)
    if not lines:
        return []
    for mark in marks:
        line = min(lines, key=lambda line: abs(line[0].baseline - mark.baseline))
        under = min(line, key=lambda letter: abs(letter.x - mark.x))
        is_reversed = RIGHT_TO_LEFT.search(under.text)
        under.text = mark.text + under.text if is_reversed else under.text + mark.text
    words: list[Word] = []
    for line in lines:
        word = None
        for letter in _with_ligatures_ordered(line):
            if letter.text.isspace():
                # A space with no width has no reliable position, so it does not end a word.
                word = None if letter.width > 0.1 else word
            elif word and _continues(word, letter):
                word.text += letter.text
                word.right = max(word.right, letter.right)
            else:
                word = letter
                words.append(word)
    return words


def _continues(word: Word, letter: Word) -> bool:
    return (
        word.style.is_transparent == letter.style.is_transparent
        and word.style.brightness == letter.style.brightness
        and letter.left - word.right < _SPACE_EMS * word.height
    )


def _with_ligatures_ordered(line: list[Word]) -> list[Word]:
    """Sorts letters by position. Lam and alef share one in their ligature, so alef is put first."""
    line = sorted(line, key=lambda letter: round(letter.x, 1))
    for first, second in pairwise(line):
        if abs(first.x - second.x) < 0.05 and first.text == "ل" and second.text in _ALEFS:
            first.text, second.text = second.text, first.text
    return line


def in_reading_order(words: Sequence[Word], *, is_mirrored: bool) -> list[Word]:
    """Puts each run's words in reading order, placed from left to right over the same width."""
    ordered: list[Word] = []
    for run in (run for line in lines_of(words) for run in runs_of(line, _RUN_EMS)):
        visual = " ".join(word.text for word in (reversed(run) if is_mirrored else run))
        if not is_mirrored and not RIGHT_TO_LEFT.search(visual):
            ordered += run
            continue
        text = _logical_order(visual, is_mirrored).replace("•", "• ")
        first = run[0]
        step = (run[-1].right - first.left) / len(text)
        for found in re.finditer(r"\S+", text):
            left, right = (first.left + step * at for at in found.span())
            ordered.append(Word(left, first.top, right, first.bottom, found[0], first.style))
    return ordered


def _logical_order(visual: str, is_mirrored: bool) -> str:
    right = len(RIGHT_TO_LEFT.findall(visual))
    left = len(_LEFT_TO_RIGHT.findall(visual))
    # In doubt, a run has the direction of its page.
    starts_right = is_mirrored and not re.search(rf"{_LATIN}[\W\d]*$", visual[-40:])
    if starts_right or right > left * (1 if is_mirrored else 2):
        text = _BRACKET.sub(_facing_bracket, _reversed(visual))
    else:
        text = _RIGHT_TO_LEFT_RUN.sub(lambda run: _reversed(run[0]), visual)
    return _SHAPED.sub(lambda shaped: unicodedata.normalize("NFKC", shaped[0]), text)


def _reversed(visual: str) -> str:
    """Numbers and Latin words keep their own direction."""
    return _LEFT_TO_RIGHT_RUN.sub(lambda run: run[0][::-1], visual[::-1])


def _facing_bracket(bracket: re.Match[str]) -> str:
    """Chooses "(" or ")" by its neighbours, since PDFs store a mirrored bracket as either."""
    text = bracket.string
    at = bracket.start()
    opening, closing = "()" if bracket[0] in "()" else "[]"
    is_after_word = bool(text[at - 1 : at].strip())
    is_before_word = text[at + 1 : at + 2].isalnum()
    if is_after_word == is_before_word:
        earlier = text.count(opening, 0, at) + text.count(closing, 0, at)
        return closing if earlier % 2 else opening
    return closing if is_after_word else opening
