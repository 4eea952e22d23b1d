"""Calls to the in-page scripts, and the types of what they return."""

import json
import re
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Protocol, TypeVar, overload

import msgspec

from camoufox_client.wire import CamoufoxError, Wire
from camoufoxd.browser.page.linker import link

T = TypeVar("T")

_FOLDER = Path(__file__).with_name("scripts")
# Read at once, since an upgrade may replace the files under a call.
_SOURCES = {
    file.relative_to(_FOLDER).as_posix(): file.read_text("utf-8") for file in _FOLDER.rglob("*.js")
}


class Scriptable(Protocol):
    async def evaluate(self, expression: str) -> Any:
        """The expression's value. Raises `Moved` where the document went away meanwhile."""


class Dom(Wire):
    # None where it is over the limit.
    html: str | None
    document: float
    address: str
    frames: list[str]
    next_ref: int
    requested: list[str]
    is_scriptless: bool


class Fetched(Wire):
    content_type: str
    body: bytes | None = None
    too_large: bool = False
    is_arriving: bool = False


class Named(Wire):
    """An element as the page describes it, so every word is untrusted."""

    ref: str = ""
    role: str = "element"
    name: str = ""
    near: str = ""


InputKind = Literal[
    "input", "textarea", "rich", "code", "picker", "slider", "select", "option", "file", "files"
]


class Aim(Wire):
    """Where a step's element is, or the problem with it."""

    x: float = 0
    y: float = 0
    size: tuple[int, int] = (0, 0)
    problem: str | None = None
    named: Named | None = None
    # Set for an element that takes its input without the mouse. "rich" and "code" are editors,
    # and a "picker" is for a date, a colour or the like.
    kind: InputKind | None = None
    # The elements that match an ambiguous target, or the one that covers it.
    count: int = 0
    others: list[Named] = []
    next_ref: int = 0
    # How many frames of other origins may hold what was not found.
    frames: int = 0


def is_html(content_type: str) -> bool:
    return content_type.partition(";")[0].strip().lower() in ("text/html", "application/xhtml+xml")


def stored(name: str) -> str:
    """An expression for what the scripts keep under `name` in state.js."""
    return f'globalThis[Symbol.for("cfx")]?.values.get({json.dumps(name)})'


def startup(name: str) -> str:
    """A script that calls `main` of `name`.js, for the browser to run in each new document."""
    return f"({_source(name)}).main()"


@overload
async def run(where: Scriptable, name: str, shape: type[T], **arguments: object) -> T: ...
@overload
async def run(where: Scriptable, name: str, shape: UnionType, **arguments: object) -> Any: ...
async def run(where: Scriptable, name: str, shape: Any, **arguments: object) -> Any:
    # Arguments go in as JSON, so text stays text. Errors are caught in the page, because the
    # gateway can mistake one for its own and close the tab.
    expression = (
        f"(async () => {{ try {{ const {{ main }} = {_source(name)};\n"
        f"return {{ value: await main({json.dumps(arguments)}) }}; "
        "} catch (error) { return { failed: String(error) }; } })()"
    )
    outcome = await where.evaluate(expression)
    try:
        return msgspec.convert(outcome["value"], shape)
    except (KeyError, TypeError, msgspec.ValidationError) as error:
        raise CamoufoxError(
            "unreadable_content", "The page broke the script that reads it. Try another source."
        ) from ValueError(f"{name}.js: {error!r}, {_fault(outcome)}")


def _fault(outcome: object) -> str:
    """Only the kind of a script's error, since the rest may quote the page."""
    named = re.search(r"'failed': .(\w{1,30}Error)", str(outcome)[:100])
    return named[1] if named else "no script error"


@cache
def _source(name: str) -> str:
    """The module `name`.js, from whichever folder, with all that it imports."""
    (entry,) = (path for path in _SOURCES if Path(path).stem == name)
    return link(_SOURCES, entry)
