"""A formatted character of an Office 97-2003 file, and where it is stored."""

from typing import NamedTuple

# Word and Excel number them alike.
POSITIONS = {1: "superscript", 2: "subscript"}


class Format(NamedTuple):
    """The formatting that changes what text means."""

    # "superscript" or "subscript".
    position: str | None = None
    # "Deleted" or "Inserted".
    change: str | None = None
    # A font that draws other signs than its codes stand for.
    font: str | None = None
    # A sign that is drawn in place of the stored "(".
    symbol: str | None = None


class Character(NamedTuple):
    offset: int
    # One byte or two.
    width: int
    format: Format


def number_at(data: bytes, start: int, size: int) -> int:
    return int.from_bytes(data[start : start + size], "little")
