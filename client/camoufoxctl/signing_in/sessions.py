"""The `session` command."""

import os
import sys
import zlib
from argparse import Namespace

from camoufox_client.control import Exported, Sessions
from camoufox_client.framing import MAX_LINE_BYTES
from camoufox_client.paths import write_atomically
from camoufox_client.wire import Result
from camoufoxctl.terminal import UsageError, call, only_notes, report

_MAX_FILE_BYTES = 32 * 2**20
# The file travels as base64, and must leave room for the rest of the call.
_MAX_PACKED_BYTES = MAX_LINE_BYTES * 3 // 4 - 2048
_TAKES = {"list": "nothing", "import": "NAME FILE", "export": "NAME [FILE]"}


def session(arguments: Namespace) -> int:
    action = arguments.action
    words = list(arguments.words)
    if arguments.shared:
        words.insert(0, "")
    if arguments.output and action == "export":
        words.append(arguments.output)
    if len(words) not in {"list": [0], "import": [2], "export": [1, 2]}.get(action, [1]):
        raise UsageError(f"`session {action}` takes {_TAKES.get(action, 'NAME')}")
    if action == "list":
        return report(call("session.list", Sessions, {}), arguments, _listing)
    name = words[0]
    file = words[1] if len(words) > 1 else "-"
    if not name and not arguments.shared:
        raise UsageError("the name is empty; --shared stands for the shared session")
    if action == "export":
        return _export(name, file, arguments)
    params = {"session": name, "packed": _packed(file) if action == "import" else None}
    return report(call(f"session.{action}", Result, params), arguments, only_notes)


def _packed(file: str) -> bytes:
    try:
        with open(sys.stdin.fileno() if file == "-" else file, "rb") as opened:
            data = opened.read(_MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{file} cannot be read ({error.strerror})") from None
    if len(data) > _MAX_FILE_BYTES or len(packed := zlib.compress(data)) > _MAX_PACKED_BYTES:
        raise UsageError(
            "the file is over 32 MiB, or 766 KiB compressed; export only the sites that you need"
        )
    return packed


def _export(name: str, file: str, arguments: Namespace) -> int:
    result = call("session.export", Exported, {"session": name})
    if result.error or file == "-":
        return report(result, arguments, lambda _: result.state.strip())
    try:
        if os.path.exists(file) and not os.path.isfile(file):
            with open(file, "w") as device:
                device.write(result.state)
        else:
            write_atomically(file, result.state)
    except OSError as error:
        raise UsageError(f"{file} cannot be written ({error.strerror})") from None
    saved = f"Saved the session to {file!r}. Whoever has that file is signed in."
    return report(Result(notes=[saved, *result.notes]), arguments, only_notes)


def _listing(result: Sessions) -> str:
    rows = []
    for each in result.sessions:
        row = f"{each.name or '(shared)':<20} {'kept' if each.kept else 'in memory':<10}"
        if each.cookies is not None:
            row += f"{each.cookies:>4} {'cookie' if each.cookies == 1 else 'cookies':<9}"
        rows.append((row + ", ".join(each.sites)).rstrip())
    return "\n".join([*(rows or ["No sessions."]), *result.notes])
