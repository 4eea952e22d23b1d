"""The `wait_for` action: until a target is visible or gone, or until the page is quiet."""

import trio
from msgspec.structs import replace

from camoufox_client.page_params import StepParams
from camoufoxd.browser.page.aiming import failure
from camoufoxd.browser.page.settling import wait_until_quiet
from camoufoxd.browser.page.step_context import StepContext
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


async def wait_for(context: StepContext) -> StepResult:
    target = context.step.target
    if target and context.step.text != "gone":
        context.aim = await context.aimer.aim("wait", target, context.wait)
        return StepResult()
    if target and not await is_visible(context, target):
        # A misspelt target would look the same.
        return StepResult(notes=[notes.already_gone()])
    with trio.move_on_after(context.wait):
        if target is None:
            await wait_until_quiet(context.tab, context.limits)
        while target and await is_visible(context, target):
            await context.tab.pause(_POLL_SECONDS)
        return StepResult()
    problem = "The target was still there" if target else "The page was still changing or loading"
    raise action_failed(
        f"{problem} after {context.wait * 1000:.0f} ms. Wait again with a longer `timeoutMs`."
    )


async def is_visible(context: StepContext, target: Target) -> bool:
    while True:
        problem = (await context.aimer.attempt("wait", target, scroll=False)).problem
        if problem == "invalid":
            raise failure(problem)
        if problem != "moved":
            return problem not in ("missing", "hidden")
        await context.tab.pause(_POLL_SECONDS)
