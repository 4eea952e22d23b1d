"""The `open` method."""

from camoufox_client.page_params import OpenParams
from camoufox_client.wire import CamoufoxError, Page
from camoufoxd.browser.guarded_tab import GuardedTab
from camoufoxd.browser.raw_page import RawPage
from camoufoxd.call import Call
from camoufoxd.loading.challenges import past_challenge
from camoufoxd.loading.converting import convert, selector_notes
from camoufoxd.loading.web_client import WebClient
from camoufoxd.methods.pages.page_call import WITH_REFS, PageCall
from camoufoxd.notes import pages as notes
from camoufoxd.notes.loading import error_status
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.state.open_pages import OpenPage, OpenPages, Owner
from camoufoxd.state.sessions import Sessions
from camoufoxd.web.response import Response
from camoufoxd.web.urls import parse
from camoufoxd.workers.pool import Workers


async def open_page(
    call: Call,
    params: OpenParams,
    *,
    web_client: WebClient,
    pages: OpenPages,
    sessions: Sessions,
    workers: Workers,
) -> Page:
    destination = parse(params.url)
    session = params.session or ""
    owner = Owner(session, call.clients[0], call.agent or call.clients[0])
    workers.warm()

    async def with_refs(raw: RawPage) -> LoadedPage:
        return await convert(workers, call, raw, destination.url, WITH_REFS)

    async def load(guarded_tab: GuardedTab) -> OpenPage:
        next_ref = 1

        async def capture() -> RawPage:
            nonlocal next_ref
            raw = await guarded_tab.capture(call, selector=params.wait_for, first_ref=next_ref)
            next_ref = max(next_ref, raw.next_ref)
            return raw

        try:
            raw, shown = await past_challenge(call, capture, with_refs)
        except CamoufoxError as error:
            if error.code != "http_error" or not isinstance(error.result, Page):
                raise
            # The error has no body, so the browser shows a page of its own.
            blank = Response(destination.url, error.result.http_status, {}, b"")
            raw = RawPage(blank, guarded_tab.served_by, [], html="")
            shown = await with_refs(raw)
        if shown.document.challenge:
            shown.notes.append(notes.bot_check())
            web_client.backoff.note_challenge(shown.url)
        elif shown.status and shown.status >= 400:
            shown.notes.append(error_status(shown.status))
        page = OpenPage(guarded_tab, owner, raw, shown)
        page.hidden.update(call.masks.everywhere)
        pages.add(page)
        return page

    with call.time_limit() as limit:
        call = await web_client.prepare_browser(call, destination, limit)
        page = await web_client.in_tab(
            call,
            destination,
            load,
            session=session,
            purpose="page",
            admit=lambda browser: pages.room_for_one(owner, browser.max_pages_per_session),
        )
    page_call = PageCall(call, page, workers, params)
    answer = page_call.frame(page.latest)
    answer.notes += (await sessions.get(session)).take_news()
    answer.notes += selector_notes(page.latest, params.wait_for, call)
    return page_call.add_text(answer, page.latest)
