"""Adds what anydoc loses of an Office 97-2003 file: scripts, symbols and tracked changes.

These formats are full of offsets, so nothing can be inserted. Instead a copy has such characters
overwritten with a letter for each format, and the copy's Markdown shows where they stand.
"""

import re
import struct
from collections.abc import Callable
from io import BytesIO

from olefile import OleFileIO

from camoufox_client.wire import CamoufoxError
from camoufoxd.content.files.office import old_excel, old_powerpoint, old_word
from camoufoxd.content.files.office.old_characters import Format, number_at
from camoufoxd.content.files.office.superscripts import as_script
from camoufoxd.content.files.symbol_fonts import as_drawn

# By the name of the stream that holds the text.
_READERS = {
    "WordDocument": old_word.formatted_characters,
    "Workbook": old_excel.formatted_characters,
    "PowerPoint Document": old_powerpoint.formatted_characters,
}
# Letters that a one-byte text can hold too.
_MARKERS = "ÞÐÆØÅÃÕÝÀÁÂÄÇÈÉÊËÌÍÎÏÑÒÓÔÖÙÚÛÜþðæøåãõýàáâäçèéêëìíîïñòóôöùúûü"
# These are not overwritten, since the Markdown does not have one character for each.
_KEPT = re.compile(r"[\0-\x20\s&\xad\u200b-\u200f\ud800-\udfff\ufeff]")
_CHARACTER = re.compile(r"\\?.")
_RUN = re.compile(r"([^ .])(?: *\1)*")


def with_formats(
    markdown: str, body: bytes, convert: Callable[[bytes], str]
) -> tuple[str, bool] | None:
    """Amends what `convert` made of `body`, and tells whether it has tracked changes.

    None if the formats cannot be placed.
    """
    try:
        copy, formats = _overwritten(body)
        marked = convert(copy) if formats else markdown
        pairs = zip(markdown.split("\n"), marked.split("\n"), strict=True)
        lines = [line if line == other else _amended(line, other, formats) for line, other in pairs]
    except (OSError, ValueError, LookupError, struct.error, CamoufoxError):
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
    # The others can only be embedded, in a storage of their own.
    (name,) = filter(container.exists, _READERS)
    stream = container.openstream(name).read()
    written = bytearray(stream)
    markers: dict[Format, str] = {}
    for offset, width, found in _READERS[name](stream, container):
        if any(found) and not _KEPT.match(chr(number_at(stream, offset, width))):
            marker = markers.setdefault(found, _MARKERS[len(markers)])
            written[offset : offset + width] = ord(marker).to_bytes(width, "little")
    container.write_stream(name, bytes(written))
    return copy.getvalue(), {marker: found for found, marker in markers.items()}
