"""The `wait_for` action: until a target is visible or gone, or until the page is quiet."""

from contextlib import suppress

import trio
from msgspec.structs import replace

from camoufox_client.page_params import StepParams
from camoufoxd.browser.interface import NavigatedAway
from camoufoxd.browser.page.aiming import failure
from camoufoxd.browser.page.ready_step import ReadyStep
from camoufoxd.browser.page.settling import wait_until_quiet
from camoufoxd.browser.page.steps import StepResult, Target, action_failed, bad_argument
from camoufoxd.notes import pages as notes

_POLL_SECONDS = 0.1


def check_condition(params: StepParams) -> StepParams:
    condition = (params.text or "").strip().lower()
    if condition not in (("", "gone") if params.target else ("quiet",)):
        raise bad_argument(
            'wait_for needs `target`, such as text=Saved. Add text: "gone" to wait until that '
            'goes, or give only text: "quiet"'
        )
    return replace(params, text=condition)


async def wait_for(ready: ReadyStep) -> StepResult:
    target = ready.step.target
    if target and ready.step.text != "gone":
        ready.aim = await ready.aimer.aim("wait", target, ready.wait)
        return StepResult()
    if target and not await is_visible(ready, target):
        # A misspelt target would look the same.
        return StepResult(notes=[notes.already_gone()])
    with trio.move_on_after(ready.wait):
        if target is None:
            await wait_until_quiet(ready.tab, ready.rules)
        while target and await is_visible(ready, target):
            await ready.tab.pause(_POLL_SECONDS)
        return StepResult()
    problem = "The target was still there" if target else "The page was still changing or loading"
    raise action_failed(
        f"{problem} after {ready.wait * 1000:.0f} ms. Wait again with a longer `timeoutMs`."
    )


async def is_visible(ready: ReadyStep, target: Target) -> bool:
    while True:
        with suppress(NavigatedAway):
            problem = (await ready.aimer.attempt("wait", target, scroll=False)).problem
            if problem == "invalid":
                raise failure(problem)
            return problem not in ("missing", "hidden", "stale")
        await ready.tab.pause(_POLL_SECONDS)
