"""The `act` method: one action or several, and then what the page has become."""

from contextlib import suppress

import trio
from msgspec.structs import replace

from camoufox_client.page_params import ActParams
from camoufox_client.params import Slice
from camoufox_client.wire import CamoufoxError, Page
from camoufoxd.browser.page.planning import plan
from camoufoxd.browser.page.steps import Step, StepFailed
from camoufoxd.call import Call
from camoufoxd.guard.guard import Guard
from camoufoxd.methods.errors import with_code
from camoufoxd.methods.pages.access import PageAccess
from camoufoxd.methods.pages.outcome import Outcome, describe_failure, with_details
from camoufoxd.methods.pages.step_log import StepLog
from camoufoxd.methods.pages.step_runner import StepRunner
from camoufoxd.methods.params import invalid_params
from camoufoxd.methods.watching.ask_person import ask_person
from camoufoxd.state.downloads import Downloads
from camoufoxd.state.secrets import Secrets

# For capturing the page after a step has failed.
_SHOW_SECONDS = 4


async def act(
    call: Call,
    params: ActParams,
    *,
    page_access: PageAccess,
    secrets: Secrets,
    downloads: Downloads,
    guard: Guard,
) -> Page:
    size = Slice(max_chars=params.max_chars, max_bytes=params.max_bytes)
    if "ask_person" in (params.action, *(step.action for step in params.step_params())):
        return await ask_person(call, params, size, page_access, guard)
    steps = _plan(params)
    to_type = {step.secret: secrets.get(step.secret) for step in steps if step.secret}
    log = StepLog(steps, call.progress)
    try:
        async with page_access.lock(call, params.page_id, size, params.timeout_ms) as page_call:
            runner = StepRunner(page_call, page_access, log, to_type, params.timeout_ms)
            outcome = Outcome(page_call, log, downloads)
            try:
                return await outcome.answer(await runner.run())
            except StepFailed as error:
                # The steps that were done have changed the page, and the caller must see how.
                if len(steps) > 1 and log.results:
                    # The step's failure matters more than any in showing the page.
                    with trio.move_on_after(_SHOW_SECONDS), suppress(CamoufoxError):
                        answer = await outcome.answer(await runner.recapture())
                        error.result = with_details(answer, error)
                raise
            finally:
                if runner.sites:
                    page_access.caches.invalidate(page_call.page.session, runner.sites)
    except Exception as error:
        # Whatever went wrong, the caller must learn what has reached the page.
        raise describe_failure(with_code("act", error), log, call) from None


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
