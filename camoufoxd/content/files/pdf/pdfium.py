"""Imports PDFium, and opens a PDF with it or raises the reason why it cannot be read."""

import re
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

import pypdfium2  # type: ignore[import-untyped]
import pypdfium2.raw  # type: ignore[import-untyped]

from camoufoxd.content.limits import MAX_UNPACKED_BYTES, too_large, unreadable

# The other modules take these from here, so that only this one has to say that they lack types.
Document = pypdfium2.PdfDocument
Matrix = pypdfium2.PdfMatrix
Page = pypdfium2.PdfPage
PdfiumError = pypdfium2.PdfiumError
raw = pypdfium2.raw

_STREAM = re.compile(rb"stream\r?\n(?=\x78)")
# The most that one byte of deflate can stand for.
_BEST_RATIO = 1032


@contextmanager
def opened(body: bytes) -> Iterator[pypdfium2.PdfDocument]:
    # PDFium would give what it can of a file that was cut off, and not say so.
    end = max(map(body.rfind, (b"%%EOF", b"startxref", b"trailer")))
    if end < 0 or body.find(b" obj", end) >= 0:
        raise unreadable("a damaged or incomplete PDF")
    _refuse_zip_bombs(body)
    try:
        with closing(Document(body)) as pdf:
            pdf.init_forms()
            yield pdf
    except PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            what = "an encrypted PDF that needs a password"
            raise unreadable(what, "Look for an unlocked copy") from None
        raise unreadable("a damaged or incomplete PDF") from None


def _refuse_zip_bombs(body: bytes) -> None:
    """Refuses a stream that unpacks to too much. PDFium would use gigabytes, then call it empty."""
    end = 0
    while found := _STREAM.search(body, end):
        start = found.end()
        end = body.find(b"endstream", start)
        if end < 0:
            end = len(body)
        dictionary = body[max(start - 500, 0) : start].rpartition(b" obj")[2]
        layers = min(dictionary.count(b"/Fl"), 3)
        # A scan's picture may well be that large, and is unpacked only to be drawn.
        if b"/Image" in dictionary or (end - start) * _BEST_RATIO**layers < MAX_UNPACKED_BYTES:
            continue
        data = body[start:end]
        with suppress(zlib.error):
            for _ in range(layers):
                data = zlib.decompressobj().decompress(data, MAX_UNPACKED_BYTES)
                if len(data) == MAX_UNPACKED_BYTES:
                    raise too_large("unpacked file", MAX_UNPACKED_BYTES)
