"""Writes an Excel file's dates as its cells show them. anydoc would give all in ISO 8601."""

import re
from contextlib import suppress
from datetime import datetime, timedelta

from lxml import etree

from camoufoxd.content.files.office.package import Package

# The other built-in formats of dates follow the reader's country, so they stay in ISO 8601.
_BUILT_IN = {
    "15": "d-mmm-yy",
    "16": "d-mmm",
    "17": "mmm-yy",
    "18": "h:mm AM/PM",
    "19": "h:mm:ss AM/PM",
    "20": "h:mm",
    "21": "h:mm:ss",
}
_PART = re.compile(r'"[^"]*"|\\.|\[\$-\w+\]|AM/PM|y+|m+|d+|h+|s+|.', re.IGNORECASE)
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
_HIDDEN = re.compile(rb' hidden="(?:1|true)"| state="(?:hidden|veryHidden)"')
_UNCOMPUTED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_EMPTY_STRING = re.compile(rb't="str"[^>]*><f[^>]*>[^<]*</f><v(?: ?/|></v)></c>')


def prepare(package: Package) -> None:
    styles = package.tree("xl/styles.xml")
    book = package.tree("xl/workbook.xml")
    codes = _BUILT_IN | {
        each.get("numFmtId", ""): each.get("formatCode", "") for each in styles.iter("{*}numFmt")
    }
    patterns = {
        str(at): pattern
        for at, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if (pattern := _strftime_pattern(codes.get(style.get("numFmtId", ""), "")))
    }
    is_1904 = any(each.get("date1904") in ("1", "true") for each in book.iter("{*}workbookPr"))
    epoch = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 30)
    # anydoc leaves out hidden sheets, rows and columns, and does not say so.
    package.hides_text = any(
        _HIDDEN.search(package.parts.get(name, b""))
        for name in ("xl/workbook.xml", *_sheets(package))
    )
    for name in _sheets(package) if patterns else ():
        with package.editing(name) as root:
            for cell in root.iter("{*}c"):
                pattern = patterns.get(cell.get("s", ""))
                value = cell.find("{*}v")
                if pattern and value is not None and cell.get("t", "n") == "n":
                    _write_date(cell, value, epoch, pattern)


def uncomputed(package: Package) -> int:
    """Counts formulas with no stored value. Libraries often leave the computing to Excel."""
    parts = [package.parts[name] for name in _sheets(package)]
    return sum(len(_UNCOMPUTED.findall(each)) - len(_EMPTY_STRING.findall(each)) for each in parts)


def _sheets(package: Package) -> list[str]:
    return [name for name in package.parts if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name)]


def _write_date(cell: etree._Element, value: etree._Element, epoch: datetime, pattern: str) -> None:
    with suppress(ValueError, OverflowError):
        moment = epoch + timedelta(seconds=round(float(value.text or "") * 86_400))
        value.text = moment.strftime(pattern)
        cell.set("t", "str")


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
        elif part[0] in '"\\' or part in " -/.,:()" or not part.isascii():
            pattern += part.strip('"').removeprefix("\\").replace("%", "%%")
        elif not part.startswith("[$"):
            return None
    if "am/pm" in fields:
        pattern = pattern.replace("%H", "%I").replace("%-H", "%-I")
    return None if pattern == "%Y-%m-%d" else pattern
