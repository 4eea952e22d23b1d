"""Finds a step's element, in whichever frame, or explains why there is none to use."""

import math
import re
import secrets
from typing import Literal

import msgspec
import trio

from camoufox_client.wire import Control, Page
from camoufoxd.browser.interface import Frame, NavigatedAway, Tab
from camoufoxd.browser.page import script
from camoufoxd.browser.page.script import Aim, ElementInfo
from camoufoxd.browser.page.steps import StepFailed, Target, action_failed

# What the element is wanted for, which decides when it is ready:
#   point, hover, drop        a point on it is not covered
#   click                     that, and it is enabled
#   field                     it is, labels or holds a field that takes input
#   upload                    it is a file input, or a point on it is not covered
#   element, scroll, picture  it is visible
#   wait                      any match is visible
Purpose = Literal[
    "point", "hover", "drop", "click", "field", "upload", "element", "scroll", "picture", "wait"
]

_LOOK_AGAIN = "`view` with `fresh` and `find` gives the controls that match, with their refs."
# The messages for the problems that the in-page scripts report.
_PROBLEMS = {
    "invalid": "The target is not a valid CSS selector. Fix it, or use text=Visible text or a ref.",
    "missing": f"Nothing matches the target. {_LOOK_AGAIN}",
    "stale": f"The ref is stale: its element is gone, or the page has changed. {_LOOK_AGAIN}",
    "moved": "The page navigated just then. `view` it, and act again if need be.",
    "shifted": "The page kept moving the target, so nothing was clicked. `view` it, and retry.",
    "hidden": "The target is hidden. Click or hover over what unfolds it, or use wait_for.",
    "covered": "Another element, listed here, covers the target. Act on that one, or close it.",
    "unreachable": "The target is outside the window, and scrolling does not bring it in.",
    "disabled": "The target is disabled. Fill in what it depends on first.",
    "read_only": "The field is read-only. If it has a picker, click it.",
    "unfocusable": "The page moved the focus away from the field. Close what took it, and retry.",
    "not_typable": "The target takes no text. Name a text field or a select, or use click.",
    "not_a_select": "The target is not a <select>. Click it, then click the option that it shows.",
    "no_option": f"The select has no option with that text or value. {_LOOK_AGAIN}",
    "one_option": "The select takes exactly one value.",
    "bad_date": "The field refused the value. Write dates as 2030-12-31 and times as 23:59.",
    "bad_number": "The slider has no such value. Give a number on its scale.",
    "bad_colour": "The field refused the value. Write colours as #00ff7f.",
    "unfocused": "No field has the focus. Name one with `target`.",
    "no_chooser": "The target was clicked, and opened no file chooser. Name a file input.",
    "one_file": "The field takes only one file.",
}
# These may end by themselves, as the page draws or an animation finishes.
_TRANSIENT = ("missing", "hidden", "covered", "disabled", "unreachable", "moved")
_POLL_SECONDS = 0.1
# Scrolling inside a frame of another process reaches the page around it a little later.
_FRAME_SCROLL_SECONDS = 0.15
_MAX_MOUSE_MOVES = 20
_REDRAW_SECONDS = 0.5


def failure(problem: str) -> StepFailed:
    return action_failed(_PROBLEMS.get(problem, _PROBLEMS["missing"]))


def _plain_label(name: str) -> str:
    """Without the signs that follow the label of a required field."""
    return name.casefold().rstrip(" *:") or name


