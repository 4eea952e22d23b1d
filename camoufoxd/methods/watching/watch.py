"""The `watch.*` methods, which only `camoufoxctl watch` calls."""

import zlib
from contextlib import suppress
from typing import Annotated, Literal

import trio
from msgspec import Meta

from camoufox_client.declaring import Params
from camoufox_client.watching import HAS_BEGUN, Overview, Picture, WatchedPage
from camoufox_client.wire import CamoufoxError, Result
from camoufoxd.call import Call
from camoufoxd.guard.guard import Guard
from camoufoxd.loading.web_client import WebClient
from camoufoxd.methods.pages.access import PageAccess
from camoufoxd.methods.recording import printable
from camoufoxd.methods.watching.takeover import Input, Takeover
from camoufoxd.state.activity import ActivityLog
from camoufoxd.state.open_pages import OpenPage, OpenPages
from camoufoxd.web.sites import site_of

_MAX_ENTRIES = 200
_PICTURE_SECONDS = 10
_HAND_BACK_SECONDS = 15


class ServeParams(Params):
    port: Annotated[int, Meta(ge=1, le=65535)]


class OverviewParams(Params):
    # The id of the last entry of the activity log that the caller has.
    after: int = 0


class PageParams(Params):
    page_id: str


class PictureParams(PageParams):
    max_width: Annotated[int, Meta(ge=100, le=4000)] = 1920
    # Of the picture that the caller has.
    checksum: int = 0


class InputParams(PageParams):
    event: Input


class AnswerParams(PageParams):
    outcome: Literal["done", "declined"]


async def serve(call: Call, params: ServeParams, *, guard: Guard, is_closing: trio.Event) -> Result:
    """Keeps agents from the watch page's port, until the caller hangs up or an upgrade begins."""
    guard.watch_ports.append(params.port)
    try:
        call.progress(HAS_BEGUN)
        await is_closing.wait()
    finally:
        guard.watch_ports.remove(params.port)
    return Result()


async def overview(params: OverviewParams, *, pages: OpenPages, activity: ActivityLog) -> Overview:
    return Overview(
        pages=[_watched(page, pages) for page in pages],
        entries=activity.after(params.after)[-_MAX_ENTRIES:],
    )


def _watched(page: OpenPage, pages: OpenPages) -> WatchedPage:
    request = page.open_request
    asking = [each for each in pages if request and each.help_request is request]
    return WatchedPage(
        page_id=page.id,
        agent=page.agent,
        session=printable(page.session),
        url=page.url,
        title=page.baseline.document.title,
        is_busy=page.is_outdated and page.lock.locked(),
        is_held=page.is_held,
        has_script=bool(page.documents_with_script),
        reasons=list(dict.fromkeys(each.help_reason for each in asking)),
        askers=list(dict.fromkeys(each.agent for each in asking)),
    )


async def picture(
    params: PictureParams, *, pages: OpenPages, takeovers: dict[str, Takeover]
) -> Picture:
    """This is no use of the page, so it does not keep the page from expiring."""
    page = pages.get(params.page_id)
    tab = page.guarded_tab.tab
    result = Picture(checksum=params.checksum)
    lock = takeovers[page.id].lock if page.id in takeovers else page.lock
    if not tab.needs_lock_for_pictures:
        lock = trio.StrictFIFOLock()
    if lock.locked():
        return result
    with trio.move_on_after(_PICTURE_SECONDS):
        async with lock:
            image = await tab.live_picture(params.max_width)
            result.url = (await tab.location()).url or ""
            if image and (checksum := zlib.crc32(image)) != params.checksum:
                result.image = image
                result.checksum = checksum
    result.dialog = tab.open_dialog()
    return result


async def hold(
    call: Call,
    params: PageParams,
    *,
    page_access: PageAccess,
    takeovers: dict[str, Takeover],
    web_client: WebClient,
) -> Result:
    """Gives the page to the person, until they hand it back or the caller hangs up."""
    page = page_access.pages.get(params.page_id)
    if page.is_held:
        raise CamoufoxError("busy", "The page has been taken over in another window.")
    page.is_held = True
    try:
        # An agent's call that has begun is let finish.
        async with page_access.pages.use(page.id, by_person=True):
            takeover = takeovers[page.id] = Takeover(call, page)
            try:
                await takeover.begin()
                call.progress(HAS_BEGUN)
                await page_access.wait_for_person(page, lambda: takeover.outcome)
            finally:
                del takeovers[page.id]
                with trio.CancelScope(shield=True):
                    await _hand_back(page_access, web_client, page, takeover)
    finally:
        page.is_held = False
    return Result()


async def _hand_back(
    access: PageAccess, web_client: WebClient, page: OpenPage, takeover: Takeover
) -> None:
    if not access.pages.find(page.id):
        return
    with suppress(CamoufoxError), trio.move_on_after(_HAND_BACK_SECONDS):
        await takeover.end()
    sites = set(map(site_of, takeover.urls)) - {""}
    await access.note_sign_in(page, sites)
    access.caches.invalidate(page.session, sites)
    for url in takeover.urls:
        web_client.backoff.lift_challenge(url)
    if page.help_request:
        page.help_request.answer(takeover.outcome or "left", page.id)


async def send_input(params: InputParams, *, takeovers: dict[str, Takeover]) -> Result:
    if params.page_id not in takeovers:
        raise CamoufoxError("unsupported", "Take the page over first.")
    await takeovers[params.page_id].send(params.event)
    return Result()


async def answer(
    params: AnswerParams, *, pages: OpenPages, takeovers: dict[str, Takeover]
) -> Result:
    """Hands the page back, or answers its request without a takeover."""
    page = pages.get(params.page_id)
    if page.id in takeovers:
        takeovers[page.id].outcome = params.outcome
    elif page.help_request:
        page.help_request.answer(params.outcome, page.id)
    return Result()
