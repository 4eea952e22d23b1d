"""Writes superscripts and subscripts as `10^3` and `x_{i+1}`, and footnote marks as `[^1]`.

All of it relies on the order in which the file draws its words: a script follows its base.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from camoufoxd.content.files.pdf.geometry import NO_GAP, Word, gap_between, merge_words

# These have their limits above and below them.
_OPERATORS = {*"∑∏∐∫∮⋃⋂⋀⋁⨁⨂", "lim", "max", "min", "sup", "inf"}
# Raised, these read the same without a sign.
_NEEDS_NO_SIGN = re.compile(r"[′″'*∗†‡§¶®©™°◦]+|TM")
_ORDINAL = re.compile(r"st|nd|rd|th|er|re|ème")
_NEEDS_NO_BRACES = re.compile(r".|[-−+]?\d+")
_MAX_SCRIPT_WORDS = 16
FOOTNOTE = re.compile(r"\[\^\d+\]:")


def with_scripts(words: Sequence[Word]) -> list[Word]:
    """Joins each script to the word that it belongs to."""
    joined: list[Word] = []
    at = 0
    while at < len(words):
        word = words[at]
        at += 1
        scripts = _scripts_of(word, words[at : at + _MAX_SCRIPT_WORDS + 1])
        at += len(scripts)
        after = words[at] if at < len(words) else None
        if word.text in _OPERATORS:
            while joined and _is_upper_limit(joined[-1], word):
                scripts.insert(0, joined.pop())
            scripts.sort(key=lambda script: script.baseline < word.baseline)
        if scripts:
            word = _joined(word, scripts, after)
        elif after and _leads(word, after) and not _NEEDS_NO_SIGN.fullmatch(word.text):
            text = f"^{{{word.text}}}"
            word = replace(after, left=word.left, right=word.right, text=text)
        joined.append(word)
    return joined


def mark_footnotes(words: Sequence[Word]) -> None:
    """Where a line starts with a raised number, and one place above it has that number too."""
    for at, note in enumerate(words):
        found = at and note.text[0] == "^" and re.fullmatch(r"\^\{(\d+)\}", note.text)
        if not found or (note.left > words[at - 1].left and note.top < words[at - 1].bottom):
            continue
        mark = re.compile(rf"\^(?:{found[1]}|\{{{found[1]}\}})$")
        marked = [word for word in words[:at] if mark.search(word.text) and "_" not in word.text]
        if len(marked) > 1:
            # A power follows a short name or a number, and a mark a word or punctuation.
            marked = [word for word in marked if re.search(r"(?:[^\W\d]{3}|[.,;:”])\^", word.text)]
        if len(marked) == 1:
            marked[0].text = mark.sub(f"[^{found[1]}]", marked[0].text)
            note.text = f"[^{found[1]}]:"
            note.right -= note.height / 5


def as_text(words: Sequence[Word]) -> str:
    return merge_words(with_scripts(words)).text


def _scripts_of(base: Word, following: Sequence[Word]) -> list[Word]:
    # Listings lower their asterisks, which makes the code after one look raised.
    if not base.text.strip("*∗"):
        return []
    scripts: list[Word] = []
    for word in following:
        if not _is_smaller(word, base):
            is_spaced = len(scripts) == 1 and gap_between(base, scripts[0]) > 0.15
            # As in "the ¹⁴C".
            return [] if is_spaced and _leads(scripts[0], word, max_gap=NO_GAP) else scripts
        if not _is_script(word, base, scripts):
            return scripts
        scripts.append(word)
    return scripts if len(scripts) <= _MAX_SCRIPT_WORDS else []


def _is_smaller(word: Word, base: Word) -> bool:
    # A much smaller word is text beside a drop capital.
    return 0.42 * base.height < word.height < 0.87 * base.height


def _is_script(word: Word, base: Word, earlier: Sequence[Word]) -> bool:
    em = base.height
    rise = (base.baseline - word.baseline) / em
    end = max(each.right for each in (base, *earlier))
    if word.left > end + 0.35 * em:
        return False
    if base.text in _OPERATORS:
        return 0.1 < abs(rise) < 1.6 and word.left > base.left - 3 * em
    highest = 1.4 if base.text[-1] in ")]}|" else 0.8
    return (0.15 < rise < highest or -0.5 < rise < -0.08) and word.left > base.right - 0.3 * em


def _is_upper_limit(word: Word, operator: Word) -> bool:
    rise = (operator.baseline - word.baseline) / operator.height
    is_near = operator.shared_width(word) > -operator.height
    return _is_smaller(word, operator) and 0.8 < rise < 1.7 and is_near


def _leads(word: Word, after: Word, max_gap: float = 0.6) -> bool:
    """Whether `word` is a superscript before `after`, as a footnote's number is."""
    if after.text[0] in "*∗" or not _is_smaller(word, after):
        return False
    rise = (after.baseline - word.baseline) / after.height
    return 0.15 < rise < 0.7 and -0.1 < gap_between(word, after) < max_gap


def _joined(base: Word, scripts: Sequence[Word], after: Word | None) -> Word:
    parts = [base, *scripts]
    joined = replace(
        base, left=min(each.left for each in parts), right=max(each.right for each in parts)
    )
    is_touched = after and after.text[0].isalnum() and abs(gap_between(joined, after)) <= NO_GAP
    for is_raised, script in groupby(scripts, lambda word: word.baseline < base.baseline):
        text = as_text(list(script))
        is_ordinal = base.text[-1].isdigit() and _ORDINAL.fullmatch(text)
        if is_raised and (is_ordinal or _NEEDS_NO_SIGN.fullmatch(text)):
            joined.text += text.replace("◦", "°")
            continue
        if is_touched or not _NEEDS_NO_BRACES.fullmatch(text):
            text = f"{{{text}}}"
        joined.text += f"^{text}" if is_raised else f"_{text}"
    return joined
