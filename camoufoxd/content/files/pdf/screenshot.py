"""One page of a PDF as a PNG. The daemon imports this module, so it loads nothing up front."""

import struct
import zlib

from camoufox_client.wire import CamoufoxError

# Models scale down what is larger.
_MAX_SIDE = 1568


def is_pdf(body: bytes, content_type: str) -> bool:
    head = body[:1024]
    is_labelled = content_type.lower().startswith("application/pdf")
    return head.lstrip().startswith(b"%PDF-") or (is_labelled and b"%PDF-" in head)


def draw_page(body: bytes, number: int) -> tuple[bytes, int]:
    """The picture, and how many pages there are."""
    from camoufoxd.content.files.pdf.pdfium import opened

    with opened(body) as pdf:
        if not 1 <= number <= len(pdf):
            raise CamoufoxError(
                "unsupported", f"The PDF has no such page. Give a `page` from 1 to {len(pdf)}."
            )
        page = pdf[number - 1]
        bitmap = page.render(scale=_MAX_SIDE / max(page.get_size()), rev_byteorder=True)
        return _png(bytes(bitmap.buffer), bitmap.width, bitmap.height, bitmap.stride), len(pdf)


def _png(pixels: bytes, width: int, height: int, stride: int) -> bytes:
    """Encodes RGB pixels. An imaging library would add a tenth to the install for just this."""
    rows = b"".join(b"\0" + pixels[at : at + 3 * width] for at in range(0, height * stride, stride))
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(rows, 3), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks
    )
