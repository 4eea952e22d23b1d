"""The `screenshot` method."""

from typing import Literal

from camoufox_client.methods import ScreenshotParams
from camoufox_client.wire import CamoufoxError, Screenshot
from camoufoxd.browser.guarded_tab import GuardedTab
from camoufoxd.browser.interface import MAX_PICTURE_PIXELS, Area
from camoufoxd.browser.page.aiming import Aimer
from camoufoxd.browser.page.screens import parse_screen
from camoufoxd.browser.page.settling import look_at
from camoufoxd.browser.page.steps import parse_target
from camoufoxd.browser.switch import Browsers
from camoufoxd.call import Call
from camoufoxd.content.scaling import fits_a_model, scale_for_model, size_of
from camoufoxd.loading.converting import cleaner_for
from camoufoxd.loading.loader import Loader
from camoufoxd.methods.pages.secrets import require_nothing_secret
from camoufoxd.methods.pages.using import require_a_page, using
from camoufoxd.methods.params import refusal
from camoufoxd.methods.pdf_picture import holds_pdf, picture_of_pdf
from camoufoxd.notes.kind import tell
from camoufoxd.notes.pages import picture_cut, picture_scaled
from camoufoxd.state.open_pages import OpenPage, OpenPages
from camoufoxd.web.response import Response
from camoufoxd.web.urls import parse
from camoufoxd.workers.pool import Workers


async def screenshot(
    call: Call,
    asked: ScreenshotParams,
    *,
    browsers: Browsers,
    pages: OpenPages,
    loader: Loader,
    workers: Workers,
) -> Screenshot:
    async def photograph(visit: GuardedTab) -> Screenshot:
        if (asked.page or 1) > 1:
            raise CamoufoxError("unsupported", "`page` is for PDFs. Use `fullPage` or `target`.")
        await visit.place(call)
        png = await visit.tab.screenshot(await _area(visit, asked))
        await require_nothing_secret(visit, call)
        # Checked again, in case the page navigated while the picture was being taken.
        url = cleaner_for(call).clean((await visit.place(call)).url or "", code=True)
        shot = Screenshot(url=url, png=png, served_by=visit.served_by)
        if size_of(png)[1] == MAX_PICTURE_PIXELS:
            tell(shot, picture_cut(MAX_PICTURE_PIXELS))
        return shot

    async def load_and_photograph(visit: GuardedTab) -> Screenshot:
        settled = await visit.settled(call, stops_at_error=True)
        if isinstance(settled, Response):
            raw = await visit.vetted_file(call, settled)
            if not holds_pdf(raw):
                advice = "That is a file, not a page. Use `read`, or save it with `download`."
                raise CamoufoxError("unreadable_content", advice)
            return await picture_of_pdf(workers, call, raw, asked.page, destination.fragment)
        if "pdf" in settled.look.content_type and holds_pdf(raw := await visit.take(call)):
            return await picture_of_pdf(workers, call, raw, asked.page, destination.fragment)
        told = await visit.wait_for_pictures(call, settled)
        shot = await photograph(visit)
        tell(shot, *told)
        return shot

    async def of_open_page(page: OpenPage) -> Screenshot:
        # After a download the tab still shows its page, so the PDF needs `page` to be chosen.
        if holds_pdf(page.raw) and (asked.page or page.raw.look or not page.document):
            page.shown.check(call.policy)
            shot = await picture_of_pdf(workers, call, page.raw, asked.page)
            await scale_down(shot, takes_points=False)
            return shot
        await require_a_page(page)
        shot = await photograph(page.visit)
        document = (await look_at(page.visit.tab, call.rules)).document
        page.picture_scale = {document: await scale_down(shot, takes_points=True)}
        return shot

    async def scale_down(shot: Screenshot, *, takes_points: bool) -> float:
        """Returns the scale."""
        if not asked.scaled or fits_a_model(shot.png):
            return 1
        longest_side = max(size_of(shot.png))
        shot.png = await workers.run(scale_for_model, shot.png)
        scale = max(size_of(shot.png)) / longest_side
        tell(shot, picture_scaled(scale, takes_points))
        return scale

    if asked.page_id and not asked.url:
        if asked.screen is not None:
            raise refusal("screen goes with url. On an open page, use the resize action first")
        async with using(browsers, pages, call, asked.page_id) as page:
            return await of_open_page(page)
    if asked.url and not asked.page_id:
        destination = parse(asked.url)
        screen = None if asked.screen is None else parse_screen(asked.screen)
        with call.time_limit() as limit:
            await loader.prepare_browser(call, destination, limit)
            shot = await loader.in_tab(
                call, destination, load_and_photograph, purpose="picture", screen=screen
            )
            await scale_down(shot, takes_points=False)
            return shot
    raise refusal("Give either pageId or url")


async def _area(visit: GuardedTab, asked: ScreenshotParams) -> Area | Literal["page"] | None:
    if not (target := parse_target(asked.target)):
        return "page" if asked.full_page else None
    try:
        aim = await Aimer(visit.tab, [], 0).aim("picture", target, 0)
    except CamoufoxError as error:
        raise CamoufoxError(error.code, error.message) from None
    return Area(aim.x, aim.y, *aim.size)
