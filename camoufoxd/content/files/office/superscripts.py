"""Marks superscripts and subscripts in a paragraph's runs, so that 10³ does not read as 103."""

import re
from collections.abc import Callable, Iterable
from itertools import groupby

from camoufoxd.content.html.dom import Element

_SIGNS = {"superscript": "^", "subscript": "_"}
_NEEDS_NO_SIGN = re.compile(r"st|nd|rd|th|TM|[*†‡®™©]*")
_NEEDS_NO_BRACES = re.compile(r".|[-−+]?\d+")
_MIN_SHIFT = 4


def mark_scripts(runs: Iterable[Element], position_of: Callable[[Element], str | None]) -> None:
    """`position_of` gives "superscript", "subscript" or anything else."""
    groups = [
        (position, [text for run in grouped for text in run.iterfind("{*}t")])
        for position, grouped in groupby(runs, position_of)
    ]
    for at, (position, texts) in enumerate(groups):
        if position in _SIGNS and texts:
            following = [each.text or "" for _, later in groups[at + 1 : at + 2] for each in later]
            marked = as_script(
                "".join(each.text or "" for each in texts), position, "".join(following)
            )
            for each in texts:
                each.text = ""
            texts[0].text = marked


def as_script(text: str, position: str, following: str) -> str:
    bare = text.strip()
    if _NEEDS_NO_SIGN.fullmatch(bare):
        return text
    is_touched = text.endswith(bare) and following[:1].isalnum()
    braced = bare if _NEEDS_NO_BRACES.fullmatch(bare) and not is_touched else f"{{{bare}}}"
    return text.replace(bare, _SIGNS[position] + braced, 1)


def shifted_position(half_points: int, *, is_resized: bool) -> str | None:
    """Word's other way, as in text from a converted PDF: raised by a distance, and made smaller."""
    if not is_resized or abs(half_points) < _MIN_SHIFT:
        return None
    return "superscript" if half_points > 0 else "subscript"
