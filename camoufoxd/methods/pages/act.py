"""The `act` method: one action or several, and then what the page has become."""

from contextlib import suppress

import trio
from msgspec.structs import replace

from camoufox_client.page_params import ActParams
from camoufox_client.params import Slice
from camoufox_client.wire import CamoufoxError, Page
from camoufoxd.browser.page.acting import ACTIONS
from camoufoxd.browser.page.clipboard import Clipboard
from camoufoxd.browser.page.planning import plan
from camoufoxd.browser.page.steps import Step, StepFailed
from camoufoxd.browser.raw_page import RawPage
from camoufoxd.browser.switch import Browsers
from camoufoxd.call import Call
from camoufoxd.methods.caches import Caches
from camoufoxd.methods.errors import with_code
from camoufoxd.methods.pages.locked_page import locked_page, require_a_page, save_capture
from camoufoxd.methods.pages.outcome import Outcome, describe_failure, with_details
from camoufoxd.methods.pages.step_log import StepLog
from camoufoxd.methods.pages.step_runner import StepRunner
from camoufoxd.methods.params import invalid_params
from camoufoxd.methods.services import Services
from camoufoxd.methods.watching.ask_person import ask_person
from camoufoxd.state.downloads import Downloads
from camoufoxd.state.open_pages import OpenPage, OpenPages
from camoufoxd.state.secrets import Secrets
from camoufoxd.state.sessions import Sessions
from camoufoxd.web.sites import site_of
from camoufoxd.workers.pool import Workers

# For capturing the page after a step has failed.
_SHOW_SECONDS = 4


async def act(
    call: Call,
    params: ActParams,
    *,
    browsers: Browsers,
    pages: OpenPages,
    sessions: Sessions,
    secrets: Secrets,
    caches: Caches,
    workers: Workers,
    downloads: Downloads,
    services: Services,
) -> Page:
    async def run_steps(page: OpenPage, runner: StepRunner) -> RawPage:
        for number, step in enumerate(steps, 1):
            sites.add(site := site_of((await page.guarded_tab.tab.location()).url or ""))
            if step.action in ("type", "insert"):
                await note_sign_in(sessions, browsers, page.session, {site})
            state = await runner.run(step, number)
            if number < len(steps):
                await runner.settle(step, state)
        return await runner.capture(state)

    async def act_on(page: OpenPage) -> Page:
        clipboard = Clipboard(page.guarded_tab.tab, (await sessions.get(page.session)).clipboard)
        runner = StepRunner(call, page, clipboard, to_type, step_log, params.timeout_ms)
        page.is_outdated = True
        # The agent has moved on, so an answer that it never fetched is not for its next request.
        page.help_request = page.open_request
        try:
            raw = await run_steps(page, runner)
        except StepFailed as error:
            if len(steps) > 1 and step_log.results:
                await add_page_to(error, page, runner)
            raise
        return await answer_with(raw, page, runner)

    async def add_page_to(error: StepFailed, page: OpenPage, runner: StepRunner) -> None:
        """The steps that were done have changed the page, and the caller must see how."""
        # The step's failure matters more than any in showing the page.
        with trio.move_on_after(_SHOW_SECONDS), suppress(CamoufoxError):
            error.result = with_details(
                await answer_with(await page.recapture(call), page, runner), error
            )

    async def answer_with(raw: RawPage, page: OpenPage, runner: StepRunner) -> Page:
        sites.add(site_of(raw.response.url or ""))
        outcome = Outcome(
            page=page,
            call=call,
            size=Slice(max_chars=params.max_chars, max_bytes=params.max_bytes),
            before=page.baseline,
            document_before=page.document,
            was_shown_whole=page.was_shown_whole,
            steps=steps,
            results=step_log.results,
            events=runner.events,
        )
        try:
            await save_capture(workers, call, page, raw)
        except CamoufoxError as error:
            # A download need not be readable to be saved.
            if raw.state or error.code not in ("unreadable_content", "too_large"):
                raise
            return await outcome.saved_file(downloads, raw)
        return await outcome.answer(workers, downloads)

    if "ask_person" in (params.action, *(step.action for step in params.step_params())):
        return await ask_person(call, params, services)
    steps = _plan(params)
    to_type = {step.secret: secrets.get(step.secret) for step in steps if step.secret}
    step_log = StepLog(steps, call.progress)
    try:
        async with locked_page(browsers, pages, call, params.page_id, params.timeout_ms) as page:
            if not ACTIONS[steps[0].action].navigates:
                await require_a_page(page)
                await page.guarded_tab.location(call)
            # The sites that the steps reach, whose cached pages may be out of date afterwards.
            sites = {site_of(page.url)}
            try:
                return await act_on(page)
            finally:
                caches.invalidate(page.session, sites)
    except Exception as error:
        # Whatever went wrong, the caller must learn what has reached the page.
        raise describe_failure(with_code("act", error), step_log, call) from None


async def note_sign_in(sessions: Sessions, browsers: Browsers, name: str, sites: set[str]) -> None:
    """What was typed on those sites may have been a password."""
    session = await sessions.get(name)
    session.signed_in |= sites
    # A gateway still has the shared session's cookies when the daemon has restarted.
    if not name and browsers.current and browsers.current.keeps_sessions:
        await sessions.files.add(session)


def _plan(params: ActParams) -> list[Step]:
    if not params.steps:
        return [plan(step) for step in params.step_params()]
    if params.action:
        raise invalid_params("Give either action or steps")
    steps = []
    for number, each in enumerate(params.step_params(), 1):
        try:
            steps.append(plan(replace(each, dialog=each.dialog or params.dialog)))
        except CamoufoxError as error:
            raise CamoufoxError(error.code, f"Step {number}: {error.message}") from None
    return steps
