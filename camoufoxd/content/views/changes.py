"""What an action changed in a page's text."""

import re
from collections import Counter

from msgspec import Struct

# A fenced block counts as one line, or a change in it would come out as a fragment.
_LINE_OR_CODE_BLOCK = re.compile(r"^(`{3,})[^`\n]*\n.*?^\1$|^[^\n]*", re.MULTILINE | re.DOTALL)
_FENCE = re.compile(r"\A`{3,}.*")
_MAX_ECHO_CHARS = 1000
_TABLE_RULE = re.compile(r"\|[-|: ]+\|")


class Changes(Struct):
    # The lines that are new, in order.
    lines: str
    # The new and the moved lines, with code blocks whole and each table's header above its rows.
    blocks: str
    gone_chars: int


def compare(before: str, after: str) -> Changes:
    """Counts lines instead of aligning them as difflib does, which can take quadratic time."""
    lines, gone = _added(before.split("\n"), after.split("\n"), with_headers=False)
    old, new = _units(before), _units(after)
    moved = _moved(old, new)
    blocks, _ = _added([unit for unit in old if unit not in moved], new, with_headers=True)
    if not lines and not gone:
        lines = _reordered(before, after)
    return Changes(lines, blocks if blocks or gone else lines, gone)


def without_echoes(blocks: str, before: str, fills: list[tuple[str, str]]) -> str:
    """Drops the lines whose only change is text that the caller has just typed."""
    if not fills:
        return blocks
    typed = {"".join(new.split()).casefold() for _, new in fills}
    values = {old.replace(" ", "").casefold() for old, _ in fills} | typed
    pattern = re.compile(
        "|".join(map(re.escape, sorted(values - {""} | {"•"}, key=len, reverse=True)))
    )

    def without_values(unit: str) -> str:
        return pattern.sub("", "".join(_FENCE.sub("", unit).split()).casefold()).strip("`")

    known = {
        "",
        *(without_values(line) for line in before.split("\n") if len(line) < _MAX_ECHO_CHARS),
    }
    kept = (unit for unit in _units(blocks) if not unit or without_values(unit) not in known)
    return re.sub(r"\A\n+|\n+\Z", "", "\n".join(kept))


def _units(text: str) -> list[str]:
    return [found[0] for found in _LINE_OR_CODE_BLOCK.finditer(text)]


def _added(old: list[str], new: list[str], *, with_headers: bool) -> tuple[str, int]:
    """The lines of `new` that `old` lacks, and the number of characters that were removed."""
    unmatched = Counter(filter(str.strip, old))
    runs: list[list[str]] = [[]]
    header: list[str] = []
    for at, line in enumerate(new):
        if with_headers and at and _TABLE_RULE.fullmatch(line):
            header_is_new = runs[-1][-1:] == [new[at - 1]]
            if header_is_new:
                header = []
                runs[-1].append(line)
            else:
                header = [new[at - 1], line]
            unmatched[line] = max(unmatched[line] - 1, 0)
        elif unmatched[line]:
            unmatched[line] -= 1
            if runs[-1]:
                runs.append([])
        elif line.strip() or runs[-1]:
            runs[-1] += [*(header if line.startswith("|") else ()), line]
            header = []
    added = "\n\n".join("\n".join(run).rstrip("\n") for run in runs if run)
    return added, sum(len(line) * count for line, count in unmatched.items())


def _moved(old: list[str], new: list[str]) -> set[str]:
    """The lines whose order has changed. Lines that occur twice have no one place, and are
    ignored."""
    counts = Counter(old), Counter(new)
    once = {line for line in new if counts[0][line] == counts[1][line] == 1 and line.strip()}
    rank = {line: at for at, line in enumerate(filter(once.__contains__, old))}
    moved = set()
    furthest = -1
    for at, line in enumerate(filter(once.__contains__, new)):
        if rank[line] != at or furthest > at:
            moved.add(line)
        furthest = max(furthest, rank[line])
    return moved


def _reordered(before: str, after: str) -> str:
    """From the first line that has moved to the last, as after sorting a table."""
    old, new = before.split("\n"), after.split("\n")
    moved = [at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]]
    return "\n".join(new[moved[0] : moved[-1] + 1]).strip("\n") if moved else ""
