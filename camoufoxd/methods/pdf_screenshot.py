"""A screenshot of a PDF: one page, drawn by a worker, since a browser's viewer shows nothing."""

from camoufox_client.wire import Screenshot
from camoufoxd.browser.failures import require_success
from camoufoxd.browser.raw_page import RawPage
from camoufoxd.call import Call
from camoufoxd.content.files.pdf.screenshot import draw_page, is_pdf
from camoufoxd.loading.converting import cleaner_for
from camoufoxd.notes.files import pictured_page
from camoufoxd.workers.pool import Workers


def holds_pdf(raw: RawPage) -> bool:
    return raw.html is None and is_pdf(raw.response.body, raw.response.content_type)


async def screenshot_of_pdf(
    workers: Workers, call: Call, raw: RawPage, number: int | None, fragment: str = ""
) -> Screenshot:
    """Of page `number`, or else the one that a fragment such as `page=3` names, or the first."""
    response = raw.response
    require_success(response)
    if number is None:
        named = fragment.removeprefix("page=").partition("&")[0]
        number = int(named) if fragment.startswith("page=") and named.isdecimal() else 1
    png, pages = await workers.run(draw_page, response.body, number)
    url = cleaner_for(call).clean(response.url or "", code=True)
    shot = Screenshot(url=url, png=png, served_by=raw.served_by)
    shot.notes.append(pictured_page(number, pages))
    return shot
