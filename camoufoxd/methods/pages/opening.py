"""The `open` method."""

from camoufox_client.methods import OpenParams
from camoufox_client.wire import Page
from camoufoxd.browser.guarded_tab import GuardedTab
from camoufoxd.browser.raw_page import RawPage
from camoufoxd.call import Call
from camoufoxd.loading.converting import require_content, selector_notes
from camoufoxd.loading.loader import Loader
from camoufoxd.loading.page_loader import PageLoader
from camoufoxd.methods.pages.showing import first_slice
from camoufoxd.methods.pages.using import WITH_REFS
from camoufoxd.notes import pages as notes
from camoufoxd.notes.kind import Note, tell
from camoufoxd.state.open_pages import OpenPage, OpenPages
from camoufoxd.state.sessions import Sessions
from camoufoxd.web.urls import parse
from camoufoxd.workers.pool import Workers


async def open_page(
    call: Call,
    asked: OpenParams,
    *,
    loader: Loader,
    page_loader: PageLoader,
    pages: OpenPages,
    sessions: Sessions,
    workers: Workers,
) -> Page:
    destination = parse(asked.url)
    session = asked.session or ""
    workers.warm()

    async def load(visit: GuardedTab) -> OpenPage:
        next_ref = 1

        async def capture() -> RawPage:
            nonlocal next_ref
            raw = await visit.take(call, selector=asked.wait_for, first_ref=next_ref)
            next_ref = max(next_ref, raw.next_ref)
            return raw

        raw, shown = await page_loader.past_challenge(
            call, await capture(), capture, destination.url, WITH_REFS
        )
        if shown.document.challenge:
            shown.notes.append(notes.bot_check())
        elif (shown.status or 0) >= 400:
            require_content(shown)
        session_notes.extend((await sessions.get(session)).take_news())
        page = OpenPage(visit, session, raw, shown)
        page.hidden.update(call.masks.everywhere)
        pages.add(page)
        return page

    session_notes: list[Note] = []
    with call.time_limit() as limit:
        await loader.prepare_browser(call, destination, limit)
        page = await loader.in_tab(
            call,
            destination,
            load,
            session=session,
            purpose="page",
            admit=lambda browser: pages.room_for_one(session, browser.max_pages_per_session),
        )
    answer = first_slice(page, asked, call)
    tell(answer, *session_notes, *selector_notes(page.shown, asked.wait_for, call))
    return answer
