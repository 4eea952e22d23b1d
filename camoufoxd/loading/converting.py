"""Converts a capture into a cleaned page. Only here is `untrusted.redact` read."""

import re
import time

import trio

from camoufox_client.wire import CamoufoxError, Page
from camoufoxd.browser.failures import http_failure, require_success
from camoufoxd.browser.raw_page import RawPage
from camoufoxd.call import Call
from camoufoxd.content.files.fetched import Fetched
from camoufoxd.content.jobs import ConvertOptions, convert_page
from camoufoxd.content.untrusted.cleaner import Cleaner
from camoufoxd.notes import loading as notes
from camoufoxd.notes.gaps import drawn_despite_404
from camoufoxd.notes.pages import still_working
from camoufoxd.state.load_facts import LoadFacts
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.web.credentials import without_credentials
from camoufoxd.workers.pool import Workers

_ERROR_BODY_CHARS = 1000
# An application may also draw an error page of its own, which says so at its top.
_NOT_FOUND = re.compile(r"\b404\b|not (?:be )?found|(?:n.t|not) (?:find|exist)", re.IGNORECASE)
_OPENING_CHARS = 200


def cleaner_for(call: Call) -> Cleaner:
    """For the few short strings that are no part of a document."""
    return Cleaner(call.config.untrusted.redact, call.masks.on(*call.masks.urls))


def convert_early(
    workers: Workers, call: Call, asked: str, options: ConvertOptions, html: str, reached: str
) -> None:
    """Begins on a page that is still loading. `convert` gains only if its capture is the same."""
    url = without_credentials(reached)
    secrets = call.masks.on(asked, url)
    workers.run_early(convert_page, html, url, options, call.config.untrusted.redact, secrets)


async def convert(
    workers: Workers, call: Call, raw: RawPage, asked: str, options: ConvertOptions
) -> LoadedPage:
    response = raw.response
    url = without_credentials(response.url or asked)
    secrets = call.masks.on(asked, url, *(source.url for source in raw.sources))
    cleaner = Cleaner(call.config.untrusted.redact, secrets)
    deadline = time.monotonic() + trio.current_effective_deadline() - trio.current_time()
    fetched = Fetched(response.body, response.content_type, asked.partition("#")[2], deadline)
    given = fetched if raw.html is None else raw.html
    try:
        document = await workers.run(convert_page, given, url, options, cleaner.redact, secrets)
    except CamoufoxError:
        require_success(response)
        raise
    page = LoadedPage(
        document=document,
        url=cleaner.clean(url, code=True),
        status=response.status,
        served_by=raw.served_by,
        verdict=raw.verdict,
        settled_in_ms=round(raw.seconds * 1000),
        notes=[*raw.notes, *cleaner.notes()],
        selector=raw.state.selector if raw.state else None,
        facts=LoadFacts(sources=raw.sources),
    )
    if response.status == 404 and raw.state and raw.state.is_drawn_by_script:
        view = page.view
        heads = [document.title, view.text[:_OPENING_CHARS], *(s.title for s in view.sections[:2])]
        page.is_routed_by_script = not any(map(_NOT_FOUND.search, heads))
    if page.is_routed_by_script:
        page.notes.append(drawn_despite_404())
    if response.url is None:
        page.notes.append(notes.address_unreported())
    if raw.state and raw.state.unfinished_work:
        page.verdict = "unfinished"
        page.notes.append(still_working(raw.state.unfinished_work))
    elif raw.verdict == "unfinished":
        page.notes.append(notes.unfinished())
    # A form has few words, and is whole all the same.
    elif raw.verdict == "short" and len(page.document.refs) < 3:
        page.notes.append(notes.very_short())
    return page


def selector_notes(page: LoadedPage, wait_for: str | None, call: Call) -> list[str]:
    if not wait_for or page.selector == "found":
        return []
    if page.selector == "absent":
        return [notes.selector_absent(call.config.read.wait_for_timeout_ms)]
    return [notes.selector_unchecked(is_invalid=bool(page.selector))]


def require_content(page: LoadedPage) -> None:
    """Raises where what loaded is not the page that was asked for."""
    document = page.document
    status = page.status
    if document.challenge:
        raise CamoufoxError(
            "challenge",
            "The site shows a bot check, which did not pass. Use another source, or have the "
            "user pass it: `open` the page in the same session, `act` on it with the action "
            "`ask_person`, and when they have handed it back, read it again.",
            Page(http_status=status, served_by=page.served_by),
        )
    if status and status >= 400 and not page.is_routed_by_script:
        raise http_failure(status, page.view.text[:_ERROR_BODY_CHARS])
    if not document.full.text.strip():
        remarks = [*page.notes, *document.full.notes]
        raise CamoufoxError(
            "empty_page",
            "The page has no text. If it renders late, read it again with `waitFor`; if it is "
            "pictures, take a screenshot.",
            Page(http_status=status, served_by=page.served_by, notes=remarks),
        )
