"""The `view` method."""

from camoufox_client.methods import Part, ViewParams
from camoufox_client.wire import Page
from camoufoxd.browser.raw_page import RawPage
from camoufoxd.browser.switch import Browsers
from camoufoxd.call import Call
from camoufoxd.content.jobs import Job
from camoufoxd.content.views.matching_lines import matching_lines
from camoufoxd.loading.converting import convert
from camoufoxd.methods import answers
from camoufoxd.methods.pages.requests import describe_requests
from camoufoxd.methods.pages.showing import (
    add_text,
    frame_of,
    list_controls,
    reserved_chars,
    uncovered,
)
from camoufoxd.methods.pages.using import keep, using
from camoufoxd.methods.params import refusal
from camoufoxd.methods.read_view import read_view
from camoufoxd.notes import pages as notes
from camoufoxd.notes.kind import Note, tell
from camoufoxd.state.open_pages import OpenPage, OpenPages
from camoufoxd.state.stored_page import StoredPage
from camoufoxd.web.response import Response
from camoufoxd.workers.pool import Workers

_MAX_LOG_LINES = 200
# Unless the caller gives a `maxChars`.
_MAX_MATCHES = 15
_JOBS = {"snapshot": Job(snapshot=True, stamped=True), "html": Job(html=True)}


async def view(
    call: Call, asked: ViewParams, *, browsers: Browsers, pages: OpenPages, workers: Workers
) -> Page:
    is_paged = asked.offset and asked.format != "requests"
    if asked.find is not None and (not asked.find.strip() or is_paged):
        raise refusal("find takes some words, and no offset")
    async with using(browsers, pages, call, asked.page_id) as page:
        if not await page.is_only_a_file():
            await page.visit.place(call)
            if page.is_outdated or asked.fresh:
                await keep(workers, call, page, await page.recapture(call))
        shown = page.shown
        shown.check(call.policy)
        if asked.format == "log":
            shown = await _log(workers, call, page)
        elif asked.format == "requests":
            text, remarks = await describe_requests(workers, call, page, asked.find)
            shown = await _as_text_file(workers, call, page, text, remarks)
        elif asked.format in _JOBS:
            shown = await convert(workers, call, page.raw, shown.url, _JOBS[asked.format])
        if not asked.find or asked.format == "requests":
            return add_text(frame_of(page, shown), shown, asked.offset or 0, asked, call)
        if shown is page.shown and (
            lines := await workers.run(matching_lines, uncovered(shown).text, asked.find)
        ):
            return _matches(page, lines, asked, call)
        part = Part(
            full=True, find=asked.find, max_chars=asked.max_chars, max_bytes=asked.max_bytes
        )
        answer = await read_view(workers, call, shown, "", part)
        answer.page_id = page.id
        list_controls(answer, page.shown)
        return answer


def _matches(page: OpenPage, lines: list[str], asked: ViewParams, call: Call) -> Page:
    answer = frame_of(page, page.shown)
    answer.truncated = True
    text = "\n".join(lines if asked.max_chars else lines[:_MAX_MATCHES])
    reserved = reserved_chars(answer, len(text), asked, call)
    answer.text = answers.cut(text, asked, call.config, reserved=reserved).rstrip()
    if answer.text != "\n".join(lines).rstrip():
        tell(answer, notes.matches_cut(len(answer.text.split("\n")), len(lines)))
    list_controls(answer, page.shown)
    return answer


async def _log(workers: Workers, call: Call, page: OpenPage) -> StoredPage:
    log = await page.visit.tab.log()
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
    workers: Workers, call: Call, page: OpenPage, text: str, remarks: list[Note]
) -> StoredPage:
    """So that the text is cleaned, sliced and searched like any other."""
    shown = page.shown
    body = text.encode(errors="replace")
    file = Response(shown.url, shown.status, {"content-type": "text/plain; charset=utf-8"}, body)
    raw = RawPage(file, shown.served_by, shown.facts.sources, notes=remarks)
    return await convert(workers, call, raw, shown.url, Job())
