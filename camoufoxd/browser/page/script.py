"""Calls to the in-page scripts, and the types of what they return."""

import json
import re
from base64 import b64encode
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Protocol, TypeVar, overload

import msgspec

from camoufox_client.wire import CamoufoxError, Wire
from camoufoxd.browser.page.linker import link

T = TypeVar("T")

_FOLDER = Path(__file__).with_name("scripts")
# Read at start-up, since an upgrade may replace the files while the daemon runs.
_SOURCES = {
    file.relative_to(_FOLDER).as_posix(): file.read_text("utf-8") for file in _FOLDER.rglob("*.js")
}
# In base64, this fits the 100 kB that a gateway takes in a call.
_PIECE_BYTES = 60_000


class Scriptable(Protocol):
    async def evaluate(self, expression: str) -> Any:
        """The expression's value. Raises `NavigatedAway` if the page navigated meanwhile."""


class Fetched(Wire):
    """What file.js reports. `body` is None where the browser would not give the file."""

    content_type: str
    body: bytes | None = None
    too_large: bool = False
    is_arriving: bool = False


class ElementInfo(Wire):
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
    named: ElementInfo | None = None
    # Set for an element that takes its input without the mouse. "rich" and "code" are editors,
    # and a "picker" is for a date, a colour or the like.
    kind: InputKind | None = None
    # It is a field for a password.
    is_concealed: bool = False
    # The elements that match an ambiguous target, or the one that covers it.
    count: int = 0
    others: list[ElementInfo] = []
    next_ref: int = 0
    # How many frames of other origins may hold what was not found.
    frames: int = 0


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
    """Calls a module's function with the arguments, and converts its result to `shape`.

    `name` is such as "upload.giveFiles", or only "upload" for the module's `main`.
    """
    module, _, function = name.partition(".")
    # Arguments go in as JSON, so text stays text. Errors are caught in the page, because the
    # gateway can mistake one for its own and close the tab.
    expression = (
        f"(async () => {{ try {{ const run = {_source(module)}.{function or 'main'};\n"
        f"return {{ value: (await run({json.dumps(arguments)})) ?? null }}; "
        "} catch (error) { return { failed: String(error) }; } })()"
    )
    outcome = await where.evaluate(expression)
    try:
        return msgspec.convert(outcome["value"], shape)
    except (KeyError, TypeError, msgspec.ValidationError) as error:
        # A bug of ours is a TypeError or the like. A plain Error was thrown by the page's own code,
        # which on a gateway can replace the functions that we call.
        if _thrown_kind(outcome) == "Error":
            raise CamoufoxError(
                "unreadable_content", "The page broke the script that reads it. Try another source."
            ) from None
        raise CamoufoxError(
            "internal_error",
            f"camoufoxd's own script {module}.js failed on this page. Try again or use another "
            "source, and report it with the page's address and the log.",
        ) from ValueError(f"{module}.js: {_thrown_kind(outcome) or repr(error)}")


async def send_bytes(where: Scriptable, data: bytes) -> None:
    """For the next script to take from transfer.js. They may be too many for one call."""
    for start in range(0, len(data) or 1, _PIECE_BYTES):
        piece = b64encode(data[start : start + _PIECE_BYTES]).decode()
        await run(where, "transfer.receive", object, piece=piece, start=start)


def _thrown_kind(outcome: object) -> str | None:
    """Such as "TypeError". The rest of the error may quote the page, so it is not logged."""
    thrown = outcome.get("failed") if isinstance(outcome, dict) else None
    kind = re.match(r"\w{0,30}Error\b", str(thrown))
    return kind[0] if kind else None


@cache
def _source(name: str) -> str:
    """The module `name`.js, from whichever folder, with all that it imports."""
    (entry,) = (path for path in _SOURCES if Path(path).stem == name)
    return link(_SOURCES, entry)
