"""One step of an `act` call: as the caller wrote it, as checked, and what came of it."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

from camoufox_client.wire import Action, CamoufoxError, Control, Dialog, Page
from camoufoxd.browser.page.keys import Chord
from camoufoxd.notes.kind import Note

_ShortText = Annotated[str, Meta(max_length=2000)]


class StepParams(Struct, kw_only=True, forbid_unknown_fields=True):
    action: Action | None = None
    target: _ShortText | None = None
    # The gateway takes at most 100 kB in a call.
    text: Annotated[str, Meta(max_length=20_000)] | None = None
    secret: _ShortText | None = None
    key: _ShortText | None = None
    to: _ShortText | None = None
    values: Annotated[list[_ShortText], Meta(max_length=200)] | None = None
    files: Annotated[list[str], Meta(min_length=1, max_length=50)] | None = None
    dialog: Dialog | None = None


class Target(Struct, frozen=True):
    # "focus" is the focused element, and "again" one that an earlier aim found.
    kind: Literal["ref", "text", "css", "focus", "again"]
    value: str = ""
    # In pixels from the element's top left corner.
    point: tuple[float, float] | None = None


class Step(Struct, frozen=True, kw_only=True):
    action: Action
    target: Target | None = None
    text: str | None = None
    chord: Chord | None = None
    to: Target | None = None
    values: list[str] = []
    files: list[str] = []
    accepts_dialog: bool = False
    # The name of the stored secret to type.
    secret: str | None = None


class StepResult(Struct, kw_only=True):
    """Everything but the notes comes from the page, and has not been cleaned yet."""

    notes: list[Note] = []
    element: Control | None = None
    # What a field holds, if it reformatted the typed text.
    reformatted: str | None = None
    # The value of a script.
    json: str | None = None
    is_json_cut: bool = False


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
    if ref := re.fullmatch(r"[\[@]?(?:ref=)?(e\d+)\]?", written):
        return Target("ref", ref[1], point)
    if text := re.fullmatch(r"""text=\s*(["']?)(.+)\1""", written, re.DOTALL):
        return Target("text", text[2], point)
    return Target("css", written, point)
