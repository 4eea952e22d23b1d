"""The table of actions, and what each one does. Both browsers go through this code."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from camoufox_client.page_params import StepParams
from camoufox_client.wire import Action, Page, Wire
from camoufoxd.browser.interface import Gesture, NavigatedAway, Navigation
from camoufoxd.browser.page import passages, script, scroll_action, text_entry, waiting
from camoufoxd.browser.page.aiming import Purpose, change, failure
from camoufoxd.browser.page.screens import parse_screen
from camoufoxd.browser.page.script import Aim
from camoufoxd.browser.page.step_context import StepContext
from camoufoxd.browser.page.steps import StepResult, Target, action_failed, bad_argument
from camoufoxd.notes import pages as notes
from camoufoxd.web.urls import parse

MAX_VALUE_CHARS = 20_000
# A gateway's click can miss if the page shifts under it. It is then blocked, and safe to repeat.
_MAX_MISSED_CLICKS = 3


class ActionSpec(Struct, frozen=True):
    handler: Callable[[StepContext], Awaitable[StepResult | None]]
    # The arguments that it cannot do without.
    needs: tuple[str, ...] = ()
    # Its optional ones. Where `text` is neither, it is the answer to a prompt.
    takes: tuple[str, ...] = ()
    # Checks and tidies its arguments.
    normalize: Callable[[StepParams], StepParams] | None = None
    # What its target is wanted for. None if it takes no target.
    purpose: Purpose | None = None
    # It leaves the document, so it also works on an error page or a file.
    navigates: bool = False
    # The page's text may well stay the same, so we neither wait for a change nor remark on none.
    expects_no_change: bool = False
    # It runs the caller's code, which must never meet a secret.
    runs_script: bool = False

    def uses(self, argument: str) -> bool:
        return argument in self.needs or argument in self.takes


async def find_elements(context: StepContext) -> None:
    """Sends nothing to the page but the mouse's movement."""
    step, aimer = context.step, context.aimer
    action = ACTIONS[step.action]
    if step.to and "to" in action.needs:
        await aimer.aim("drop", step.to, context.wait)
        context.step = replace(step, to=aimer.same_again(step.to))
    purpose = action.purpose
    # Waiting for its target is all that `wait_for` does, so that is left to its handler.
    if purpose and purpose != "wait" and step.target:
        context.aim = await aimer.aim(purpose, step.target, context.wait)
        if purpose in ("click", "point", "hover") and context.aim.kind != "option":
            context.aim = await aimer.move_mouse_to(purpose, step.target, context.aim)


async def perform(context: StepContext) -> StepResult:
    """Sends the step to the page, at most once."""
    async with context.clipboard.watching(context.aimer.frame):
        result = await ACTIONS[context.step.action].handler(context) or StepResult()
    if context.aim.named and not result.element:
        result.element = context.aimer.control(context.aim.named)
    return result


async def _use_mouse(gesture: Gesture, context: StepContext) -> None:
    target = context.step.target
    assert target
    if context.aim.kind == "option":
        if context.step.modifiers:
            raise bad_argument("To choose several options, use the select action with `values`")
        return await change(context.aimer.frame, "clickOption", twice=gesture == "double_click")
    for _ in range(_MAX_MISSED_CLICKS):
        is_exact = target.point is not None
        if await context.tab.point(
            gesture, context.aim, is_exact=is_exact, modifiers=context.step.modifiers
        ):
            return None
        context.aim = await context.aimer.aim("click", target, 0)
    raise failure("shifted")


async def _drag(context: StepContext) -> None:
    to = context.step.to
    assert to
    # Measured now, since a page moves things out of the way once the drag has begun.
    end = await context.aimer.attempt("drop", to, scroll=False)

    async def find_end() -> Aim:
        return await context.aimer.aim("drop", to, 0) if end.problem else end

    await context.tab.drag(context.aim, find_end)


async def _press(context: StepContext) -> StepResult:
    chord = context.step.chord
    assert chord
    if context.step.target:
        await change(context.aimer.frame, "focus")
    if not chord.is_clipboard_key:
        await context.tab.press(chord)
        return StepResult()
    # The keys go to the focused element, which may be in a frame of another origin.
    focused = await context.aimer.attempt("element", Target("focus"), scroll=False)
    if focused.problem == "moved":
        raise failure("moved")
    frame = context.tab if focused.problem == "missing" else context.aimer.frame
    if not chord.is_paste:
        async with context.clipboard.watching(frame):
            await context.tab.press(chord)
    elif not await context.clipboard.paste(frame, chord):
        return StepResult(notes=[notes.nothing_to_paste()])
    return StepResult()


