"""Reads how each character of a Word 97-2003 file is formatted. The layout is that of [MS-DOC]."""

import struct
from collections.abc import Iterator
from itertools import pairwise

from olefile import OleFileIO

from camoufoxd.content.files.office.old_characters import POSITIONS, Character, Format, number_at
from camoufoxd.content.files.office.superscripts import shifted_position
from camoufoxd.content.files.symbol_fonts import FONTS, as_drawn

# Where the file's header has the place and size of each table.
_STYLES, _RUN_PAGES, _FONTS, _PIECES = 0xA2, 0xFA, 0x112, 0x1A2
_PAGE_BYTES = 512
_FONT_NAME_OFFSET = 40
_CHARACTER_STYLE = 2
# The codes of properties. Their top three bits tell the size of the value.
_STYLE, _FONT, _SYMBOL = 0x4A30, 0x4A4F, 0x6A09
_SCRIPT, _SHIFT, _SIZE = 0x2A48, 0x4845, 0x4A43
_CHANGES = {0x0800: "Deleted", 0x0801: "Inserted"}
_VALUE_BYTES = (1, 1, 2, 4, 2, 2, None, 3)
_FIELD_BEGIN = "\x13"
_FIELD_MARKS = "\x13\x14\x15"

Properties = dict[int, int]


def formatted_characters(stream: bytes, container: OleFileIO) -> Iterator[Character]:
    runs = _Runs(stream, container.openstream("1Table" if stream[0x0B] & 2 else "0Table").read())
    formats = {offset: found for offsets, found in runs.formats() for offset in offsets}
    is_field_code = False
    for piece in runs.pieces():
        for offset in piece:
            character = chr(number_at(stream, offset, piece.step))
            if character in _FIELD_MARKS:
                is_field_code = character == _FIELD_BEGIN
            elif offset in formats and not is_field_code:
                yield Character(offset, piece.step, formats[offset])


class _Runs:
    def __init__(self, stream: bytes, tables: bytes) -> None:
        self._stream = stream
        self._tables = tables
        self._styles = dict(_character_styles(self._table(_STYLES)))
        self._fonts = {
            number: name
            for number, name in enumerate(_font_names(self._table(_FONTS)))
            if name in FONTS
        }

    def _table(self, place: int) -> bytes:
        start, size = struct.unpack_from("<II", self._stream, place)
        return self._tables[start : start + size]

    def pieces(self) -> Iterator[range]:
        """The offsets of the characters, which take one byte in some pieces and two in others."""
        table = self._table(_PIECES)
        while table[0] == 1:
            table = table[3 + number_at(table, 1, 2) :]
        count = (number_at(table, 1, 4) - 4) // 12
        bounds = struct.unpack_from(f"<{count + 1}I", table, 5)
        for index, (first, last) in enumerate(pairwise(bounds)):
            place = number_at(table, 5 + 4 * len(bounds) + 8 * index + 2, 4)
            is_narrow, start = divmod(place, 1 << 30)
            start, width = (start // 2, 1) if is_narrow else (start, 2)
            yield range(start, min(start + width * (last - first), len(self._stream)), width)

    def formats(self) -> Iterator[tuple[range, Format]]:
        """The offsets of each run that has such formatting."""
        table = self._table(_RUN_PAGES)
        count = (len(table) - 4) // 8
        for number in struct.unpack_from(f"<{count}I", table, 4 * (count + 1)):
            page = self._stream[number * _PAGE_BYTES : (number + 1) * _PAGE_BYTES]
            bounds = struct.unpack_from(f"<{page[-1] + 1}I", page)
            for index, (start, end) in enumerate(pairwise(bounds)):
                at = 2 * page[4 * len(bounds) + index]
                if at and any(found := self._format(page[at + 1 : at + 1 + page[at]])):
                    yield range(start, min(end, len(self._stream))), found

    def _format(self, data: bytes) -> Format:
        own = _properties(data)
        properties = self._styles.get(own.get(_STYLE, -1), {}) | own
        shifted = shifted_position(properties.get(_SHIFT, 0), is_resized=_SIZE in properties)
        code, symbol_font = divmod(properties.get(_SYMBOL, 0) & 0xFFFFFFFF, 1 << 16)
        return Format(
            shifted or POSITIONS.get(properties.get(_SCRIPT, 0)),
            next((name for key, name in _CHANGES.items() if properties.get(key)), None),
            self._fonts.get(properties.get(_FONT, -1)),
            as_drawn(chr(code), self._fonts.get(symbol_font)) if code else None,
        )


def _font_names(table: bytes) -> Iterator[str]:
    at = 4
    while at < len(table):
        end = at + 1 + table[at]
        yield table[at + _FONT_NAME_OFFSET : end].decode("utf-16-le", "ignore").partition("\0")[0]
        at = end


def _character_styles(table: bytes) -> Iterator[tuple[int, Properties]]:
    header_size, count, base_size = struct.unpack_from("<3H", table)
    at = 2 + header_size
    for index in range(count):
        style = table[at + 2 : at + 2 + number_at(table, at, 2)]
        at += 2 + len(style) + len(style) % 2
        if style and style[2] & 0x0F == _CHARACTER_STYLE:
            after_name = base_size + 2 * number_at(style, base_size, 2) + 4
            yield index, _properties(style[after_name + 2 :][: number_at(style, after_name, 2)])


def _properties(data: bytes) -> Properties:
    properties = {}
    while len(data) > 2:
        code = number_at(data, 0, 2)
        size = _VALUE_BYTES[code >> 13] or data[2] + 1
        properties[code] = int.from_bytes(data[2 : 2 + size], "little", signed=True)
        data = data[2 + size :]
    return properties
