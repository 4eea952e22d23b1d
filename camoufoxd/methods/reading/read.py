"""The `read` method: gets a page, and cuts out the part that was asked for."""

from urllib.parse import quote

from msgspec.structs import replace

from camoufox_client.params import ReadParams
from camoufox_client.wire import Page
from camoufoxd.call import Call
from camoufoxd.content.html import target
from camoufoxd.content.jobs import ConvertOptions
from camoufoxd.content.snapshot import extraction
from camoufoxd.loading.repository import PageRepository
from camoufoxd.loading.request import PageRequest
from camoufoxd.loading.source import PageSource
from camoufoxd.methods.params import invalid_params, require_render_option
from camoufoxd.methods.reading.changes import read_changes
from camoufoxd.methods.reading.next_pages import NextPages
from camoufoxd.methods.reading.records import group_named, read_records
from camoufoxd.methods.reading.view import read_view
from camoufoxd.model.ranker import Ranker
from camoufoxd.notes.files import PDF_TOO_LONG
from camoufoxd.state.store.store import Store
from camoufoxd.web.urls import parse
from camoufoxd.workers.pool import Workers


async def read(
    call: Call,
    params: ReadParams,
    *,
    source: PageSource,
    repository: PageRepository,
    workers: Workers,
    ranker: Ranker,
    store: Store,
) -> Page:
    _check(params, call)
    request = PageRequest(
        parse(params.url),
        ConvertOptions(
            snapshot=params.format == "snapshot",
            refs=bool(params.schema),
            html=params.format == "html",
            images=params.images,
            records=params.format == "records",
            target=None if group_named(params) else params.target,
        ),
        session=params.session or "",
        render=params.render,
        fresh=params.fresh,
        wait_for=params.wait_for,
        scroll=params.scroll,
        is_continuation=bool(params.offset),
        max_age_ms=params.max_age_ms,
    )
    if params.changes:
        page = await read_changes(call, params, request, source, repository, workers, ranker)
        page.notes += store.take_news()
        return page
    next_pages = NextPages(call, params, source) if params.max_pages else None
    result = await source.get(call, request)
    if params.find and any(note.startswith(PDF_TOO_LONG) for note in result.page.view.notes):
        # A long PDF is converted again, this time the pages that have the words.
        request = replace(
            request, destination=parse(f"{request.address}#search={quote(params.find)}")
        )
        result = await source.get(call, request)
    if next_pages:
        result = await next_pages.follow(request, result)
    if records := result.page.document.records:
        page = await read_records(workers, call, result.page, records, params)
    else:
        page = await read_view(
            workers, ranker, call, result.page, request.destination.fragment, params
        )
    page.notes += [*result.notes, *store.take_news()]
    page.from_cache = result.age_ms is not None
    page.age_ms = result.age_ms or 0
    return page


def _check(params: ReadParams, call: Call) -> None:
    if params.schema is not None:
        extraction.check(dict(params.schema))
    for name, value in (
        ("find", params.find),
        ("waitFor", params.wait_for),
        ("target", params.target),
    ):
        if value is not None and not value.strip():
            raise invalid_params(f"{name} is empty")
    if params.target and not group_named(params):
        target.compiled(params.target)
    if params.outline and params.format == "html":
        raise invalid_params(
            'outline lists the headings of the text, so it cannot go with format: "html"'
        )
    if params.format == "records" and (params.outline or params.schema):
        raise invalid_params('format: "records" takes no outline or schema')
    if params.max_pages and (params.format in ("snapshot", "html") or params.schema):
        raise invalid_params("maxPages joins Markdown or records, and takes no schema")
    if params.find and (params.outline or params.offset) and params.format != "records":
        raise invalid_params("find searches the whole page, so it takes no outline or offset")
    has_other_view = params.find or params.outline or params.schema or params.links
    if params.changes and (has_other_view or params.max_pages or params.format == "records"):
        raise invalid_params(
            "changes compares one page's text, so it takes no find, outline, schema, links, "
            "maxPages or records"
        )
    if params.scroll and params.render is False:
        raise invalid_params("scroll needs a browser, so it cannot go with render: false")
    require_render_option(call, params.render)
