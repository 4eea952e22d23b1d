"""Adds what anydoc loses of a Word 97-2003 file: scripts, symbols and tracked changes.

The format is full of offsets, so nothing can be inserted. Instead a copy has such characters
overwritten with a letter for each format, and the copy's Markdown shows where they stand.
"""

import re
import struct
from io import BytesIO

import anydoc
from olefile import OleFileIO

from camoufoxd.content.files.office.old_word_runs import Format, Runs, number_at
from camoufoxd.content.files.office.superscripts import as_script
from camoufoxd.content.files.symbol_fonts import as_drawn

# Letters that a one-byte text can hold too.
_MARKERS = "ÞÐÆØÅÃÕÝÀÁÂÄÇÈÉÊËÌÍÎÏÑÒÓÔÖÙÚÛÜþðæøåãõýàáâäçèéêëìíîïñòóôöùúûü"
# These are not overwritten, since the Markdown does not have one character for each.
_KEPT = re.compile(r"[\0-\x20\s&\xad\u200b-\u200f\ud800-\udfff\ufeff]")
_CHARACTER = re.compile(r"\\?.")
_FIELD_BEGIN = "\x13"
_FIELD_MARKS = "\x13\x14\x15"
_RUN = re.compile(r"([^ .])(?: *\1)*")


def with_formats(markdown: str, body: bytes) -> tuple[str, bool] | None:
    """Amends what anydoc made of `body`, and tells whether it has tracked changes.

    None if the formats cannot be placed.
    """
    try:
        copy, formats = _overwritten(body)
        marked = anydoc.to_markdown_bytes(copy, "doc", ocr="reject").strip()
        pairs = zip(markdown.split("\n"), marked.split("\n"), strict=True)
        lines = [line if line == other else _amended(line, other, formats) for line, other in pairs]
    except (OSError, ValueError, LookupError, struct.error, anydoc.ConvertError):
        return None
    return "\n".join(lines), any(each.change for each in formats.values())


def _amended(line: str, marked: str, formats: dict[str, Format]) -> str:
    characters = _CHARACTER.findall(line)
    # The markers, with a space for a space and a dot for any other character.
    mask = ""
    for own, other in zip(characters, _CHARACTER.findall(marked), strict=True):
        if other != own and other in formats:
            mask += other
        else:
            mask += " " if own == " " else "."
    for run in reversed(list(_RUN.finditer(mask))):
        start, end = run.span()
        found = formats[run[1]]
        text = "".join(characters[start:end])
        text = text.replace("(", found.symbol) if found.symbol else as_drawn(text, found.font)
        # As a link's text, "[^1]" would read as a footnote. The bracket already keeps it apart.
        if found.position and characters[start - 1 : start] != ["["]:
            text = as_script(text, found.position, "".join(characters[end : end + 1]))
        characters[start:end] = [f"({found.change}: {text})" if found.change else text]
    return "".join(characters)


def _overwritten(body: bytes) -> tuple[bytes, dict[str, Format]]:
    """The copy, and the format that each marker in it stands for."""
    copy = BytesIO(body)
    container = OleFileIO(copy, write_mode=True)
    stream = container.openstream("WordDocument").read()
    runs = Runs(stream, container.openstream("1Table" if stream[0x0B] & 2 else "0Table").read())
    markers: dict[Format, str] = {}
    by_offset: dict[int, str] = {}
    for offsets, found in runs.formats():
        by_offset |= dict.fromkeys(offsets, markers.setdefault(found, _MARKERS[len(markers)]))
    written = bytearray(stream)
    is_field_code = False
    for piece in runs.pieces():
        for offset in piece:
            character = chr(number_at(stream, offset, piece.step))
            if character in _FIELD_MARKS:
                is_field_code = character == _FIELD_BEGIN
            elif offset in by_offset and not is_field_code and not _KEPT.match(character):
                marker = ord(by_offset[offset]).to_bytes(piece.step, "little")
                written[offset : offset + piece.step] = marker
    container.write_stream("WordDocument", bytes(written))
    return copy.getvalue(), {marker: found for found, marker in markers.items()}
