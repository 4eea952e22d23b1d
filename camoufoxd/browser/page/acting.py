"""The table of actions, and what each one does. Both browsers go through this code."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from camoufox_client.page_params import StepParams
from camoufox_client.wire import Action, Page, Wire
from camoufoxd.browser.interface import Gesture, NavigatedAway, Navigation, Tab
from camoufoxd.browser.page import script, scroll_action, waiting
from camoufoxd.browser.page.aiming import Aimer, Purpose, change, failure
from camoufoxd.browser.page.clipboard import Clipboard
from camoufoxd.browser.page.passages import PassageEditor
from camoufoxd.browser.page.ready_step import ReadyStep
from camoufoxd.browser.page.screens import parse_screen
from camoufoxd.browser.page.script import Aim
from camoufoxd.browser.page.steps import (
    Step,
    StepResult,
    Target,
    action_failed,
    bad_argument,
)
from camoufoxd.browser.page.text_entry import enter_text
from camoufoxd.call import SettleLimits
from camoufoxd.notes import pages as notes
from camoufoxd.web.urls import parse

MAX_VALUE_CHARS = 20_000
# A gateway's click can miss if the page shifts under it. It is then blocked, and safe to repeat.
_MAX_MISSED_CLICKS = 3


class ActionSpec(Struct, frozen=True, kw_only=True):
    handler: Callable[[ReadyStep], Awaitable[StepResult | None]]
    # The arguments that it cannot do without.
    needs: tuple[str, ...] = ()
    # `key` or `to`, if it can use them without needing them.
    takes: tuple[str, ...] = ()
    # Checks and tidies its arguments.
    normalize: Callable[[StepParams], StepParams] | None = None
    # What its target is wanted for. None if it takes no target.
    purpose: Purpose | None = None
    # `text` is its own argument, and so is no answer to a prompt.
    uses_text: bool = False
    takes_secret: bool = False
    # It leaves the document, so it also works on an error page or a file.
    navigates: bool = False
    # The page's text may well stay the same, so we neither wait for a change nor remark on none.
    expects_no_change: bool = False
    # It runs the caller's code, which must never meet a secret.
    runs_script: bool = False


async def find_elements(
    tab: Tab, aimer: Aimer, clipboard: Clipboard, rules: SettleLimits, step: Step, wait: float
) -> ReadyStep:
    """`wait` is how many seconds a target may take to become ready."""
    if step.to and "to" in ACTIONS[step.action].needs:
        await aimer.aim("drop", step.to, wait)
    destination = aimer.same_again(step.to)
    aim = Aim()
    purpose = ACTIONS[step.action].purpose
    # Waiting for its target is all that `wait_for` does, so that is left to its handler.
    if purpose and purpose != "wait" and step.target:
        aim = await aimer.aim(purpose, step.target, wait)
        if purpose in ("click", "point", "hover") and aim.kind != "option":
            aim = await aimer.move_mouse_to(purpose, step.target, aim)
    return ReadyStep(
        step=step,
        tab=tab,
        aimer=aimer,
        clipboard=clipboard,
        rules=rules,
        wait=wait,
        aim=aim,
        destination=destination,
    )


async def perform(ready: ReadyStep) -> StepResult:
    """Sends the step to the page, at most once."""
    async with ready.clipboard.watching(ready.aimer.frame):
        result = await ACTIONS[ready.step.action].handler(ready) or StepResult()
    if ready.aim.named and not result.element:
        result.element = ready.aimer.control(ready.aim.named)
    return result


async def _use_mouse(gesture: Gesture, ready: ReadyStep) -> None:
    target = ready.step.target
    assert target
    if ready.aim.kind == "option":
        if ready.step.modifiers:
            raise bad_argument("To choose several options, use the select action with `values`")
        return await change(ready.aimer.frame, "clickOption", twice=gesture == "double_click")
    for _ in range(_MAX_MISSED_CLICKS):
        is_exact = target.point is not None
        if await ready.tab.point(
            gesture, ready.aim, is_exact=is_exact, modifiers=ready.step.modifiers
        ):
            return None
        ready.aim = await ready.aimer.aim("click", target, 0)
    raise failure("shifted")


async def _drag(ready: ReadyStep) -> None:
    # Measured now, since a page moves things out of the way once the drag has begun.
    end = await ready.aimer.attempt("drop", ready.destination, scroll=False)

    async def find_end() -> Aim:
        return await ready.aimer.aim("drop", ready.destination, 0) if end.problem else end

    await ready.tab.drag(ready.aim, find_end)


async def _type(ready: ReadyStep) -> StepResult:
    return await enter_text(ready.tab, ready.aimer, ready.aim, ready.step.text or "")


async def _press(ready: ReadyStep) -> StepResult:
    chord = ready.step.chord
    assert chord
    if ready.step.target:
        await change(ready.aimer.frame, "focus")
    if not chord.is_clipboard_key:
        await ready.tab.press(chord)
        return StepResult()
    # The keys go to the focused element, which may be in a frame of another origin.
    focused = await ready.aimer.attempt("element", Target("focus"), scroll=False)
    frame = ready.tab if focused.problem == "missing" else ready.aimer.frame
    if not chord.is_paste:
        async with ready.clipboard.watching(frame):
            await ready.tab.press(chord)
    elif not await ready.clipboard.paste(frame, chord):
        return StepResult(notes=[notes.nothing_to_paste()])
    return StepResult()


def _text_as_value(params: StepParams) -> StepParams:
    if params.values is None and params.text is not None:
        return replace(params, values=[params.text])
    return params


async def _select(ready: ReadyStep) -> None:
    await change(ready.aimer.frame, "select", values=ready.step.values)


async def _upload(ready: ReadyStep) -> None:
    if ready.aim.kind == "file" and len(ready.step.files) > 1:
        raise failure("one_file")
    if problem := await ready.tab.upload(ready.aimer.frame, ready.aim, ready.step.files):
        raise failure(problem)


async def _replace(ready: ReadyStep) -> StepResult:
    editor = PassageEditor(ready.tab, ready.aimer, ready.aim)
    return await editor.replace(ready.step.find, ready.step.text or "")


async def _insert(ready: ReadyStep) -> StepResult:
    return await PassageEditor(ready.tab, ready.aimer, ready.aim).insert(ready.step.text or "")


async def _resize(ready: ReadyStep) -> None:
    await ready.tab.set_screen(parse_screen(ready.step.text or ""))


def _check_screen(params: StepParams) -> StepParams:
    if params.text is not None:
        parse_screen(params.text)
    return params


def _check_url(params: StepParams) -> StepParams:
    return params if params.text is None else replace(params, text=parse(params.text).url)


async def _navigate(way: Navigation, ready: ReadyStep) -> None:
    if not await ready.tab.navigate(way, ready.step.text or ""):
        raise action_failed(f"There is no page to go {way} to. Use goto.")


async def _reload(ready: ReadyStep) -> None:
    await _navigate("reload_fresh" if ready.step.is_fresh else "reload", ready)


class _ScriptResult(Wire):
    json: str = "null"
    # The length of the JSON before it was cut.
    chars: int = 0
    threw: str | None = None


async def _evaluate(ready: ReadyStep) -> StepResult:
    outcome = None
    with suppress(NavigatedAway):
        outcome = await script.run(
            ready.tab.page_world(),
            "evaluate",
            _ScriptResult,
            source=ready.step.text,
            maxChars=MAX_VALUE_CHARS,
        )
    if outcome is None:
        return StepResult(notes=[notes.script_left()])
    if outcome.threw is not None:
        raise action_failed(
            "The script threw the error shown here. Correct it.",
            Page(error_body=outcome.threw[:500]),
        )
    result = StepResult(json=outcome.json[:MAX_VALUE_CHARS])
    if outcome.chars > MAX_VALUE_CHARS:
        result.is_json_cut = True
        result.notes.append(notes.value_cut(outcome.chars, MAX_VALUE_CHARS))
    return result


ACTIONS: dict[Action, ActionSpec] = {
    "click": ActionSpec(
        handler=partial(_use_mouse, "click"), needs=("target",), takes=("key",), purpose="click"
    ),
    "double_click": ActionSpec(
        handler=partial(_use_mouse, "double_click"),
        needs=("target",),
        takes=("key",),
        purpose="click",
    ),
    "right_click": ActionSpec(
        handler=partial(_use_mouse, "right_click"),
        needs=("target",),
        takes=("key",),
        purpose="point",
    ),
    "hover": ActionSpec(handler=partial(_use_mouse, "hover"), needs=("target",), purpose="hover"),
    "drag": ActionSpec(handler=_drag, needs=("target", "to"), purpose="point"),
    "type": ActionSpec(
        handler=_type,
        needs=("text",),
        purpose="field",
        uses_text=True,
        takes_secret=True,
        expects_no_change=True,
    ),
    "replace": ActionSpec(
        handler=_replace,
        needs=("find", "text"),
        purpose="field",
        uses_text=True,
        expects_no_change=True,
    ),
    "insert": ActionSpec(
        handler=_insert, needs=("text",), purpose="field", uses_text=True, expects_no_change=True
    ),
    "press": ActionSpec(handler=_press, needs=("key",), purpose="element"),
    "select": ActionSpec(
        handler=_select,
        needs=("target", "values"),
        normalize=_text_as_value,
        purpose="field",
        expects_no_change=True,
    ),
    "upload": ActionSpec(handler=_upload, needs=("target", "files"), purpose="upload"),
    "scroll": ActionSpec(
        handler=scroll_action.scroll,
        takes=("to",),
        normalize=scroll_action.check_direction,
        purpose="scroll",
        uses_text=True,
    ),
    "wait_for": ActionSpec(
        handler=waiting.wait_for,
        normalize=waiting.check_condition,
        purpose="wait",
        uses_text=True,
        expects_no_change=True,
    ),
    "goto": ActionSpec(
        handler=partial(_navigate, "goto"),
        needs=("text",),
        normalize=_check_url,
        uses_text=True,
        navigates=True,
    ),
    "back": ActionSpec(handler=partial(_navigate, "back"), navigates=True),
    "forward": ActionSpec(handler=partial(_navigate, "forward"), navigates=True),
    "reload": ActionSpec(handler=_reload, navigates=True),
    "resize": ActionSpec(
        handler=_resize,
        needs=("text",),
        normalize=_check_screen,
        uses_text=True,
        expects_no_change=True,
    ),
    "evaluate": ActionSpec(
        handler=_evaluate, needs=("text",), uses_text=True, expects_no_change=True, runs_script=True
    ),
}