def _text_as_value(params: StepParams) -> StepParams:
    if params.values is None and params.text is not None:
        return replace(params, values=[params.text])
    return params


async def _select(context: StepContext) -> None:
    await change(context.aimer.frame, "select", values=context.step.values)


async def _upload(context: StepContext) -> None:
    if context.aim.kind == "file" and len(context.step.files) > 1:
        raise failure("one_file")
    if problem := await context.tab.upload(context.aimer.frame, context.aim, context.step.files):
        raise failure(problem)


async def _resize(context: StepContext) -> None:
    await context.tab.set_screen(parse_screen(context.step.text or ""))


def _check_screen(params: StepParams) -> StepParams:
    if params.text is not None:
        parse_screen(params.text)
    return params


def _check_url(params: StepParams) -> StepParams:
    return params if params.text is None else replace(params, text=parse(params.text).url)


async def _navigate(way: Navigation, context: StepContext) -> None:
    if not await context.tab.navigate(way, context.step.text or ""):
        raise action_failed(f"There is no page to go {way} to. Use goto.")


async def _reload(context: StepContext) -> None:
    await _navigate("reload_fresh" if context.step.is_fresh else "reload", context)


class _ScriptResult(Wire):
    json: str = "null"
    # The length of the JSON before it was cut.
    chars: int = 0
    threw: str | None = None


async def _evaluate(context: StepContext) -> StepResult:
    outcome = None
    with suppress(NavigatedAway):
        outcome = await script.run(
            context.tab.page_world(),
            "evaluate",
            _ScriptResult,
            source=context.step.text,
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


def _click(gesture: Gesture, *, purpose: Purpose) -> ActionSpec:
    handler = partial(_use_mouse, gesture)
    return ActionSpec(handler, needs=("target",), takes=("key",), purpose=purpose)


ACTIONS: dict[Action, ActionSpec] = {
    "click": _click("click", purpose="click"),
    "double_click": _click("double_click", purpose="click"),
    "right_click": _click("right_click", purpose="point"),
    "hover": ActionSpec(partial(_use_mouse, "hover"), needs=("target",), purpose="hover"),
    "drag": ActionSpec(_drag, needs=("target", "to"), purpose="point"),
    "type": ActionSpec(
        text_entry.enter_text,
        needs=("text",),
        takes=("secret",),
        purpose="field",
        expects_no_change=True,
    ),
    "replace": ActionSpec(
        passages.replace_passage, needs=("find", "text"), purpose="field", expects_no_change=True
    ),
    "insert": ActionSpec(
        passages.insert_passage, needs=("text",), purpose="field", expects_no_change=True
    ),
    "press": ActionSpec(_press, needs=("key",), purpose="element"),
    "select": ActionSpec(
        _select,
        needs=("target", "values"),
        normalize=_text_as_value,
        purpose="field",
        expects_no_change=True,
    ),
    "upload": ActionSpec(_upload, needs=("target", "files"), purpose="upload"),
    "scroll": ActionSpec(
        scroll_action.scroll,
        takes=("to", "text"),
        normalize=scroll_action.check_direction,
        purpose="scroll",
    ),
    "wait_for": ActionSpec(
        waiting.wait_for,
        takes=("text",),
        normalize=waiting.check_condition,
        purpose="wait",
        expects_no_change=True,
    ),
    "goto": ActionSpec(
        partial(_navigate, "goto"), needs=("text",), normalize=_check_url, navigates=True
    ),
    "back": ActionSpec(partial(_navigate, "back"), navigates=True),
    "forward": ActionSpec(partial(_navigate, "forward"), navigates=True),
    "reload": ActionSpec(_reload, navigates=True),
    "resize": ActionSpec(_resize, needs=("text",), normalize=_check_screen, expects_no_change=True),
    "evaluate": ActionSpec(_evaluate, needs=("text",), expects_no_change=True, runs_script=True),
}