class Aimer:
    """Aims for one step. `known` are the controls that the last answer listed."""

    def __init__(
        self,
        tab: Tab,
        known: list[Control],
        next_ref: int,
        successors: dict[str, str] | None = None,
        scale: float = 1,
    ) -> None:
        self._tab = tab
        self._known = {each.ref: each for each in known}
        self._successors = successors or {}
        # Of the last screenshot, in whose pixels the caller gives points.
        self._scale = scale
        self.next_ref = next_ref
        # The frame of the last aim, and the key under which the page remembers its element.
        self.frame: Frame = tab
        self._token = ""

    async def aim(self, purpose: Purpose, target: Target, wait: float) -> Aim:
        """Raises `action_failed` unless the element is ready within `wait` seconds."""
        deadline = trio.current_time() + wait
        while True:
            aim = await self.attempt(purpose, target)
            if not aim.problem:
                return aim
            if aim.problem not in _TRANSIENT or trio.current_time() >= deadline:
                raise self._explain(aim, purpose, target, wait)
            await self._tab.pause(_POLL_SECONDS)

    async def attempt(self, purpose: Purpose, target: Target, *, scroll: bool = True) -> Aim:
        """Aims once. A problem is returned, not raised."""
        self._token = secrets.token_hex(8)
        target = self._with_current_refs(target)
        try:
            aim = await self._search(self._tab, purpose, target, scroll)
            is_unfound = aim.problem in ("missing", "invalid", "not_typable")
            if is_unfound and (ref := self._ref_named(target, purpose)):
                by_ref = Target("ref", ref, target.point)
                aim = await self._search(self._tab, purpose, by_ref, scroll)
        except NavigatedAway:
            return Aim(problem="moved")
        return aim

    def _with_current_refs(self, target: Target) -> Target:
        value = self._successors.get(target.value) if target.kind == "ref" else None
        narrowing = tuple(map(self._with_current_refs, target.narrowing))
        return msgspec.structs.replace(target, value=value or target.value, narrowing=narrowing)

    def _ref_named(self, target: Target, purpose: Purpose) -> str | None:
        """The one listed control of that name, which we may have given to an icon or field."""
        if target.kind not in ("text", "css") or target.narrowing:
            return None
        # A bare word that matches no element may be a label. For a click, that is too bold a guess.
        if target.kind == "css" and purpose != "field":
            return None
        refs = [
            ref
            for ref, each in self._known.items()
            if _plain_label(each.name) == _plain_label(target.value)
            and (purpose != "field" or each.role not in ("heading", "link"))
        ]
        return refs[0] if len(refs) == 1 else None

    async def move_mouse_to(self, purpose: Purpose, target: Target, aim: Aim) -> Aim:
        """Follows the element until it is still: moving the mouse can itself shift the page."""
        for _ in range(_MAX_MOUSE_MOVES):
            if not await self._tab.move_mouse(aim):
                break
            now = await self.attempt(purpose, self.same_again(target), scroll=False)
            # The element that was meant is gone, and the new page may have a namesake.
            if now.problem == "moved" and purpose != "hover":
                raise failure("moved")
            if now.problem and purpose != "hover":
                # A page may redraw the element when the mouse enters it.
                now = await self.aim(purpose, target, _REDRAW_SECONDS)
            if now.problem or math.dist((now.x, now.y), (aim.x, aim.y)) < 1:
                break
            aim = now
        return aim

    def same_again(self, target: Target | None = None) -> Target:
        """A target for the element of the last aim, even if its text has changed since."""
        return Target("again", self._token, target.point if target else None)

    def control(self, named: ElementInfo) -> Control:
        ref = named.ref if re.fullmatch(r"e\d{1,9}", named.ref) else ""
        role = named.role if named.role.isalpha() and len(named.role) < 12 else "element"
        return self._known.get(ref) or Control(ref, role, named.name[:80])

    async def _search(self, where: Frame, purpose: Purpose, target: Target, scroll: bool) -> Aim:
        """Looks in `where`, and then in the frames of other origins that it holds."""
        aim = await script.run(
            where,
            "target",
            Aim,
            purpose=purpose,
            target=msgspec.to_builtins(target),
            point=target.point and [each / self._scale for each in target.point],
            scroll=scroll,
            token=self._token,
            firstRef=self.next_ref,
        )
        self.frame = where
        self.next_ref = max(self.next_ref, aim.next_ref)
        for index in range(aim.frames):
            frame = await where.frame(index)
            if frame is None:
                continue
            inner = await self._search(frame, purpose, target, scroll)
            if inner.problem == "missing":
                continue
            if inner.problem or inner.kind or purpose in ("element", "scroll", "wait"):
                return inner
            if purpose == "picture":
                return Aim(problem="unreachable")
            return await self._out_of_frame(where, index, inner)
        return aim

    async def _out_of_frame(self, where: Frame, index: int, inner: Aim) -> Aim:
        """Turns a point within a frame into a point of the page around it."""
        await trio.sleep(_FRAME_SCROLL_SECONDS)
        outer = await script.run(
            where,
            "target",
            Aim,
            frame=index,
            pointInFrame={"x": inner.x, "y": inner.y},
            firstRef=self.next_ref,
        )
        outer.named = inner.named
        self.next_ref = max(self.next_ref, outer.next_ref)
        return outer

    def _explain(self, aim: Aim, purpose: Purpose, target: Target, wait: float) -> StepFailed:
        problem = aim.problem or ""
        others = [self._candidate(each) for each in aim.others[:10]]
        if problem == "ambiguous":
            refs = ", ".join(each.ref for each in others)
            advice = f"one of their refs ({refs})" if self.next_ref else "a narrower one"
            advice += ", `text=Its row >> TARGET` or `TARGET >> nth=0`"
            message = f"{aim.count} elements match the target. Use {advice}."
        elif problem == "outside":
            width, height = aim.size
            message = f"The point is outside the element, which is {width} by {height} pixels."
        elif purpose == "wait" and problem in _TRANSIENT:
            message = (
                f"The target did not appear within {wait * 1000:.0f} ms. Wait again with a "
                "longer `timeoutMs`, or check the target."
            )
        elif problem == "missing" and others:
            message = (
                "The ref is stale: its row has changed or gone. The controls of the same name "
                "are listed, so use one of their refs if it is the one you mean."
            )
        elif problem == "missing" and target.kind == "ref" and not target.narrowing:
            message = _PROBLEMS["stale"]
        elif problem == "missing" and target.kind == "focus":
            message = _PROBLEMS["unfocused"]
        else:
            message = failure(problem).message
        if purpose == "drop":
            message = f"In `to`: {message}"
        return action_failed(message, Page(controls=others))

    def _candidate(self, named: ElementInfo) -> Control:
        """Adds the text around the element, which tells it from others of the same name."""
        found = self.control(named)
        state = found.state
        if named.near and "[in " not in state:
            state = f'{state} [in "{named.near[:80]}"]'.strip()
        return Control(found.ref, found.role, found.name, state)


async def change(frame: Frame, command: str, **arguments: object) -> None:
    """Runs a command of change.js on the element of the last aim, and raises its problem."""
    problem = await script.run(frame, "change", str | None, command=command, **arguments)
    if problem:
        raise failure(problem)
