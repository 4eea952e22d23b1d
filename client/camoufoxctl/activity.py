"""The `activity` command."""

import sys
import time
from argparse import Namespace
from datetime import datetime

import msgspec

from camoufox_client.control import Activity, ActivityEntry
from camoufoxctl.terminal import call, report

_RETRY_SECONDS = 1


def activity(arguments: Namespace) -> int:
    params = {"last": arguments.n}
    result = call("activity", Activity, params)
    if not arguments.follow:
        return report(result, arguments, _listing)
    while True:
        if result.error:
            if result.error.code not in ("daemon_unreachable", "aborted"):
                return report(result, arguments)
            # The next agent's call starts a daemon.
            time.sleep(_RETRY_SECONDS)
        for entry in result.entries:
            line = msgspec.json.encode(entry) if arguments.json else _line(entry).encode()
            sys.stdout.buffer.write(line + b"\n")
            params = {"after": entry.id}
        sys.stdout.flush()
        # A follower must not undo `camoufoxctl stop`.
        result = call("activity", Activity, params | {"wait": True}, start=False)


def _listing(result: Activity) -> str:
    return "\n".join(map(_line, result.entries)) or "No calls yet."


def _line(entry: ActivityEntry) -> str:
    when = datetime.fromisoformat(entry.time).astimezone()
    what = f"{entry.call} {','.join(dict.fromkeys(entry.actions))}"
    where = f"{entry.address} -> {entry.led_to}" if entry.led_to else entry.address
    session = entry.session or "(shared)"
    columns = f"{entry.agent:<20} {session:<10} {what:<14} {entry.outcome:<15} {where}"
    return f"{when:%b %d %H:%M:%S}  {columns}".rstrip()
