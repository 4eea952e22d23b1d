"""The `view` method."""

from camoufox_client.page_params import ViewParams
from camoufox_client.params import Part
from camoufox_client.wire import Page
from camoufoxd.browser.raw_page import RawPage
from camoufoxd.call import Call
from camoufoxd.content.jobs import ConvertOptions
from camoufoxd.content.views.matching_lines import matching_lines
from camoufoxd.methods.pages.access import PageAccess
from camoufoxd.methods.pages.page_call import PageCall, list_controls, uncovered_text
from camoufoxd.methods.pages.requests import describe_requests
from camoufoxd.methods.params import invalid_params
from camoufoxd.methods.reading.view import read_view
from camoufoxd.model.ranker import Ranker
from camoufoxd.notes import pages as notes
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.web.response import Response

_MAX_LOG_LINES = 200
# Unless the caller gives a `maxChars`.
_MAX_MATCHES = 15
_JOBS = {
    "snapshot": ConvertOptions(snapshot=True, has_refs=True),
    "html": ConvertOptions(html=True),
}


async def view(call: Call, params: ViewParams, *, page_access: PageAccess, ranker: Ranker) -> Page:
    is_paged = params.offset and params.format != "requests"
    if params.find is not None and (not params.find.strip() or is_paged):
        raise invalid_params("find takes some words, and no offset")
    async with page_access.lock(call, params.page_id, params) as page_call:
        page, workers = page_call.page, page_call.workers
        if not await page.is_only_a_file():
            await page.guarded_tab.location(call)
            if page.is_outdated or params.fresh:
                await page_call.refresh()
        shown = page.latest
        shown.check(call.policy)
        if params.format == "log":
            shown = await _log(page_call)
        elif params.format == "requests":
            text, remarks = await describe_requests(page_call, params.find)
            shown = await _as_text_file(page_call, text, remarks)
        elif params.format in _JOBS:
            shown = await page_call.convert(page.raw, _JOBS[params.format])
        if not params.find or params.format == "requests":
            return page_call.add_text(page_call.frame(shown), shown, params.offset or 0)
        if shown is page.latest and (
            lines := await workers.run(matching_lines, uncovered_text(shown), params.find)
        ):
            return _matches(page_call, lines)
        part = Part(
            full=True, find=params.find, max_chars=params.max_chars, max_bytes=params.max_bytes
        )
        answer = await read_view(workers, ranker, call, shown, "", part)
        answer.page_id = page.id
        list_controls(answer, page.latest)
        return answer


def _matches(page_call: PageCall, lines: list[str]) -> Page:
    shown = page_call.page.latest
    answer = page_call.frame(shown)
    answer.truncated = True
    text = "\n".join(lines if page_call.size.max_chars else lines[:_MAX_MATCHES])
    answer.text = page_call.cut_to_fit(answer, text).rstrip()
    if answer.text != "\n".join(lines).rstrip():
        answer.notes.append(notes.matches_cut(len(answer.text.split("\n")), len(lines)))
    list_controls(answer, shown)
    return answer


async def _log(page_call: PageCall) -> LoadedPage:
    log = await page_call.page.guarded_tab.tab.log()
    lines = log.lines[-_MAX_LOG_LINES:]
    text = "\n".join(f"[{line.kind}] {' '.join(line.text.split())}" for line in lines)
    remarks = []
    if not log.has_console:
        remarks.append(notes.no_console())
    elif not lines:
        remarks.append(notes.log_empty())
    if len(lines) < len(log.lines):
        remarks.append(notes.log_cut(len(lines), len(log.lines)))
    return await _as_text_file(page_call, text, remarks)


async def _as_text_file(page_call: PageCall, text: str, remarks: list[str]) -> LoadedPage:
    """So that the text is cleaned, sliced and searched like any other."""
    page = page_call.page
    headers = {"content-type": "text/plain; charset=utf-8"}
    file = Response(
        page.raw.response.url, page.latest.status, headers, text.encode(errors="replace")
    )
    raw = RawPage(file, page.latest.served_by, page.latest.facts.sources, notes=remarks)
    return await page_call.convert(raw, ConvertOptions())
