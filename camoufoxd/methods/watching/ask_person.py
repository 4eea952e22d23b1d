"""The `ask_person` action. It waits without the page's lock, which the person needs."""

import trio

from camoufox_client.page_params import ActParams
from camoufox_client.params import Slice
from camoufox_client.wire import CamoufoxError, Page
from camoufoxd.browser.page.steps import action_failed, bad_argument
from camoufoxd.call import Call
from camoufoxd.guard.guard import Guard
from camoufoxd.loading.converting import cleaner_for
from camoufoxd.methods.pages.access import PageAccess
from camoufoxd.methods.pages.page_call import PageCall, require_a_page
from camoufoxd.methods.watching.notifying import notify
from camoufoxd.notes import watching as notes
from camoufoxd.state.help_requests import HelpRequest
from camoufoxd.state.open_pages import OpenPage, OpenPages
from camoufoxd.web.urls import host_of

# With the time to show the page afterwards, this is within the minute that MCP hosts allow.
_MAX_WAIT_MS = 35_000
_SHOW_MS = 7000
_MAX_REASON_CHARS = 300


async def ask_person(
    call: Call, params: ActParams, size: Slice, access: PageAccess, guard: Guard
) -> Page:
    reason = _reason_in(call, params)
    page = access.pages.get(params.page_id)
    if page.raw.state is None and not page.is_held:
        await require_a_page(page)
    request = await _request_for(access.pages, page, reason)
    call.progress("Waiting for the user")
    with trio.move_on_after(min(params.timeout_ms or _MAX_WAIT_MS, _MAX_WAIT_MS) / 1000):
        await access.wait_for_person(page, lambda: request.outcome and not page.is_held)
    if request.outcome is None or page.is_held:
        raise CamoufoxError("pending", _still_waiting(page, request, bool(guard.watch_ports)))
    page.help_request = None
    if request.outcome == "declined":
        raise action_failed("The user declined. Do not ask again for this; go on another way.")
    async with access.lock(call, page.id, size, _SHOW_MS) as page_call:
        return await _show(page_call, request)


def _reason_in(call: Call, params: ActParams) -> str:
    step, *others = params.step_params()
    if others or (params.steps and params.action):
        raise bad_argument("ask_person needs a call of its own, with no other steps")
    # One line with no control characters, since it is also shown in terminals.
    cleaned = cleaner_for(call).clean(step.text or "", code=True)
    reason = " ".join(cleaned.split())
    if not reason:
        raise bad_argument("The ask_person action needs `text`: what the user should do, and why")
    return reason if len(reason) <= _MAX_REASON_CHARS else f"{reason[:_MAX_REASON_CHARS]}…"


async def _request_for(pages: OpenPages, page: OpenPage, reason: str) -> HelpRequest:
    """The page's own, that of another page at the same wall, or else a new one."""
    page.help_reason = reason
    if page.help_request:
        return page.help_request
    host = host_of(page.url)
    for other in pages:
        request = other.open_request
        if request and (other.session, request.host) == (page.session, host):
            page.help_request = request
            return request
    request = page.help_request = HelpRequest(host)
    if not page.is_held:
        body = f"{reason}\nRun camoufoxctl watch to step in."
        request.was_notified = await notify(f"An agent needs you on {host}", body)
    return request


def _still_waiting(page: OpenPage, request: HelpRequest, is_watched: bool) -> str:
    if page.is_held:
        state = "The user has the page, and is still at work."
    elif is_watched:
        state = "Still waiting: the request is on the user's watch page, with no answer yet."
    else:
        sent = "a desktop notification was sent" if request.was_notified else "nobody has seen it"
        state = f"Still waiting: {sent}. Tell the user to run `camoufoxctl watch`."
    return f"{state} The request stays open; repeat this call to go on waiting."


async def _show(page_call: PageCall, request: HelpRequest) -> Page:
    page = page_call.page
    # This answer says the same in words of its own.
    page.news = [note for note in page.news if note != notes.used_by_person()]
    await page_call.refresh()
    answer = page_call.frame(page.latest)
    answer.is_new_page = True
    if request.answered_on != page.id:
        answer.notes.append(notes.answered_elsewhere())
    else:
        answer.notes.append(notes.handed_back() if request.outcome == "done" else notes.left())
    return page_call.add_text(answer, page.latest)
