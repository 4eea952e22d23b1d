"""The cells of a CSV or TSV file."""

import csv
import re
from collections import Counter
from io import StringIO

from camoufoxd.content.limits import MAX_FILE_BYTES

# Where two fit equally well, a comma is the likelier to be part of a value, as in 1,50.
_DELIMITERS = "\t;|,"
_SAMPLE_CHARS = 100_000
# Excel's way to name the delimiter.
_SEP_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_MIN_REGULAR_SHARE = 0.8


def cells_of(text: str, *, is_declared: bool) -> list[list[str]]:
    """Unless its type or name declares it, only a text with regular columns counts as a table.

    `csv.Sniffer` is not used, since a title or a few short rows mislead it.
    """
    csv.field_size_limit(MAX_FILE_BYTES)
    if stated := _SEP_LINE.match(text):
        return _read(text[stated.end() :], stated[1])
    shares = {each: _regular_share(_read(text[:_SAMPLE_CHARS], each)) for each in _DELIMITERS}
    delimiter = max(shares, key=lambda each: shares[each])
    is_json_or_markup = text.lstrip().startswith(("{", "[", "<", "|"))
    if shares[delimiter] >= _MIN_REGULAR_SHARE and not is_json_or_markup:
        return _read(text, delimiter)
    return _read(text, delimiter if shares[delimiter] else ",") if is_declared else []


def _read(text: str, delimiter: str) -> list[list[str]]:
    rows = csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    return [[cell.strip().replace("\r\n", "\n") for cell in row] for row in rows]


def _regular_share(rows: list[list[str]]) -> float:
    """The share of rows that have the commonest number of columns, if that is several."""
    widths = Counter(len(row) for row in rows if any(row))
    regular = max((count for width, count in widths.items() if width > 1), default=0)
    return regular / max(widths.total(), 2)
