"""Replaces the stand-ins that fonts use, such as ligatures, with the characters that are meant."""

import re

from camoufoxd.content.files.pdf.text.tex_fonts import UNKNOWN
from camoufoxd.content.files.symbol_fonts import SYMBOL

# PDFium has U+FFFE or U+0002 for a hyphen at the end of a line, and no break after it.
HYPHENS = "\ufffe\x02"
# Ghostscript 10.0 maps the Greek and the signs of these fonts to Latin-1 characters that they lack.
_TEX_MATHS = re.compile(rb"CMMI|CMSY|LMMathItalic|LMMathSymbols")
_NOT_IN_MATHS = re.compile("(?![§¬±µ¶·×÷])[\xa1-\xff]")
_REPLACEMENTS = str.maketrans(
    dict.fromkeys(HYPHENS, "-")
    # Symbol fonts have their bullets in the private use area.
    | dict.fromkeys("\uf0b7\uf0a7\uf0d8\uf076\uf06e\uf0a8", "•")
    | dict(zip("ﬀﬁﬂﬃﬄ", ("ff", "fi", "fl", "ffi", "ffl"), strict=True))
    # So have the pieces of large brackets.
    | dict(zip(map(chr, range(0xF8EB, 0xF8FF)), "⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪⎮⎞⎟⎠⎤⎥⎦⎫⎬⎭", strict=True))
    # The forms that punctuation has in vertical lines.
    | dict(zip("︐︑︒︵︶﹁﹂﹃﹄", "，、。（）「」『』", strict=True))
)


def as_meant(text: str, font: bytes) -> str:
    # Where PDFium counts in UTF-16, this joins the pairs.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if _TEX_MATHS.search(font):
        text = _NOT_IN_MATHS.sub(UNKNOWN, text)
    elif b"symbol" in font.lower():
        text = text.translate(SYMBOL)
    elif b"CMTT" in font:
        # This font draws the quotes of source code curly.
        text = text.replace("‘", "`").replace("’", "'")
    return text.translate(_REPLACEMENTS).replace("/∈", "∉")
