"""Calling the daemon for a command, and printing what it answers."""

import os
import re
import sys
from argparse import Namespace
from collections.abc import Callable, Mapping

import msgspec

from camoufox_client.client import exchange
from camoufox_client.declaring import R
from camoufox_client.framing import Exchange, Progress
from camoufox_client.paths import socket_path
from camoufox_client.prose import describe
from camoufox_client.wire import Page, Result

# As much as the daemon allows.
_SLICE_CHARS = 10**9
_ON_SLICING = re.compile(r"Characters \d|This is the end of the text|From the cache")

DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY")


class UsageError(Exception):
    """The command was typed wrongly, in a way that its parser cannot see."""


def call(
    method: str,
    result_type: type[R],
    params: Mapping[str, object],
    *,
    start: bool = True,
    progress: Progress | None = None,
) -> R:
    progress = progress or (_print_progress if sys.stderr.isatty() else None)
    # Commands with one parent process count as one agent, and share its part of the tabs.
    name = f"parent-{os.getppid()}"
    return exchange(Exchange(method, params, result_type), socket_path(), name, progress, start)


def read_whole(params: Mapping[str, object]) -> Page:
    """Reads slice after slice. The result has all the text, or else an error."""
    params = {**params, "maxChars": _SLICE_CHARS}
    pieces = []
    notes: dict[str, None] = {}
    while True:
        part = call("read", Page, params, progress=lambda message: None)
        pieces.append(part.text)
        notes |= dict.fromkeys(note for note in part.notes if not _ON_SLICING.match(note))
        if part.error or part.next_offset is None:
            return msgspec.structs.replace(part, text="".join(pieces), notes=list(notes))
        params = {**params, "offset": part.next_offset, "fresh": False}


def report(result: R, arguments: Namespace, prose: Callable[[R], str] = describe) -> int:
    """Prints a result, and returns the exit status."""
    if arguments.json:
        sys.stdout.buffer.write(msgspec.json.encode(result) + b"\n")
    if result.error:
        sys.stderr.buffer.write(describe(result).encode() + b"\n")
    elif not arguments.json:
        sys.stdout.buffer.write(prose(result).encode() + b"\n")
    return 1 if result.error else 0


def has_display() -> bool:
    return sys.platform == "darwin" or any(map(os.environ.get, DISPLAY_VARIABLES))


def only_notes(result: Result) -> str:
    return "\n".join(result.notes)


def _print_progress(message: str) -> None:
    print(message, file=sys.stderr)
