"""One step of an `act` call: its checked arguments, and what came of it."""

import re
from collections.abc import Awaitable, Callable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from camoufox_client.wire import Action, CamoufoxError, Control, Page
from camoufoxd.browser.page.keys import Chord

# One part of a target. A ">>" between quotes is text.
_TARGET_PART = re.compile(r"""(?s)((?>=\s*"[^"]*"|=\s*'[^']*'|.)+?)(?:\s+>>\s+|\Z)""")


class Target(Struct, frozen=True):
    # "focus" is the focused element, and "again" one that an earlier aim found.
    kind: Literal["ref", "text", "css", "nth", "focus", "again"]
    value: str = ""
    # In pixels from the element's top left corner.
    point: tuple[float, float] | None = None
    # The parts after ">>". Each picks from the matches so far, or looks in their rows.
    narrowing: tuple["Target", ...] = ()


class Step(Struct, frozen=True, kw_only=True):
    action: Action
    target: Target | None = None
    text: str | None = None
    # The passage that `replace` looks for.
    find: str = ""
    chord: Chord | None = None
    # The keys that are held during a click.
    modifiers: tuple[str, ...] = ()
    to: Target | None = None
    values: list[str] = []
    files: list[str] = []
    accepts_dialog: bool = False
    # The name of the stored secret to type.
    secret: str | None = None
    is_fresh: bool = False
    repeat: int = 1


class StepResult(Struct, kw_only=True):
    """Everything but the notes comes from the page, and has not been cleaned yet."""

    notes: list[str] = []
    element: Control | None = None
    # What a field held after the typing, unless it conceals that.
    held: str | None = None
    # What a field holds, if it reformatted the typed text.
    reformatted: str | None = None
    # The value of a script.
    json: str | None = None
    is_json_cut: bool = False
    # Gives the result anew once the page has settled, and may raise `StepFailed`.
    recheck: Callable[[], Awaitable["StepResult"]] | None = None


class StepFailed(CamoufoxError):
    """A failure whose message already says how much of the step took effect."""


def action_failed(message: str, details: Page | None = None) -> StepFailed:
    return StepFailed("action_failed", message, details)


def bad_argument(problem: str) -> StepFailed:
    return StepFailed("unsupported", f"{problem}. Nothing was done.")


def parse_target(written: str | None) -> Target | None:
    written = (written or "").strip()
    if not written:
        return None
    point = None
    if at := re.fullmatch(r"(?s)(.+?)\s*@\s*(\d+(?:\.\d+)?)\s*,\s*(\d+(?:\.\d+)?)", written):
        written = at[1]
        # Enough digits would make an infinite number, which JSON cannot carry.
        point = (float(at[2][:12]), float(at[3][:12]))
    first, *narrowing = map(_parse_part, _TARGET_PART.findall(written))
    if first.kind == "nth":
        raise bad_argument("`nth` follows another target, as in `text=Delete >> nth=0`")
    return replace(first, point=point, narrowing=tuple(narrowing))


def _parse_part(written: str) -> Target:
    if ref := re.fullmatch(r"[\[@]?(?:ref=)?(e\d+)\]?", written):
        return Target("ref", ref[1])
    if nth := re.fullmatch(r"nth\s*=\s*(-?\d{1,6})", written):
        return Target("nth", nth[1])
    if text := re.fullmatch(r"""(?:text|label)=\s*(["']?)(.+)\1""", written, re.DOTALL):
        return Target("text", text[2])
    return Target("css", written)
