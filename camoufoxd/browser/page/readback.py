"""Tells a field that reformatted the typed text from one that lost some of it."""

import re
import unicodedata
from decimal import Decimal
from typing import Literal

Verdict = Literal["same", "reformatted", "lost_text", "lost_lines", "unchanged"]

# Editors swap these for one another as they see fit.
_TYPOGRAPHY = str.maketrans("‘’“”–—−", "''\"\"---")
_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)\s*")


def compare(typed: str, held: str, before: str) -> Verdict:
    """`held` is the field's text now, and `before` is its text before the typing."""
    if held == typed:
        return "same"
    if _NUMBER.fullmatch(typed) and _NUMBER.fullmatch(held):
        # Such as 007 and 7. Another number, as when 1 is raised to a minimum of 10, is a loss.
        if Decimal(typed) == Decimal(held):
            return "reformatted"
        if _alphanumeric(typed) != _alphanumeric(held):
            return "lost_text"
    is_only_digits = not any(map(str.isalpha, typed))
    wanted = _significant(typed, is_only_digits)
    found = _significant(held, is_only_digits)
    if not _is_subsequence(wanted, found):
        return "unchanged" if held == before else "lost_text"
    if _count_lines(held) < _count_lines(typed):
        return "lost_lines"
    # The old text may happen to contain the new. A mask's "__/__" is no old text.
    if held == before and _alphanumeric(held) != _alphanumeric(typed):
        return "unchanged"
    return "reformatted"


def _significant(text: str, is_only_digits: bool) -> str:
    """The text without what a field may change freely: case, spaces and a number's separators."""
    text = unicodedata.normalize("NFKC", text).casefold().translate(_TYPOGRAPHY)
    text = "".join(text.split()).replace("--", "-")
    if is_only_digits:
        # A mask may regroup a phone number or a date. A sign or a decimal mark must survive.
        text = re.sub(r"[()]|(?<=[\d)])[-/]", "", text).replace(",", ".")
        text = re.sub(r"^(\d\d?)\.(\d\d?)\.(\d{4})$", r"\1\2\3", text)
    return text


def _alphanumeric(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _is_subsequence(part: str, whole: str) -> bool:
    remaining = iter(whole)
    return all(character in remaining for character in part)


def _count_lines(text: str) -> int:
    return sum(1 for line in text.split("\n") if line.strip())
