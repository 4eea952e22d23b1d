"""The `act` method: one action or several, and then what the page has become."""

import logging

import trio
from msgspec.structs import replace

from camoufox_client.methods import ActParams, Slice
from camoufox_client.wire import CamoufoxError, Page
from camoufoxd.browser.abilities import abilities_of
from camoufoxd.browser.interface import Moved
from camoufoxd.browser.page.acting import ACTIONS
from camoufoxd.browser.page.clipboard import Clipboard
from camoufoxd.browser.page.planning import plan
from camoufoxd.browser.page.steps import Step
from camoufoxd.call import Call
from camoufoxd.methods.pages.outcome import Outcome, describe_failure
from camoufoxd.methods.pages.step_log import StepLog
from camoufoxd.methods.pages.step_runner import ANSWER_SECONDS, StepRunner
from camoufoxd.methods.pages.using import keep, require_a_page, using
from camoufoxd.methods.params import refusal
from camoufoxd.methods.services import Services
from camoufoxd.state.open_pages import OpenPage
from camoufoxd.web.sites import site_of

log = logging.getLogger(__name__)


async def act(services: Services, call: Call, asked: ActParams) -> Page:
    steps = _plan(asked)
    secrets = {each.secret: services.secrets.get(each.secret) for each in steps if each.secret}
    if asked.timeout_ms:
        call = replace(call, seconds=asked.timeout_ms / 1000 + ANSWER_SECONDS)
    step_log = StepLog(steps, call.progress)
    try:
        async with using(services, call, asked.page_id, asked.timeout_ms) as page:
            session = await services.sessions.get(page.session)
            clipboard = Clipboard(page.visit.tab, session.clipboard)
            runner = StepRunner(call, page, clipboard, secrets, step_log, asked.timeout_ms)
            size = Slice(max_chars=asked.max_chars, max_bytes=asked.max_bytes)
            return await _act_on(services, call, page, steps, runner, size)
    except Exception as error:
        # Whatever went wrong, the caller must learn what has reached the page.
        raise describe_failure(_with_code(error), step_log, call) from error.__cause__


async def _act_on(
    services: Services,
    call: Call,
    page: OpenPage,
    steps: list[Step],
    runner: StepRunner,
    size: Slice,
) -> Page:
    if not ACTIONS[steps[0].action].navigates:
        await require_a_page(page)
        await page.visit.place(call)
    before = page.baseline
    document_before = page.document
    # In a thread, since the first use loads the list of public suffixes.
    sites = {await trio.to_thread.run_sync(site_of, page.baseline.url)}
    page.is_outdated = True
    try:
        for number, step in enumerate(steps, 1):
            sites.add(site := site_of((await page.visit.tab.place()).url or ""))
            if step.action == "type":
                await _note_sign_in(services, call, page, site)
            look = await runner.run(step, number)
            if number < len(steps) and not ACTIONS[step.action].is_quiet:
                await page.visit.settled(call, acted_on=look)
                await page.visit.place(call)
        raw = await runner.capture(look)
        sites.add(site_of(raw.response.url or ""))
        outcome = Outcome(
            page=page,
            call=call,
            size=size,
            before=before,
            document_before=document_before,
            steps=steps,
            results=runner.step_log.results,
            events=runner.events,
        )
        try:
            await keep(services, call, page, raw)
        except CamoufoxError as error:
            # A download need not be readable to be saved.
            if raw.look or error.code not in ("unreadable_content", "too_large"):
                raise
            return await outcome.saved_file(services, raw)
    finally:
        services.invalidate(page.session, sites)
    return await outcome.answer(services)


async def _note_sign_in(services: Services, call: Call, page: OpenPage, site: str) -> None:
    session = await services.sessions.get(page.session)
    session.signed_in.add(site)
    # A gateway has the shared session's cookies still when the daemon has restarted.
    if not page.session and not abilities_of(call.config).borrows_sessions:
        await services.sessions.write_down(session)


def _plan(asked: ActParams) -> list[Step]:
    if not asked.steps:
        return [plan(step) for step in asked.step_params()]
    if asked.action:
        raise refusal("Give either action or steps")
    steps = []
    for number, each in enumerate(asked.step_params(), 1):
        try:
            steps.append(plan(replace(each, dialog=each.dialog or asked.dialog)))
        except CamoufoxError as error:
            raise CamoufoxError(error.code, f"Step {number}: {error.message}") from None
    return steps


def _with_code(error: Exception) -> CamoufoxError:
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, CamoufoxError):
        return error
    if isinstance(error, Moved):
        return CamoufoxError("navigation_failed", "The page navigated during the call. `view` it.")
    log.error("act hit a fault", exc_info=error)
    return CamoufoxError(
        "internal_error", "camoufoxd hit a fault of its own. Report it with the log."
    )
