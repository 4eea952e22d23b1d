"""One line of code in a table or an editor: its text, its diff sign and its line number."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, takewhile

from camoufoxd.content.html.dom import Element, text_of
from camoufoxd.content.html.editing import anchors_in, new, placeholder, xml_safe
from camoufoxd.content.markdown import code
from camoufoxd.content.markdown.diff_signs import SIGNS, sign_by_name, sign_drawn

_GUTTER_TEXT = re.compile(r"[\d\s.:|+−…-]*")
_NUMBERED = re.compile(r"data-(?:line|ln|n$|num)")


@dataclass(slots=True)
class CodeLine:
    text: str
    sign: str
    anchors: list[str]
    # The sign was inferred from a class such as `added`, and may be in the text as well.
    is_sign_from_class: bool = False


def is_wrapper(element: Element) -> bool:
    """Whether all of the element's text is inside its children."""
    return not any((text or "").strip() for text in (element.text, *(e.tail for e in element)))


def is_gutter_cell(cell: Element) -> bool:
    """Whether the cell holds at most a line number and a diff sign."""
    return _GUTTER_TEXT.fullmatch(text_of(cell)) is not None


def is_indented(lines: list[CodeLine]) -> bool:
    return any(line.text[:2] == "  " or line.text[:1] == "\t" for line in lines if line.text)


def is_numbering(cell: Element) -> bool:
    """Whether the markup itself says that this cell is a line number."""
    return any(
        code.is_gutter(element)
        or element.get("data-cfx-drawn", "").strip(" .:").isdecimal()
        or any(map(_NUMBERED.match, element.keys()))
        for element in islice(cell.iter(), 4)
    )


def line_of(cell: Element, gutters: list[Element], row: Element) -> CodeLine:
    text = code.line_text(cell)
    typed = (SIGNS.get(text_of(gutter).strip(), "") for gutter in gutters)
    around = takewhile(lambda e: e is not row, () if cell is row else cell.iterancestors())
    holders = (row, *around, *(e for holder in (*gutters, cell) for e in islice(holder.iter(), 3)))
    sign = next(filter(None, (*typed, *map(sign_drawn, holders))), "")
    named = "" if sign else sign_by_name(cell) or sign_by_name(row)
    return CodeLine(text, sign or named, anchors_in(row), bool(named))


def to_pre(lines: list[CodeLine], original: Element) -> Element:
    is_diff = any(line.sign for line in lines)
    has_signs = all(e.is_sign_from_class and e.text.startswith(e.sign) for e in lines if e.sign)
    pre = new("pre", "\n")
    if language := "diff" if is_diff else code.language_of(original):
        pre.set("data-language", language)
    for line in lines:
        is_hunk_header = line.text.startswith("@@") and not line.sign
        prefix = "" if has_signs or is_hunk_header else line.sign or " "
        place = placeholder(line.anchors)
        pre.append(place)
        place.tail = xml_safe(f"{prefix}{line.text}\n")
    return pre


def counts_up(cells: Sequence[Element]) -> bool:
    numbers = [int(n) for cell in cells if (n := text_of(cell).strip()[:9]).isdecimal()]
    return len(numbers) == len(cells) > 1 and all(b == a + 1 for a, b in pairwise(numbers))
