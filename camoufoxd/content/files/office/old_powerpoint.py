"""Reads how the text of a PowerPoint 97-2003 file is formatted. The layout is that of [MS-PPT]."""

import struct
from collections.abc import Iterator

from olefile import OleFileIO

from camoufoxd.content.files.office.old_characters import Character, Format, number_at
from camoufoxd.content.files.symbol_fonts import FONTS

_CONTAINER_VERSION = 0xF
# The types of records.
_TEXT_WIDTHS = {0x0FA0: 2, 0x0FA8: 1}
_STYLES, _FONT = 0x0FA1, 0x0FB7
# A run's mask tells which fields it has. These are their bits and sizes, in the fields' order.
_TAB_STOPS = 1 << 20
_PARAGRAPH_FIELDS = {
    0xF: 2,
    **{1 << bit: 2 for bit in (7, 4, 6)},
    1 << 5: 4,
    **{1 << bit: 2 for bit in (11, 12, 13, 14, 8, 10, 15)},
    _TAB_STOPS: 2,
    1 << 16: 2,
    0b111 << 17: 2,
    1 << 21: 2,
}
_TYPEFACE, _POSITION, _SYMBOL_TYPEFACE = 1 << 16, 1 << 19, 1 << 23
_CHARACTER_FIELDS = {
    0xFFFF: 2,
    _TYPEFACE: 2,
    1 << 21: 2,
    1 << 22: 2,
    _SYMBOL_TYPEFACE: 2,
    1 << 17: 2,
    1 << 18: 4,
    _POSITION: 2,
}
# The codes that are drawn in the typeface for symbols.
_SYMBOLS = range(0xF000, 0xF100)


def formatted_characters(stream: bytes, _: OleFileIO) -> Iterator[Character]:
    fonts: dict[int | None, str] = {}
    text = range(0)
    for kind, instance, offsets in _atoms(stream):
        if kind in _TEXT_WIDTHS:
            text = offsets[:: _TEXT_WIDTHS[kind]]
        elif kind == _FONT:
            name = stream[offsets.start : offsets.start + 64].decode("utf-16-le", "ignore")
            if (name := name.partition("\0")[0]) in FONTS:
                fonts[instance] = name
        elif kind == _STYLES and text:
            for run, fields in _character_runs(stream[offsets.start : offsets.stop], text):
                for offset in run:
                    is_symbol = number_at(stream, offset, run.step) in _SYMBOLS
                    typeface = fields.get(_SYMBOL_TYPEFACE) if is_symbol else None
                    font = fonts.get(typeface) or fonts.get(fields.get(_TYPEFACE))
                    yield Character(offset, run.step, Format(_position(fields), font=font))
            text = range(0)


def _atoms(stream: bytes) -> Iterator[tuple[int, int, range]]:
    """The type, instance and offsets of each record that is no container of others."""
    at = 0
    while at + 8 <= len(stream):
        header, kind, size = struct.unpack_from("<HHI", stream, at)
        instance, version = divmod(header, 16)
        at += 8
        if version != _CONTAINER_VERSION:
            yield kind, instance, range(at, min(at + size, len(stream)))
            at += size


def _character_runs(styles: bytes, text: range) -> Iterator[tuple[range, dict[int, int]]]:
    """The paragraphs' runs come first. Both kinds also cover a line break after the text."""
    at = covered = 0
    while covered <= len(text):
        length, _level, mask = struct.unpack_from("<IHI", styles, at)
        at, _ = _fields(styles, at + 10, mask, _PARAGRAPH_FIELDS)
        covered += length
    covered = 0
    while covered < len(text):
        length, mask = struct.unpack_from("<II", styles, at)
        at, fields = _fields(styles, at + 8, mask, _CHARACTER_FIELDS)
        yield text[covered : covered + length], fields
        covered += length


def _fields(styles: bytes, at: int, mask: int, sizes: dict[int, int]) -> tuple[int, dict[int, int]]:
    """Where the fields end, and their values."""
    values = {}
    for bits, size in sizes.items():
        if mask & bits:
            values[bits] = int.from_bytes(styles[at : at + size], "little", signed=True)
            at += size + (4 * max(values[bits], 0) if bits == _TAB_STOPS else 0)
    return at, values


def _position(fields: dict[int, int]) -> str | None:
    if not (shift := fields.get(_POSITION)):
        return None
    return "superscript" if shift > 0 else "subscript"
