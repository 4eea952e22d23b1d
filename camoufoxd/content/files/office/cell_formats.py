"""Shows an Excel file's numbers and dates as its cells do."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime, timedelta

import anydoc
from lxml import etree

from camoufoxd.content.files.office.package import Package, zipped
from camoufoxd.content.html.dom import Element

_ISO_DATE = "yyyy-mm-dd"
# The other built-in formats of dates follow the reader's country, so they stay in ISO 8601.
_BUILT_IN = {
    "15": "d-mmm-yy",
    "16": "d-mmm",
    "17": "mmm-yy",
    "18": "h:mm AM/PM",
    "19": "h:mm:ss AM/PM",
    "20": "h:mm",
    "21": "h:mm:ss",
    "47": "mm:ss.0",
    # Those of Chinese, Japanese and Korean editions.
    **dict.fromkeys(map(str, (*range(27, 32), 36, *range(50, 55), 57, 58)), _ISO_DATE),
    **dict.fromkeys(("32", "33"), "h:mm:ss"),
}
_PART = re.compile(r'"[^"]*"|\\.|\[\$-\w+\]|AM/PM|y+|m+|d+|h+|s+|(?<=s)\.0+|.', re.IGNORECASE)
# What is literal already, and the signs that Excel takes as literal but anydoc does not.
_LITERAL = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|([^\0-\x7f]+)')
_ERA = re.compile(r"(\[[^\]]*\])*g*e+(?![a-z+-])", re.IGNORECASE)
_STRFTIME_CODES = {
    "yy": "%y",
    "yyyy": "%Y",
    "m": "%-m",
    "mm": "%m",
    "mmm": "%b",
    "mmmm": "%B",
    "d": "%-d",
    "dd": "%d",
    "ddd": "%a",
    "dddd": "%A",
    "h": "%-H",
    "hh": "%H",
    "s": "%-S",
    "ss": "%S",
    "am/pm": "%p",
}
_OOXML = "http://schemas.openxmlformats.org"
_SHEET_XMLNS = f'xmlns="{_OOXML}/spreadsheetml/2006/main"'
_RELATIONS = f"{_OOXML}/officeDocument/2006/relationships"
_MARKDOWN_ESCAPE = re.compile(r"\\(.)")

# The index of a cell's style, and its stored value.
Number = tuple[int, float]


class CellFormats:
    def __init__(self, package: Package, book: Element) -> None:
        styles = package.tree("xl/styles.xml")
        for each in styles.iterfind("{*}numFmts/{*}numFmt"):
            code = each.get("formatCode", "")
            each.set("formatCode", _ISO_DATE if _ERA.match(code) else _LITERAL.sub(_quoted, code))
        self._styles_xml = etree.tostring(styles)
        codes = _BUILT_IN | {
            each.get("numFmtId", ""): each.get("formatCode", "")
            for each in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        ids = {
            at: style.get("numFmtId", "0")
            for at, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        }
        self._formatted = {style for style, each in ids.items() if each != "0"}
        self._codes = {style: codes.get(each, "") for style, each in ids.items()}
        self._dates = {style: _strftime_pattern(code) for style, code in self._codes.items()}
        self._is_1904 = any(
            each.get("date1904") in ("1", "true") for each in book.iter("{*}workbookPr")
        )

    def hides(self, style: int) -> bool:
        return self._codes.get(style) == ";;;"

    def shown(self, numbers: Collection[Number]) -> dict[Number, str]:
        epoch = datetime(1904, 1, 1) if self._is_1904 else datetime(1899, 12, 30)
        shown = {}
        for number in numbers:
            style, value = number
            if style not in self._formatted and isinstance(value, int):
                shown[number] = str(value)
            elif pattern := self._dates.get(style):
                # anydoc would give every date in ISO 8601.
                with suppress(ValueError, OverflowError):
                    shown[number] = _shown_date(epoch, value, pattern)
        if rest := [number for number in numbers if number not in shown]:
            shown.update(zip(rest, self._shown_by_anydoc(rest), strict=True))
        return shown

    def _shown_by_anydoc(self, numbers: list[Number]) -> list[str]:
        """anydoc knows Excel's formats but takes only files, so it gets a workbook of these."""
        rows = "".join(
            f'<row><c t="str"><v>row</v></c><c s="{style}"><v>{value}</v></c></row>'
            for style, value in numbers
        )
        workbook = (
            f'<workbook {_SHEET_XMLNS} xmlns:r="{_RELATIONS}">'
            f'<workbookPr date1904="{int(self._is_1904)}"/>'
            '<sheets><sheet name="A" r:id="worksheet"/></sheets></workbook>'
        )
        parts: dict[str, str | bytes] = {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": _relationships(officeDocument="xl/workbook.xml"),
            "xl/workbook.xml": workbook,
            "xl/_rels/workbook.xml.rels": _relationships(worksheet="a.xml", styles="styles.xml"),
            "xl/styles.xml": self._styles_xml,
            "xl/a.xml": f"<worksheet {_SHEET_XMLNS}><sheetData>{rows}</sheetData></worksheet>",
        }
        lines = anydoc.to_markdown_bytes(zipped(parts), "xlsx", ocr="reject").split("\n")
        cells = (line.removeprefix("| row |")[:-1] for line in lines if line.startswith("| row |"))
        return [_MARKDOWN_ESCAPE.sub(r"\1", cell.strip()) for cell in cells]


def _quoted(found: re.Match[str]) -> str:
    return f'"{found[1]}"' if found[1] else found[0]


def _shown_date(epoch: datetime, days: float, pattern: str) -> str:
    """In `pattern`, there is a "%f" for each decimal of the seconds."""
    decimals = pattern.count("%f")
    moment = epoch + timedelta(seconds=round(days * 86_400, decimals))
    return moment.strftime(pattern.replace("%f" * decimals, f"{moment:%f}"[:decimals]))


def _relationships(**targets: str) -> str:
    listed = "".join(
        f'<Relationship Id="{kind}" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="{_OOXML}/package/2006/relationships">{listed}</Relationships>'


def _strftime_pattern(code: str) -> str | None:
    """Translates a date format. None for a number format, or one with a part we do not know."""
    parts = _PART.findall(code.partition(";")[0])
    fields = [part.lower() for part in parts if part.lower() in _STRFTIME_CODES]
    if not fields or re.search(r"\[\$-F[48]00", code, re.IGNORECASE):
        return None
    pattern = ""
    at = 0
    for part in parts:
        if (field := part.lower()) in _STRFTIME_CODES:
            before = "".join(fields[max(at - 1, 0) : at])
            after = "".join(fields[at + 1 : at + 2])
            is_minutes = field in ("m", "mm") and ("h" in before or "s" in after)
            pattern += _STRFTIME_CODES[field].upper() if is_minutes else _STRFTIME_CODES[field]
            at += 1
        elif part.startswith(".0"):
            pattern += part.replace("0", "%f")
        elif part[0] in '"\\' or part in " -/.,:()":
            pattern += part.strip('"').removeprefix("\\").replace("%", "%%")
        elif not part.startswith("[$"):
            return None
    if "am/pm" in fields:
        pattern = pattern.replace("%H", "%I").replace("%-H", "%-I")
    return pattern
