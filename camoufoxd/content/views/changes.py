"""What has changed in a page's text: by an action, or between two loads."""

import re
from collections import Counter
from difflib import SequenceMatcher, get_close_matches

from msgspec import Struct

from camoufoxd.content.document import View

# A fenced block counts as one line, or a change in it would come out as a fragment.
_LINE_OR_CODE_BLOCK = re.compile(r"^(`{3,})[^`\n]*\n.*?^\1$|^[^\n]+", re.MULTILINE | re.DOTALL)
_FENCE = re.compile(r"\A`{3,}.*|`{3,}\Z")
_TABLE_RULE = re.compile(r"\|[-|: ]+\|")
REF = re.compile(r"\[(e\d+)\]")
# A line this short, with no ref, may be a value or the label of the next one.
_MAX_LABEL_CHARS = 40
# Above this many pairs of equal lines, aligning them would take seconds.
_MAX_PAIRS = 200_000
# Likewise for comparing lines letter by letter.
_MAX_LINES_COMPARED = 400
_COMPARED_CHARS = 200


class Changes(Struct):
    # The lines that are new or have moved, each with the label or table header that explains it.
    text: str
    # The lines that were removed with nothing in their place.
    gone: list[str]


def refs_in(text: str) -> set[str]:
    return set(REF.findall(text))


def without_refs(text: str) -> str:
    return REF.sub("", text)


def compare(before: str, after: str, typed: dict[str, str]) -> Changes:
    """`typed` is the text that the caller has just put into fields, by ref. It is not repeated."""
    old = _lines(before)
    new = _lines(after)
    added: list[int] = []
    labels: list[int] = []
    gone: list[str] = []
    refs_now = refs_in(after)
    for removed, inserted in _differences(old, new):
        added += inserted
        gone += _not_replaced([old[at] for at in removed], [new[at] for at in inserted], refs_now)
        first = inserted[0] if removed and inserted else 0
        if first and _is_bare(new[first]) and _is_bare(new[first - 1]):
            labels.append(first - 1)
    missing = Counter(old) - Counter(new)
    changed = sorted({*added, *_moved(old, new)} - _echoes(old, new, typed))
    labels = [at for at in labels if at + 1 in changed]
    shown = sorted({*changed, *labels, *_headers(new, changed)})
    text = "\n".join(new[at] for at in shown)
    return Changes(text, [line for line in gone if missing[line]])


def diff(before: View, after: View, shows_gone: bool = True) -> str:
    """The lines that are gone (-) and new (+), under their heading and their table's header."""
    old, old_contexts = _lines_in_context(before)
    new, new_contexts = _lines_in_context(after)
    shown: list[str] = []
    last: tuple[str, ...] = ()
    for removed, inserted in _differences(old, new):
        run = [("-", old[at], old_contexts[at]) for at in removed if shows_gone]
        run += [("+", new[at], new_contexts[at]) for at in inserted]
        if run and shown:
            shown.append("")
        for sign, line, context in run:
            shown += (f"  {each}" for each in context if each not in (*last, line, ""))
            shown.append(f"{sign} {line}")
            last = context
    return "\n".join(shown)


def _lines_in_context(view: View) -> tuple[list[str], list[tuple[str, str]]]:
    heading_offsets = {section.offset for section in view.sections}
    lines = []
    contexts = []
    heading = header = ""
    for found in re.finditer(r"^.*\S.*", view.text, re.MULTILINE):
        line = found[0].rstrip()
        if found.start() in heading_offsets:
            heading = line
        header = (header or line) if line.startswith("|") else ""
        lines.append(line)
        contexts.append((heading, header))
    return lines, contexts


def _lines(text: str) -> list[str]:
    return [found[0] for found in _LINE_OR_CODE_BLOCK.finditer(text) if found[0].strip()]


def _not_replaced(removed: list[str], inserted: list[str], refs_now: set[str]) -> list[str]:
    """The removed lines of which no inserted line is the new version."""
    left = [line for line in removed if refs_now.isdisjoint(refs_in(line))]
    if len(left) * len(inserted) > _MAX_LINES_COMPARED:
        return left
    for line in inserted:
        starts = [each[:_COMPARED_CHARS] for each in left]
        if similar := get_close_matches(line[:_COMPARED_CHARS], starts, n=1, cutoff=0.8):
            del left[starts.index(similar[0])]
    # Plain text that is replaced line for line is a value that has changed.
    return left if len(removed) > len(inserted) else [line for line in left if REF.search(line)]


def _is_bare(line: str) -> bool:
    return (
        len(line) <= _MAX_LABEL_CHARS and not REF.search(line) and not line.startswith(("|", "- "))
    )


def _differences(old: list[str], new: list[str]) -> list[tuple[list[int], list[int]]]:
    """The indices of each run of removed lines, and of the lines that took its place."""
    counts = Counter(old)
    if sum(counts[line] for line in new) <= _MAX_PAIRS:
        opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        return [
            (list(range(start, end)), list(range(new_start, new_end)))
            for tag, start, end, new_start, new_end in opcodes
            if tag != "equal"
        ]
    return [([], _surplus(new, old)), (_surplus(old, new), [])]


def _surplus(lines: list[str], others: list[str]) -> list[int]:
    unmatched = Counter(others)
    found = []
    for at, line in enumerate(lines):
        unmatched[line] -= 1
        if unmatched[line] < 0:
            found.append(at)
    return found


def _moved(old: list[str], new: list[str]) -> set[int]:
    """The lines whose order has changed. Those that occur twice have no one place."""
    old_counts = Counter(old)
    new_counts = Counter(new)
    once = {line for line in new if old_counts[line] == new_counts[line] == 1}
    rank = {line: place for place, line in enumerate(each for each in old if each in once)}
    moved = set()
    furthest = -1
    for place, at in enumerate(at for at, line in enumerate(new) if line in once):
        if rank[new[at]] != place or furthest > place:
            moved.add(at)
        furthest = max(furthest, rank[new[at]])
    return moved


def _echoes(old: list[str], new: list[str], typed: dict[str, str]) -> set[int]:
    """The lines in which nothing has changed but a typed field's value."""
    if not typed:
        return set()
    refs = "|".join(map(re.escape, typed))
    value = re.compile(rf'(\[(?:{refs})\](?:(?!\[e\d+\]).)*?) \[value=".*?"\](?= |$)')
    known = {value.sub(r"\1", line) for line in old}
    echoes = set()
    # What is left of the text of the last typed field, which an editor shows below its ref.
    rest = ""
    for at, line in enumerate(new):
        fields = [ref for ref in REF.findall(line) if ref in typed]
        words = "".join(_FENCE.sub("", line).split())
        if fields:
            rest = "".join(typed[fields[-1]].split())
            if value.sub(r"\1", line) in known:
                echoes.add(at)
        elif words and rest.startswith(words):
            rest = rest.removeprefix(words)
            echoes.add(at)
        else:
            rest = ""
    return echoes


def _headers(lines: list[str], rows: list[int]) -> set[int]:
    """The header and rule of each table that has one of these lines."""
    changed = set(rows)
    headers = set()
    rule = None
    for at, line in enumerate(lines):
        if not line.startswith("|"):
            rule = None
        elif at and _TABLE_RULE.fullmatch(line):
            rule = at
        elif rule and at in changed:
            headers |= {rule - 1, rule}
    return headers
