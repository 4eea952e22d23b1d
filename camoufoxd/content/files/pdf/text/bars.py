"""Reads the short rules that are part of the text: fractions, roots, overlines and underscores."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from math import inf

from camoufoxd.content.files.pdf.geometry import Rect, Word, bounding_box
from camoufoxd.content.files.pdf.text.superscripts import as_text

_MAX_BARS = 400
# More rules on one level are the dashes of a line.
_MAX_LEVEL_BARS = 12
_NEEDS_NO_BRACKETS = re.compile(r"[\d.,]+|[^\W\d](?:[_^]\w)*|[^\W\d_]+|√?\([^()]*\)")


def with_bars(words: Sequence[Word], rules: list[Rect]) -> list[Word]:
    """Makes one word of each fraction and root: `3/8`, `(a + b)/2`, `√(2gh)`.

    `words` are in the order of drawing, in which the parts of each are together. The bars
    are removed from `rules`.
    """
    words = list(words)
    # A table's rules are many, but have a margin between their ends and the text.
    edges = {round(x) + near for w in words for x in (w.left, w.right) for near in range(-3, 4)}
    bars = [
        rule
        for rule in rules
        if not rule.height and (round(rule.left) in edges or round(rule.right) in edges)
    ]
    on_level = Counter(round(rule.y, 1) for rule in rules)
    # The narrowest first, since it may be inside another.
    for bar in sorted(bars, key=lambda bar: bar.width)[:_MAX_BARS]:
        near = [
            at
            for at, word in enumerate(words)
            if abs(word.top - bar.y) < 30 and word.shared_width(bar) > -3
        ]
        if (
            _join_root(words, near, bar)
            or _join_fraction(words, near, bar, rules)
            or _insert_underscore(words, near, bar)
            or (on_level[round(bar.y, 1)] <= _MAX_LEVEL_BARS and _mark_overline(words, near, bar))
        ):
            rules.remove(bar)
    return words


def _join_root(words: list[Word], near: Sequence[int], bar: Rect) -> bool:
    for at in near:
        sign = words[at]
        is_joined = abs(sign.right - bar.left) < 1.5 and 0 < sign.y - bar.y < 2 * sign.height
        if sign.text != "√" or not is_joined:
            continue
        # The 3 of a cube root is drawn over the sign, before or after it.
        start = _run_end(words, at, -1, partial(_is_degree, sign))
        # PDFium may also put a numerator between the sign and what is under it.
        middle = _run_end(words, at, 1, partial(_is_over_root, sign, bar))
        end = _run_end(words, middle, 1, partial(_is_radicand, bar))
        if end == middle:
            continue
        inside = words[middle + 1 : end + 1]
        right = max(inside[-1].right, bar.right)
        punctuation = inside[-1].text[-1] if right > bar.right + 2 else ""
        inside[-1].text = inside[-1].text.removesuffix(punctuation)
        text = f"√{_bracketed(as_text(inside))}"
        over = words[start:at] + words[at + 1 : middle + 1]
        if degree := [word for word in over if _is_degree(sign, word)]:
            text = f"({as_text(inside)})^{{1/{_bracketed(as_text(degree))}}}"
        tallest = max(inside, key=lambda word: word.height)
        root = replace(tallest, left=sign.left, right=right, text=text + punctuation)
        words[start : end + 1] = [*(word for word in over if word not in degree), root]
        return True
    return False


def _is_radicand(bar: Rect, word: Word) -> bool:
    """A comma after the root may be part of the same word."""
    overhang = word.height / 2 if len(word.text) > 1 and word.text[-1] in ",.;:)]}" else 0
    return word.y > bar.y and bar.left - 2 < word.left and word.right < bar.right + 2 + overhang


def _is_over_root(sign: Word, bar: Rect, word: Word) -> bool:
    return _is_degree(sign, word) or (word.y < bar.y and sign.left < word.x < bar.right)


def _is_degree(sign: Word, word: Word) -> bool:
    is_over = sign.left < word.x < sign.right and 0 < sign.y - word.y < sign.height
    return is_over and word.height < 0.7 * sign.height


def _join_fraction(words: list[Word], near: Sequence[int], bar: Rect, rules: list[Rect]) -> bool:
    # Inside another fraction, this one ends at that one's bar.
    outer = [rule.y for rule in rules if _is_within(bar, rule)]
    top = max((y for y in outer if y < bar.y), default=-inf)
    bottom = min((y for y in outer if y > bar.y), default=inf)

    def is_part(word: Word) -> bool:
        return _is_within(word, bar) and abs(bar.y - word.y) < 1.7 * max(word.height, 8)

    def is_above(word: Word) -> bool:
        return top < word.y < bar.y and is_part(word)

    def is_below(word: Word) -> bool:
        return bar.y < word.y < bottom and is_part(word)

    for at in near:
        # TeX draws the numerator first, and KaTeX the denominator.
        for is_first, is_second in ((is_above, is_below), (is_below, is_above)):
            if at + 1 == len(words) or not (is_first(words[at]) and is_second(words[at + 1])):
                continue
            start = _run_end(words, at, -1, is_first)
            end = _run_end(words, at, 1, is_second) + 1
            parts = sorted([words[start : at + 1], words[at + 1 : end]], key=lambda part: part[0].y)
            beside = [*words[max(start - 3, 0) : start], *words[end : end + 3]]
            if line := _line_of_fraction(parts, beside, bar):
                text = "/".join(_bracketed(as_text(part)) for part in parts)
                # A gap on each side, so that 2½ does not read as 21/2.
                gap = min(line.height / 10, bar.width / 4)
                words[start:end] = [
                    replace(line, left=bar.left + gap, right=bar.right - gap, text=text)
                ]
                return True
    return False


def _line_of_fraction(parts: list[list[Word]], beside: Sequence[Word], bar: Rect) -> Word | None:
    """A word with the fraction's size and baseline, or None if this is only an underlined word."""
    boxes = [bounding_box(part) for part in parts]
    size = max(word.height for part in parts for word in part)
    is_filled = bar.width - max(box.width for box in boxes) < 0.5 * size
    if not is_filled or any(abs(box.x - bar.x) > 0.25 * size for box in boxes):
        return None
    if any(b.left - a.right > 1.2 * size for part in parts for a, b in pairwise(part)):
        return None
    # The bar is level with the minus sign of its line.
    for word in beside:
        if abs(word.baseline - 0.27 * word.height - bar.y) < 0.13 * word.height:
            return word
    if beside and size < 0.87 * (largest := max(word.height for word in beside)):
        # It is in an exponent or in another fraction, and its parts are one size smaller.
        size = min(size / 0.7, largest)
    elif not _is_displayed(parts, bar, size):
        return None
    return replace(parts[0][0], top=bar.y - 0.55 * size, bottom=bar.y + 0.45 * size)


