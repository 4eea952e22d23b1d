"""One page of a PDF as a PNG. The daemon imports this module, so it loads nothing up front."""

import io

from camoufox_client.wire import CamoufoxError
from camoufoxd.content.scaling import MAX_SIDE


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
        bitmap = page.render(scale=MAX_SIDE / max(page.get_size()), rev_byteorder=True)
        png = io.BytesIO()
        bitmap.to_pil().save(png, "PNG", compress_level=3)
        return png.getvalue(), len(pdf)
