"""The `view` method."""

from camoufox_client.page_params import ViewParams
from camoufox_client.params import Part
from camoufox_client.wire import Page
from camoufoxd.browser.raw_page import RawPage
from camoufoxd.browser.switch import Browsers
from camoufoxd.call import Call
from camoufoxd.content.jobs import ConvertOptions
from camoufoxd.content.views.matching_lines import matching_lines
from camoufoxd.loading.converting import convert
from camoufoxd.methods import answers
from camoufoxd.methods.pages.locked_page import locked_page, save_capture
from camoufoxd.methods.pages.requests import describe_requests
from camoufoxd.methods.pages.showing import (
    add_text,
    frame_of,
    list_controls,
    reserved_chars,
    uncovered,
)
from camoufoxd.methods.params import invalid_params
from camoufoxd.methods.reading.view import read_view
from camoufoxd.model.ranker import Ranker
from camoufoxd.notes import pages as notes
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.state.open_pages import OpenPage, OpenPages
from camoufoxd.web.response import Response
from camoufoxd.workers.pool import Workers

_MAX_LOG_LINES = 200
# Unless the caller gives a `maxChars`.
_MAX_MATCHES = 15
_JOBS = {
    "snapshot": ConvertOptions(snapshot=True, has_refs=True),
    "html": ConvertOptions(html=True),
}


async def view(
    call: Call,
    params: ViewParams,
    *,
    browsers: Browsers,
    pages: OpenPages,
    workers: Workers,
    ranker: Ranker,
) -> Page:
    is_paged = params.offset and params.format != "requests"
    if params.find is not None and (not params.find.strip() or is_paged):
        raise invalid_params("find takes some words, and no offset")
    async with locked_page(browsers, pages, call, params.page_id) as page:
        if not await page.is_only_a_file():
            await page.guarded_tab.location(call)
            if page.is_outdated or params.fresh:
                await save_capture(workers, call, page, await page.recapture(call))
        shown = page.latest
        shown.check(call.policy)
        if params.format == "log":
            shown = await _log(workers, call, page)
        elif params.format == "requests":
            text, remarks = await describe_requests(workers, call, page, params.find)
            shown = await _as_text_file(workers, call, page, text, remarks)
        elif params.format in _JOBS:
            shown = await convert(workers, call, page.raw, page.url, _JOBS[params.format])
        if not params.find or params.format == "requests":
            return add_text(frame_of(page, shown), shown, params.offset or 0, params, call)
        if shown is page.latest and (
            lines := await workers.run(matching_lines, uncovered(shown).text, params.find)
        ):
            return _matches(page, lines, params, call)
        part = Part(
            full=True, find=params.find, max_chars=params.max_chars, max_bytes=params.max_bytes
        )
        answer = await read_view(workers, ranker, call, shown, "", part)
        answer.page_id = page.id
        list_controls(answer, page.latest)
        return answer


def _matches(page: OpenPage, lines: list[str], params: ViewParams, call: Call) -> Page:
    answer = frame_of(page, page.latest)
    answer.truncated = True
    text = "\n".join(lines if params.max_chars else lines[:_MAX_MATCHES])
    reserved = reserved_chars(answer, len(text), params, call)
    answer.text = answers.cut(text, params, call.config, reserved=reserved).rstrip()
    if answer.text != "\n".join(lines).rstrip():
        answer.notes.append(notes.matches_cut(len(answer.text.split("\n")), len(lines)))
    list_controls(answer, page.latest)
    return answer


async def _log(workers: Workers, call: Call, page: OpenPage) -> LoadedPage:
    log = await page.guarded_tab.tab.log()
    lines = log.lines[-_MAX_LOG_LINES:]
    text = "\n".join(f"[{line.kind}] {' '.join(line.text.split())}" for line in lines)
    remarks = []
    if not log.has_console:
        remarks.append(notes.no_console())
    elif not lines:
        remarks.append(notes.log_empty())
    if len(lines) < len(log.lines):
        remarks.append(notes.log_cut(len(lines), len(log.lines)))
    return await _as_text_file(workers, call, page, text, remarks)


async def _as_text_file(
    workers: Workers, call: Call, page: OpenPage, text: str, remarks: list[str]
) -> LoadedPage:
    """So that the text is cleaned, sliced and searched like any other."""
    shown = page.latest
    body = text.encode(errors="replace")
    file = Response(
        page.raw.response.url, shown.status, {"content-type": "text/plain; charset=utf-8"}, body
    )
    raw = RawPage(file, shown.served_by, shown.facts.sources, notes=remarks)
    return await convert(workers, call, raw, page.url, ConvertOptions())
