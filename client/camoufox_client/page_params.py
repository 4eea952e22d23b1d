"""The arguments of the methods that work on an open page."""

# Annotations stay unevaluated until they are needed, which keeps the import fast.
from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta

from camoufox_client import wire
from camoufox_client.declaring import Params, about
from camoufox_client.params import (
    Count,
    Find,
    MaxBytes,
    MaxChars,
    Session,
    ShortText,
    Slice,
    Start,
    Url,
    WaitFor,
)
from camoufox_client.paths import absolute

PageId = Annotated[
    str, about("the id that `open` printed", for_model="", metavar="ID", positional=True)
]
ActionName = Annotated[
    wire.Action | None, about("what to do, unless --steps says", for_model="", positional=True)
]


class OpenParams(Slice):
    url: Url
    wait_for: WaitFor = None
    session: Session = None


class _ActionOptions(Params, kw_only=True):
    target: Annotated[
        ShortText | None,
        about("a ref like e12, text=Label or CSS; ROW >> TARGET; TARGET >> nth=0; @x,y: a point"),
    ] = None
    # A gateway takes at most 100 kB in a call.
    text: Annotated[
        Annotated[str, Meta(max_length=20_000)] | None,
        about(
            "what to type, answer, evaluate or go to, or how to scroll, wait or resize; "
            "for ask_person, the reason; - reads stdin",
            for_model="What to type, or insert at the caret; scroll: down, up, top, bottom; "
            "wait_for: gone, quiet; goto: URL; resize: 390x844, dark; evaluate: JavaScript; "
            "ask_person: why the user must step in (sign-in, captcha)",
        ),
    ] = None
    find: Annotated[
        Annotated[str, Meta(min_length=1, max_length=20_000)] | None,
        about("the passage to replace with text", metavar="PASSAGE"),
    ] = None
    secret: Annotated[
        ShortText | None,
        about(
            "for type, in place of text: the name of a stored password",
            for_model="A stored password's name, to type",
            metavar="NAME",
        ),
    ] = None
    key: Annotated[
        ShortText | None, about("to press (Enter, Control+a), or hold in a click (Shift)")
    ] = None
    to: Annotated[ShortText | None, about("the target to drag or scroll to", metavar="TARGET")] = (
        None
    )
    values: Annotated[
        Annotated[Sequence[ShortText], Meta(max_length=200)] | None,
        about("options to select", for_model="To select", metavar="OPTION", alias="--value"),
    ] = None
    files: Annotated[
        Annotated[Sequence[FilePath], Meta(min_length=1, max_length=50)] | None,
        about(
            "the files to upload",
            for_model="Paths to upload, under the working directory",
            metavar="FILE",
            alias="--file",
        ),
    ] = None
    dialog: Annotated[
        wire.Dialog | None, about("for a confirm or prompt (which gets text). Default dismiss")
    ] = None
    fresh: Annotated[bool, about("for reload: skip the cache", for_model="For reload")] = False
    repeat: Annotated[
        Annotated[int, Meta(ge=1, le=100)] | None,
        about("how many times to do it, up to 100", for_model=""),
    ] = None


class StepParams(_ActionOptions):
    action: ActionName = None


# What a Python caller may pass is wider than what the daemon receives.
if TYPE_CHECKING:
    FilePath = str | os.PathLike[str]
    StepInput = StepParams | Mapping[str, Any]
else:
    FilePath = str
    StepInput = StepParams


class ActParams(_ActionOptions):
    page_id: PageId
    action: ActionName = None
    steps: Annotated[
        Annotated[Sequence[StepInput], Meta(min_length=1, max_length=50)] | None,
        about(
            "several actions: a JSON list, @FILE, or - for stdin",
            for_model="Stops at the first failure",
        ),
    ] = None
    timeout_ms: Annotated[
        Annotated[int, Meta(ge=1, le=120_000)] | None,
        about("how long to wait for the target, up to 120000", for_model="At most 120000"),
    ] = None
    max_chars: MaxChars = None
    max_bytes: MaxBytes = None

    def to_wire(self) -> dict[str, Any]:
        params = _with_absolute_files(super().to_wire())
        if isinstance(self.steps, list | tuple):
            params["steps"] = [
                _with_absolute_files(step) if isinstance(step, Mapping) else step
                for step in self.steps
            ]
        return params

    def step_params(self) -> list[StepParams]:
        """For the daemon: `steps`, or else the one action as a step."""
        if self.steps:
            return [step for step in self.steps if isinstance(step, StepParams)]
        return [StepParams(**{name: getattr(self, name) for name in StepParams.__struct_fields__})]


def _with_absolute_files(step: Mapping[str, Any]) -> dict[str, Any]:
    """The daemon has another working directory. It refuses values that are no paths."""
    files = step.get("files")
    if isinstance(files, str | os.PathLike):
        files = [files]
    if isinstance(files, list | tuple):
        files = [absolute(os.fspath(f)) if isinstance(f, str | os.PathLike) else f for f in files]
    return {**step, "files": files}


class ViewParams(Slice):
    page_id: PageId
    offset: Start = None
    find: Find = None
    fresh: Annotated[bool, about("capture the page as it is now", for_model="As it is now")] = False
    format: Annotated[
        wire.ViewFormat,
        about("snapshot: all refs. log: console. requests: with find, their bodies"),
    ] = "markdown"


class ScreenshotParams(Params):
    page_id: Annotated[str | None, about("an open page", for_model="", positional=True)] = None
    url: Annotated[str | None, about("an address, in place of an open page", for_model="")] = None
    page: Annotated[Count | None, about("which page of a PDF", for_model="Of a PDF")] = None
    full_page: Annotated[
        bool, about("the whole page, not only what fits the window", for_model="")
    ] = False
    target: Annotated[
        ShortText | None,
        about(
            "one element: a CSS selector, text=Visible text, or a ref",
            for_model="Only this element",
        ),
    ] = None
    screen: Annotated[
        ShortText | None,
        about(
            "for an address: a size, dark, or both, such as '390x844 dark'",
            for_model="With url, such as 390x844 dark",
        ),
    ] = None
    scaled: Annotated[
        bool, about("scale it down to what models accept; MCP always does", is_for_model=False)
    ] = False
    session: Session = None


class CloseParams(Params):
    page_id: PageId
