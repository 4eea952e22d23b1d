"""Reads the formats within the strings of an Excel 97-2003 file. The layout is that of [MS-XLS]."""

import struct
from collections.abc import Iterator
from itertools import pairwise

from olefile import OleFileIO

from camoufoxd.content.files.office.old_characters import POSITIONS, Character, Format, number_at
from camoufoxd.content.files.symbol_fonts import FONTS

# The types of records.
_END, _FONT, _CONTINUE, _STRINGS = 0x0A, 0x31, 0x3C, 0xFC
# A string's flags.
_IS_WIDE, _HAS_PHONETICS, _HAS_RUNS = 1, 4, 8
_SKIPPED_FONT_NUMBER = 4


def formatted_characters(stream: bytes, _: OleFileIO) -> Iterator[Character]:
    fonts: list[Format] = []
    table: list[range] = []
    for kind, offsets in _records(stream):
        if kind == _FONT:
            fonts.append(_font(stream[offsets.start : offsets.stop]))
        elif kind == _STRINGS or (table and kind == _CONTINUE):
            table.append(offsets)
        elif table or kind == _END:
            break
    fonts.insert(_SKIPPED_FONT_NUMBER, Format())
    if table:
        yield from _StringTable(stream, table).characters(fonts)


def _records(stream: bytes) -> Iterator[tuple[int, range]]:
    at = 0
    while at < len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        yield kind, range(at + 4, at + 4 + size)
        at += 4 + size


def _font(record: bytes) -> Format:
    name = record[16:].decode("utf-16-le" if record[15] & _IS_WIDE else "latin-1", "ignore")
    position = POSITIONS.get(number_at(record, 8, 2))
    return Format(position, font=name if name in FONTS else None)


class _StringTable:
    """It goes on from one record to the next, even in the middle of a string."""

    def __init__(self, stream: bytes, records: list[range]) -> None:
        self._stream = stream
        # What is unread of each record, the next one last.
        self._unread = records[::-1]

    def characters(self, fonts: list[Format]) -> Iterator[Character]:
        self._take(4)
        for _ in range(self._number(4)):
            length = self._number(2)
            flags = self._number(1)
            run_count = self._number(2) if flags & _HAS_RUNS else 0
            phonetics_size = self._number(4) if flags & _HAS_PHONETICS else 0
            pieces = list(self._pieces(length, flags))
            runs = [(self._number(2), self._number(2)) for _ in range(run_count)]
            self._take(phonetics_size)
            places = [(at, piece.step) for piece in pieces for at in piece] if runs else []
            for (start, font), (end, _) in pairwise([*runs, (length, 0)]):
                yield from (Character(*place, fonts[font]) for place in places[start:end])

    def _pieces(self, length: int, flags: int) -> Iterator[range]:
        """The offsets of a string's characters. In each further record, the flags come again."""
        while length:
            if not self._unread[-1]:
                flags = self._number(1)
            width = 2 if flags & _IS_WIDE else 1
            record = self._unread[-1]
            piece = record[: length * width : width]
            self._unread[-1] = record[length * width :]
            length -= len(piece)
            yield piece

    def _take(self, size: int) -> bytes:
        taken = b""
        while len(taken) < size:
            if not self._unread[-1]:
                self._unread.pop()
            part = self._unread[-1][: size - len(taken)]
            self._unread[-1] = self._unread[-1][len(part) :]
            taken += self._stream[part.start : part.stop]
        return taken

    def _number(self, size: int) -> int:
        return int.from_bytes(self._take(size), "little")
