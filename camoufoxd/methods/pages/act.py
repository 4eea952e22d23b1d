"""The `act` method: one action or several, and then what the page has become."""

from math import inf
from typing import Annotated

import trio
from msgspec import Meta
from msgspec.structs import replace

from camoufox_client.wire import CamoufoxError, Page
from camoufoxd.browser.abilities import abilities_of, require_sendable
from camoufoxd.browser.page import acting
from camoufoxd.browser.page.aiming import Aimer
from camoufoxd.browser.page.planning import Asked, Step, plan
from camoufoxd.browser.page.script import Look
from camoufoxd.browser.page.settling import look_at
from camoufoxd.call import Call
from camoufoxd.methods.pages.outcome import Outcome
from camoufoxd.methods.pages.secrets import keep_apart, type_secret
from camoufoxd.methods.pages.using import keep, require_a_page, unanswered, using
from camoufoxd.methods.params import ByteCount, Count, Params, Slice, refusal
from camoufoxd.methods.services import Services
from camoufoxd.state.open_pages import OpenPage
from camoufoxd.state.secrets import Secret
from camoufoxd.web.sites import site_of
from camoufoxd.web.urls import parse

# How long a target may take to appear, where an earlier step may be bringing it.
_NEXT_STEP_SECONDS = 2
# Added to `timeoutMs`, for the page to settle and be taken in.
_ANSWER_SECONDS = 8
_TRAVELS = ("goto", "back", "forward", "reload")
# These wait for no target, so `timeoutMs` bounds the action itself.
_UNAIMED = (*_TRAVELS, "evaluate")
# Waiting for these to have an effect would be waiting for nothing.
_QUIET = ("type", "select", "wait_for", "evaluate")


class Act(Params, Asked, kw_only=True):
    page_id: str
    steps: Annotated[list[Asked], Meta(min_length=1, max_length=50)] | None = None
    timeout_ms: Annotated[int, Meta(ge=1, le=120_000)] | None = None
    max_chars: Count | None = None
    max_bytes: ByteCount | None = None


async def act(services: Services, call: Call, asked: Act) -> Page:
    steps = _plan(asked)
    secrets = {each.secret: services.secrets.get(each.secret) for each in steps if each.secret}
    if asked.timeout_ms:
        call = replace(call, seconds=asked.timeout_ms / 1000 + _ANSWER_SECONDS)
    async with using(services, call, asked.page_id, asked.timeout_ms) as page:
        if steps[0].action not in _TRAVELS:
            await require_a_page(page)
            await page.visit.place(call)
        outcome = Outcome(page, steps)
        # In a thread, since the first use loads the list of public suffixes.
        sites = {await trio.to_thread.run_sync(site_of, page.baseline.url)}
        page.is_outdated = True
        try:
            for number, step in enumerate(steps, 1):
                sites.add(site := site_of((await page.visit.tab.place()).url or ""))
                if step.action == "type":
                    await _note_sign_in(services, call, page, site)
                try:
                    wait = _patience(asked, call, step, number)
                    secret = secrets.get(step.secret or "")
                    limit = wait if asked.timeout_ms and step.action in _UNAIMED else inf
                    with trio.move_on_after(limit) as doing:
                        look = await _do(page, call, step, wait, outcome, secret)
                    if doing.cancelled_caught:
                        raise unanswered(asked.timeout_ms or 0)
                    if number < len(steps) and step.action not in _QUIET:
                        await page.visit.settled(call, acted_on=look)
                        await page.visit.place(call)
                except CamoufoxError as error:
                    raise outcome.failure(error, call, number) from error.__cause__
            for _ in range(3):
                raw = await page.take(call, look)
                # A popup may open or close only while the page settles.
                later = await page.visit.tab.catch_up()
                outcome.events += later
                page.has_popups |= later.popup == "followed"
                if later.popup not in ("followed", "closed"):
                    break
            sites.add(site_of(raw.response.url or ""))
            try:
                await keep(services, call, page, raw)
            except CamoufoxError as error:
                # A download need not be readable to be saved.
                if raw.look or error.code not in ("unreadable_content", "too_large"):
                    raise
                return await outcome.only_saved(services, call, raw)
        finally:
            services.invalidate(page.session, sites)
        size = Slice(max_chars=asked.max_chars, max_bytes=asked.max_bytes)
        return await outcome.answer(services, call, size)


async def _note_sign_in(services: Services, call: Call, page: OpenPage, site: str) -> None:
    session = await services.sessions.get(page.session)
    session.signed_in.add(site)
    # A gateway has the shared session's cookies still when the daemon has restarted.
    if not page.session and not abilities_of(call.config).borrows_sessions:
        await services.sessions.write_down(session)


def _plan(asked: Act) -> list[Step]:
    if not asked.steps:
        return [plan(asked)]
    if asked.action:
        raise refusal("Give either action or steps")
    steps = []
    for number, each in enumerate(asked.steps, 1):
        try:
            steps.append(plan(replace(each, dialog=each.dialog or asked.dialog)))
        except CamoufoxError as error:
            raise CamoufoxError(error.code, f"Step {number}: {error.message}") from None
    return steps


def _patience(asked: Act, call: Call, step: Step, number: int) -> float:
    if asked.timeout_ms:
        left = trio.current_effective_deadline() - trio.current_time() - _ANSWER_SECONDS
        return min(asked.timeout_ms / 1000, max(left, 0) + 1)
    if step.action == "wait_for":
        return call.rules.selector_timeout
    return _NEXT_STEP_SECONDS if number > 1 else 0


async def _do(
    page: OpenPage, call: Call, step: Step, wait: float, outcome: Outcome, secret: Secret | None
) -> Look:
    """Gives the page as it looked before."""
    tab = page.visit.tab
    if step.action == "goto":
        require_sendable(call.config, step.text or "")
        await page.visit.vet(call, parse(step.text or ""))
    # The text of these is the action's own, and no answer to a prompt.
    answer = None if step.action in ("type", "goto", "evaluate", "scroll") else step.text
    await tab.expect_action(accept=step.accepts, text=answer)
    look = await look_at(tab, call.rules, thorough=True, watchText=True)
    keep_apart(page, step, look.document)
    aimer = Aimer(tab, page.baseline.document.refs, page.next_ref)
    try:
        if secret:
            outcome.done.append(await type_secret(page, call, aimer, step, secret, wait))
        else:
            outcome.done.append(await acting.perform(tab, aimer, step, wait))
    finally:
        page.next_ref = aimer.next_ref
    outcome.events += await tab.catch_up()
    page.has_popups |= outcome.events.popup == "followed"
    if step.action in _QUIET:
        look.fingerprint = None
    return look
