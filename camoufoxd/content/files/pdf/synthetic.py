"""Writes our words to a new PDF, for liteparse to lay out.

liteparse accepts only PDFs. Given the original, it would include hidden text, garble Arabic and
merge the rows of tables. So it gets our corrected words, in a plain font, at their positions.
"""

import secrets
from collections.abc import Iterator, Sequence

from camoufoxd.content.files.pdf.geometry import (
    NO_GAP,
    WIDE_GAP,
    Placeholder,
    Rect,
    Style,
    Word,
    bounding_box,
    gap_between,
    lines_of,
)
from camoufoxd.content.files.pdf.page import PageContent

# A placeholder is written as this token and its index. It is random, so no PDF can contain it.
TOKEN = "Zq" + secrets.token_hex(4).translate(str.maketrans("0123456789", "ghijklmnop"))

# liteparse would reorder right-to-left letters, and replace dashes and quotation marks. So these
# are written as Yi letters, and restored afterwards.
_PROTECTED = (*range(0x590, 0x900), *range(0x2010, 0x2020), 0x2212, *range(1, 32))
_REPLACE_CHARACTERS = {code: 0xA000 + at for at, code in enumerate(_PROTECTED)}
RESTORE_CHARACTERS = {stand_in: code for code, stand_in in _REPLACE_CHARACTERS.items()}

_FONTS = ("Helvetica", "Helvetica-Bold", "Courier")
_ADVANCE = 0.5
_TO_UNICODE_CMAP = (
    "/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n"
    "1 begincodespacerange <0000> <FFFF> endcodespacerange\n"
    "{count} beginbfchar\n{pairs}\nendbfchar endcmap end end"
)


def synthetic_pdf(contents: Sequence[PageContent], body_size: float) -> bytes:
    """A PDF with one page for each column of `contents`."""
    codes: dict[str, str] = {}
    pages = [(content, column) for content in contents for column in content.columns]
    streams = ["\n".join(_content_stream(*page, body_size, codes)) for page in pages]
    pairs = "\n".join(
        f"<{code}> <{letter.encode('utf-16-be', 'replace').hex()}>"
        for letter, code in codes.items()
    )
    first_page = 4 + len(_FONTS)
    kids = " ".join(f"{first_page + 2 * at} 0 R" for at in range(len(pages)))
    fonts = " ".join(f"/F{at} {4 + at} 0 R" for at in range(len(_FONTS)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/Resources<</Font<<{fonts}>>>>>>",
        _stream(_TO_UNICODE_CMAP.format(count=len(codes), pairs=pairs)),
        *map(_font, _FONTS),
    ]
    for (content, _), stream in zip(pages, streams, strict=True):
        box = f"0 0 {content.width:.2f} {content.height:.2f}"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[{box}]/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(_stream(stream))
    body = "".join(f"{at} 0 obj\n{each}\nendobj\n" for at, each in enumerate(objects, 1))
    # PDFium finds the objects without a table of them.
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()


def _stream(content: str) -> str:
    return f"<</Length {len(content)}>>\nstream\n{content}\nendstream"


def _font(name: str) -> str:
    return (
        f"<</Type/Font/Subtype/Type0/BaseFont/{name}/Encoding/Identity-H/ToUnicode 3 0 R"
        f"/DescendantFonts[<</Type/Font/Subtype/CIDFontType2/BaseFont/{name}"
        "/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>"
        f"/DW {_ADVANCE * 1000:.0f}/FontDescriptor<</Type/FontDescriptor/FontName/{name}"
        "/Flags 32/Ascent 900/Descent -210/FontBBox[0 -210 500 900]>>>>]>>"
    )


def _content_stream(
    content: PageContent, column: Sequence[Word], body_size: float, codes: dict[str, str]
) -> Iterator[str]:
    height = content.height
    box = bounding_box(column)
    for rule in content.rules:
        if min(box.shared_width(rule), box.shared_height(rule)) > -8:
            yield (
                f"{rule.left:.1f} {height - rule.top:.1f} m "
                f"{rule.right:.1f} {height - rule.bottom:.1f} l S"
            )
    words = [
        _token(at, word, body_size) if isinstance(word, Placeholder) else word
        for at, word in enumerate(column)
    ]
    yield "BT"
    for line in lines_of(words):
        # liteparse would take a sentence that starts with a name in this font for code.
        monospaced_width = sum(word.width for word in line if word.style.is_monospaced)
        is_code = monospaced_width > 0.8 * sum(word.width for word in line)
        for word, after in zip(line, [*line[1:], None], strict=True):
            is_bullet = word is line[0] and word.text in ("–", "—")
            size = word.height
            text = word.text if is_bullet else word.text.translate(_REPLACE_CHARACTERS)
            scale = max(word.width, 0.1) / (len(text) * size * _ADVANCE)
            if after and NO_GAP < gap_between(word, after) < WIDE_GAP:
                text += " "
            for letter in set(text).difference(codes):
                codes[letter] = f"{len(codes) % 0xFFFE + 1:04x}"
            font = 2 if is_code else int(word.style.is_bold)
            yield (
                f"/F{font} {size:.1f} Tf {scale * 100:.1f} Tz "
                f"1 0 0 1 {word.left:.2f} {height - word.baseline:.2f} Tm "
                f"<{''.join(map(codes.__getitem__, text))}> Tj"
            )
    yield "ET"


def _token(number: int, place: Rect, size: float) -> Word:
    text = f"{TOKEN}{number}".ljust(int(place.width / size / _ADVANCE), "z") + "Z"
    return Word(place.left, place.top, place.right, place.top + size, text, Style(size))
