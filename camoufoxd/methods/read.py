"""The `read` method: gets a page, and cuts out the part that was asked for."""

from urllib.parse import quote

from msgspec.structs import replace

from camoufox_client.methods import ReadParams
from camoufox_client.wire import Page
from camoufoxd.call import Call
from camoufoxd.content.html import target
from camoufoxd.content.jobs import Job
from camoufoxd.content.snapshot import extraction
from camoufoxd.loading.request import PageRequest
from camoufoxd.loading.source import PageSource
from camoufoxd.methods.params import refusal
from camoufoxd.methods.read_view import read_view
from camoufoxd.notes.files import some_pages_only
from camoufoxd.notes.kind import tell
from camoufoxd.state.store.store import Store
from camoufoxd.web.urls import parse
from camoufoxd.workers.pool import Workers


async def read(
    call: Call, asked: ReadParams, *, source: PageSource, workers: Workers, store: Store
) -> Page:
    _check(asked, call)
    request = PageRequest(
        parse(asked.url),
        Job(
            snapshot=asked.format == "snapshot",
            refs=bool(asked.schema),
            html=asked.format == "html",
            images=asked.images,
            target=asked.target,
        ),
        session=asked.session or "",
        render=asked.render,
        fresh=asked.fresh,
        wait_for=asked.wait_for,
        scroll=asked.scroll,
        is_continuation=bool(asked.offset),
        max_age_ms=asked.max_age_ms,
    )
    result = await source.get(call, request)
    if asked.find and any(note.kind is some_pages_only for note in result.page.view.notes):
        # A long PDF is converted again, this time the pages that have the words.
        request = replace(
            request, destination=parse(f"{request.address}#search={quote(asked.find)}")
        )
        result = await source.get(call, request)
    page = await read_view(workers, call, result.page, request.destination.fragment, asked)
    tell(page, *result.notes, *store.take_news())
    page.from_cache = result.age_ms is not None
    page.age_ms = result.age_ms or 0
    return page


def _check(asked: ReadParams, call: Call) -> None:
    if asked.schema is not None:
        extraction.check(dict(asked.schema))
    for name, value in (
        ("find", asked.find),
        ("waitFor", asked.wait_for),
        ("target", asked.target),
    ):
        if value is not None and not value.strip():
            raise refusal(f"{name} is empty")
    if asked.target:
        target.compiled(asked.target)
    if asked.outline and asked.format == "html":
        raise refusal('outline lists the headings of the text, so it cannot go with format: "html"')
    if asked.find and (asked.outline or asked.offset):
        raise refusal("find searches the whole page, so it takes no outline or offset")
    if asked.scroll and asked.render is False:
        raise refusal("scroll needs a browser, so it cannot go with render: false")
    if asked.render is False and not call.config.allows_plain_http:
        raise refusal("render: false would bypass the gateway, which carries every request")
