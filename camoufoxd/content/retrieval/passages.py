"""Cuts a text into passages of a few sentences, each with the headings above it."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from camoufoxd.content.document import View
from camoufoxd.content.retrieval.entries import HEAD, SIGNATURE, Span, paragraphs
from camoufoxd.content.views.slices import slice_text

_TARGET_CHARS = 600
# Shorter than this, a heading or a lead-in says nothing without what follows it.
_LEAD_CHARS = 160
_MAX_PROSE_CHARS = 1200
_MAX_CODE_CHARS = 6000
_MAX_NAME_CHARS = 120
_MAX_HEADER_CHARS = 1000
_FENCE = ("```", "~~~")
_LINK_TARGET = re.compile(r"\]\((?:https?://|#|mailto:)[^\s)]*\)")
_TABLE_RULE = re.compile(r"[ >]*\|[-:| ]+\|\n")
# A defined term nests below every level of heading.
_TERM_DEPTH = 10


class Passage(NamedTuple):
    start: int
    end: int
    # The headings and defined terms above it, outermost first.
    path: tuple[str, ...]
    # The number of the first passage under the same heading or term.
    entry: int


def without_link_targets(text: str) -> str:
    return _LINK_TARGET.sub("]", text)


def split_passages(view: View) -> list[Passage]:
    text = view.text
    found: list[Passage] = []
    headings = {section.offset: section for section in view.sections}
    # The depth and name of each heading or term that is still open.
    above: list[tuple[int, str]] = []
    path: tuple[str, ...] = ()
    size = entry = 0
    for start, end in _blocks(view):
        is_code = text.startswith(_FENCE, start)
        if section := headings.get(start):
            above = _nested(above, section.level, section.title)
        elif not is_code:
            head = HEAD.match(text, start, end)
            term = _term_name(head[0]) if head and head[1] is not None else ""
            above = _nested(above, _TERM_DEPTH + _indent(text, start), term)
        previous_path = path
        path = tuple(name for _, name in above)
        is_new_entry = not found or path != previous_path or section is not None
        for first, last, columns in _split_long(text, start, end, is_code):
            added = len(without_link_targets(text[first:last]))
            is_lead = size < _LEAD_CHARS
            room = 2 * _TARGET_CHARS if is_code or is_lead else _TARGET_CHARS
            may_join = found and (
                not is_new_entry or (is_lead and _is_only_headings(text, found[-1]))
            )
            if may_join and not columns and size + added <= room:
                found[-1] = found[-1]._replace(end=last, path=path)
                size += added
            else:
                if is_new_entry:
                    entry = len(found)
                found.append(Passage(first, last, (*path, columns) if columns else path, entry))
                size = added
            is_new_entry = False
    return found


def left_out_passages(main: View, full: View) -> list[Passage]:
    """The passages of `full` that the main content lacks."""
    kept = set(main.text.split("\n"))
    runs: list[Span] = []
    for start, end in paragraphs(full.text):
        if not kept.issuperset(full.text[start:end].strip("\n").split("\n")):
            runs.append((runs.pop()[0] if runs and runs[-1][1] == start else start, end))
    offsets = [section.offset for section in full.sections]
    found: list[Passage] = []
    for start, end in runs:
        # Only its own headings: a footer is no part of the article's last section.
        inside = full.sections[bisect_left(offsets, start) : bisect_left(offsets, end)]
        sections = [replace(section, offset=section.offset - start) for section in inside]
        first = len(found)
        for each in split_passages(View(full.text[start:end], sections)):
            found.append(
                Passage(start + each.start, start + each.end, each.path, first + each.entry)
            )
    return found


def _nested(above: list[tuple[int, str]], depth: int, name: str) -> list[tuple[int, str]]:
    """Closes whatever is open at this depth or deeper, then opens `name` if there is one."""
    still_open = [each for each in above if each[0] < depth]
    return [*still_open, (depth, name)] if name else still_open


def _blocks(view: View) -> Iterator[Span]:
    """Paragraphs and blocks of code. In a text file, a heading may follow with no gap."""
    offsets = sorted((section.offset for section in view.sections), reverse=True)
    end = 0
    for last, stop in paragraphs(view.text):
        if SIGNATURE.match(view.text, last):
            # It is one block with its description.
            continue
        start, end = end, stop
        while offsets and offsets[-1] < end:
            if (offset := offsets.pop()) > start:
                yield start, offset
                start = offset
        if not view.text[start:end].isspace():
            yield start, end


def _split_long(text: str, start: int, end: int, is_code: bool) -> Iterator[tuple[int, int, str]]:
    """Cuts a long block, between lines if it has any.

    Yields each piece's start and end, and for the later pieces of a table, its header row.
    """
    if end - start <= (_MAX_CODE_CHARS if is_code else _MAX_PROSE_CHARS):
        yield start, end, ""
        return
    header = _header_row(text, start, end)
    columns = ""
    step = _MAX_CODE_CHARS // 2 if is_code else _TARGET_CHARS
    while start < end:
        stop = text.find("\n", start + step, end) + 1 or end
        if stop - start > (2 * _MAX_CODE_CHARS if is_code or header else _MAX_PROSE_CHARS):
            stop = text.rfind("\n", start, start + step) + 1
            stop = stop or start + len(slice_text(text, start, step, None))
        stop = stop if text[stop:end].strip() else end
        yield start, stop, columns
        start = stop
        columns = header


def table_header(text: str, offset: int) -> str:
    """The header row, if `offset` is further down in a table."""
    gap = text.rfind("\n\n", 0, offset)
    start = gap + 2 if gap >= 0 else 0
    return _header_row(text, start, offset)


def _header_row(text: str, start: int, end: int) -> str:
    header = text[start : text.find("\n", start, end) + 1]
    if header and _TABLE_RULE.match(text, start + len(header)):
        return without_link_targets(header).strip()[:_MAX_HEADER_CHARS]
    return ""


def _is_only_headings(text: str, passage: Passage) -> bool:
    return all(line[:1] in "#" for line in text[passage.start : passage.end].splitlines())


def _indent(text: str, start: int) -> int:
    line = text[start : start + 40]
    return len(line) - len(line.lstrip(" "))


def _term_name(head: str) -> str:
    """The first line of a definition's head, without a function's parameters."""
    line = without_link_targets(head.strip().partition("\n")[0])
    return re.sub(r"(?<=\w)\(.*", "", line)[:_MAX_NAME_CHARS]