def _is_displayed(parts: list[list[Word]], bar: Rect, size: float) -> bool:
    """Tells a fraction alone on its line from an underline, which is closer, and from a sum."""
    is_sum = all(part[0].text[0].isdigit() for part in parts)
    names = re.findall(r"[^\W\d_]+", " ".join(word.text for part in parts for word in part))
    has_variables = min(map(len, names), default=0) == 1 and max(map(len, names)) <= 3
    return has_variables and not is_sum and bar.y - parts[0][0].baseline > 0.3 * size


def _insert_underscore(words: list[Word], near: Sequence[int], bar: Rect) -> bool:
    in_line = [at for at in near if abs(words[at].baseline - bar.y) < 0.1 * words[at].height]
    if not in_line or any(words[at].shared_width(bar) > bar.width / 2 for at in in_line):
        return False
    first = words[in_line[0]]
    if not 0.25 < bar.width / first.height < 0.6:
        return False
    place = in_line[0] + 1 if first.x < bar.x else in_line[0]
    words.insert(
        place, replace(first, left=bar.left - 0.06 * first.height, right=bar.right, text="_")
    )
    return True


def _mark_overline(words: list[Word], near: Sequence[int], bar: Rect) -> bool:
    """As on a mean, or a decimal that repeats. A table's rule is longer."""
    for word in (words[at] for at in near):
        is_over = 0.45 < (word.baseline - bar.y) / word.height < 0.9
        is_inside = word.left - 1 < bar.left and bar.right < word.right + 2
        if is_over and is_inside and bar.width < 2 * word.height:
            pitch = word.width / len(word.text) or 1
            start = min(round((bar.left - word.left) / pitch), len(word.text) - 1)
            end = max(round((bar.right - word.left) / pitch), start + 1)
            word.text = "".join(
                f"{letter}\u0305" if start <= at < end and letter.isalnum() else letter
                for at, letter in enumerate(word.text)
            )
            return True
    return False


def _run_end(words: Sequence[Word], at: int, step: int, belongs: Callable[[Word], bool]) -> int:
    """Goes from `at` in the direction of `step` while the next word belongs."""
    while 0 <= at + step < len(words) and belongs(words[at + step]):
        at += step
    return at


def _is_within(part: Rect, bar: Rect) -> bool:
    return bar.left - 2 < part.left and part.right < bar.right + 2


def _bracketed(text: str) -> str:
    return text if _NEEDS_NO_BRACKETS.fullmatch(text) else f"({text})"
