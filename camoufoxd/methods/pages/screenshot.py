"""The `screenshot` method."""

from collections.abc import Set
from typing import Literal

from camoufox_client.page_params import ScreenshotParams
from camoufox_client.wire import CamoufoxError, Screenshot
from camoufoxd.browser.guarded_tab import GuardedTab
from camoufoxd.browser.interface import MAX_PICTURE_PIXELS, Area
from camoufoxd.browser.page.aiming import Aimer
from camoufoxd.browser.page.screens import parse_screen
from camoufoxd.browser.page.settling import read_state
from camoufoxd.browser.page.steps import parse_target
from camoufoxd.call import Call
from camoufoxd.content.scaling import fits_a_model, scale_for_model, size_of
from camoufoxd.loading.converting import cleaner_for
from camoufoxd.loading.web_client import WebClient
from camoufoxd.methods.pages.access import PageAccess
from camoufoxd.methods.pages.page_call import require_a_page
from camoufoxd.methods.pages.secrets import blanking_typed_text, require_nothing_secret
from camoufoxd.methods.params import invalid_params
from camoufoxd.methods.pdf_screenshot import holds_pdf, screenshot_of_pdf
from camoufoxd.notes.pages import picture_cut, picture_scaled
from camoufoxd.state.open_pages import OpenPage
from camoufoxd.web.response import Response
from camoufoxd.web.urls import parse
from camoufoxd.workers.pool import Workers


async def screenshot(
    call: Call,
    params: ScreenshotParams,
    *,
    page_access: PageAccess,
    web_client: WebClient,
    workers: Workers,
) -> Screenshot:
    async def take_screenshot(guarded_tab: GuardedTab, typed: Set[str] = frozenset()) -> Screenshot:
        if (params.page or 1) > 1:
            raise CamoufoxError("unsupported", "`page` is for PDFs. Use `fullPage` or `target`.")
        await guarded_tab.location(call)
        png = await guarded_tab.tab.screenshot(await _area(guarded_tab, params))
        await require_nothing_secret(guarded_tab, call, typed)
        # Checked again, in case the page navigated while the picture was being taken.
        url = cleaner_for(call).clean((await guarded_tab.location(call)).url or "", code=True)
        shot = Screenshot(url=url, png=png, served_by=guarded_tab.served_by)
        if size_of(png)[1] == MAX_PICTURE_PIXELS:
            shot.notes.append(picture_cut(MAX_PICTURE_PIXELS))
        return shot

    async def load_and_take_screenshot(guarded_tab: GuardedTab) -> Screenshot:
        settled = await guarded_tab.settled(call, stops_at_error=True)
        if isinstance(settled, Response):
            raw = await guarded_tab.checked_file(call, settled)
            if not holds_pdf(raw):
                advice = "That is a file, not a page. Use `read`, or save it with `download`."
                raise CamoufoxError("unreadable_content", advice)
            return await screenshot_of_pdf(workers, call, raw, params.page, destination.fragment)
        if "pdf" in settled.state.content_type and holds_pdf(
            raw := await guarded_tab.capture(call)
        ):
            return await screenshot_of_pdf(workers, call, raw, params.page, destination.fragment)
        remarks = await guarded_tab.wait_for_pictures(call, settled)
        shot = await take_screenshot(guarded_tab)
        shot.notes += remarks
        return shot

    async def of_open_page(page: OpenPage) -> Screenshot:
        # After a download the tab still shows its page, so the PDF needs `page` to be chosen.
        if holds_pdf(page.raw) and (params.page or page.raw.state or not page.document):
            page.latest.check(call.policy)
            shot = await screenshot_of_pdf(workers, call, page.raw, params.page)
            await scale_down(shot, takes_points=False)
            return shot
        await require_a_page(page)
        async with blanking_typed_text(page) as remarks:
            shot = await take_screenshot(page.guarded_tab, page.typed_by_person)
        shot.notes += remarks
        document = (await read_state(page.guarded_tab.tab, call.settle_limits)).document
        page.picture_scale = {document: await scale_down(shot, takes_points=True)}
        return shot

    async def scale_down(shot: Screenshot, *, takes_points: bool) -> float:
        """Returns the scale."""
        if not params.scaled or fits_a_model(shot.png):
            return 1
        longest_side = max(size_of(shot.png))
        shot.png = await workers.run(scale_for_model, shot.png)
        scale = max(size_of(shot.png)) / longest_side
        shot.notes.append(picture_scaled(scale, takes_points))
        return scale

    if params.page_id and not params.url:
        if params.screen is not None:
            raise invalid_params(
                "screen goes with url. On an open page, use the resize action first"
            )
        async with page_access.lock(call, params.page_id) as page_call:
            return await of_open_page(page_call.page)
    if params.url and not params.page_id:
        destination = parse(params.url)
        screen = None if params.screen is None else parse_screen(params.screen)
        with call.time_limit() as limit:
            call = await web_client.prepare_browser(call, destination, limit)
            shot = await web_client.in_tab(
                call,
                destination,
                load_and_take_screenshot,
                session=params.session or "",
                purpose="picture",
                screen=screen,
            )
            await scale_down(shot, takes_points=False)
            return shot
    raise invalid_params("Give either pageId or url")


async def _area(guarded_tab: GuardedTab, params: ScreenshotParams) -> Area | Literal["page"] | None:
    if not (target := parse_target(params.target)):
        return "page" if params.full_page else None
    try:
        aim = await Aimer(guarded_tab.tab, [], 0).aim("picture", target, 0)
    except CamoufoxError as error:
        raise CamoufoxError(error.code, error.message) from None
    return Area(aim.x, aim.y, *aim.size)
