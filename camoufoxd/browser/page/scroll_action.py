"""The `scroll` action: by one screen, to an end, or on until something appears."""

import trio
from msgspec.structs import replace

from camoufox_client.page_params import StepParams
from camoufoxd.browser.page import script
from camoufoxd.browser.page.settling import read_state, settle
from camoufoxd.browser.page.step_context import StepContext
from camoufoxd.browser.page.steps import StepResult, Target, action_failed, bad_argument
from camoufoxd.browser.page.waiting import is_visible
from camoufoxd.notes import pages as notes

_DIRECTIONS = ("down", "up", "top", "bottom")
# How long a list that is scrolled to its end gets to add more rows.
_MORE_ROWS_SECONDS = 2


def check_direction(params: StepParams) -> StepParams:
    if params.text is None:
        return params
    direction = params.text.strip().lower()
    if direction not in _DIRECTIONS:
        raise bad_argument(f"To scroll, `text` is one of {', '.join(_DIRECTIONS)}")
    return replace(params, text=direction)


async def scroll(context: StepContext) -> StepResult:
    step = context.step
    if step.to:
        await _scroll_until_visible(context, step.to)
        context.aim = await context.aimer.aim("scroll", step.to, 0)
    # Aiming has brought a target into view. With a direction, it is scrolled as well.
    elif step.text or not step.target:
        name = "scroll_pane.scrollTarget" if step.target else "scroll_pane.scrollMain"
        if await script.run(context.aimer.frame, name, bool, direction=step.text or "down"):
            return StepResult(notes=[notes.cannot_scroll()])
    return StepResult()


async def _scroll_until_visible(context: StepContext, wanted: Target) -> None:
    async def unknown_status() -> None:
        return None

    frame = context.aimer.frame
    name = "scroll_pane.scrollList" if context.step.target else "scroll_pane.scrollAny"
    began = trio.current_time()
    moved_at = began
    while not await is_visible(context, wanted):
        if trio.current_time() - began > context.wait:
            raise action_failed(
                "What `to` names has not appeared yet. Repeat the action to scroll on from here."
            )
        if trio.current_time() - moved_at > _MORE_ROWS_SECONDS:
            raise action_failed(
                "Scrolling reached the end, and what `to` names did not appear. Check it, scroll "
                "the other way, or name the list in `target`."
            )
        before = await read_state(context.tab, context.limits, thorough=True, startsAction=True)
        # The text need not change, so no change is awaited.
        before.fingerprint = None
        is_stuck = await script.run(frame, name, bool, direction=context.step.text or "down")
        await settle(
            context.tab, context.limits, lambda _: None, unknown_status, state_before=before
        )
        if not is_stuck or context.tab.activity().data:
            moved_at = trio.current_time()
