"""The `login` command."""

import os
import sys
import threading
from argparse import Namespace
from contextlib import suppress

from camoufox_client.control import IF_REFUSED, WINDOW_IS_OPEN
from camoufox_client.wire import Result
from camoufoxctl.terminal import (
    DISPLAY_VARIABLES,
    UsageError,
    call,
    has_display,
    only_notes,
    report,
)


def login(arguments: Namespace) -> int:
    if arguments.session == "":
        raise UsageError("the session's name is empty")
    if arguments.watch or not has_display():
        # Slow to import.
        from camoufoxctl.watch.command import login_on_watch_page

        return login_on_watch_page(arguments)
    named = {"session": arguments.session}

    def end_at_enter() -> None:
        # If stdin is closed or empty, only closing the window ends the login.
        with suppress(OSError):
            if os.read(0, 1024):
                call("login.end", Result, named, start=False)

    def on_progress(message: str) -> None:
        if message == WINDOW_IS_OPEN:
            threading.Thread(target=end_at_enter, daemon=True).start()
            print(message, IF_REFUSED, sep="\n", file=sys.stderr)
        elif message.startswith("Downloading"):
            print(message, file=sys.stderr)

    display = {name: os.environ.get(name, "") for name in (*DISPLAY_VARIABLES, "XAUTHORITY")}
    if runtime := os.environ.get("XDG_RUNTIME_DIR"):
        display["XDG_RUNTIME_DIR"] = runtime
    params = {**named, "url": arguments.url, "display": display}
    return report(call("login", Result, params, progress=on_progress), arguments, only_notes)
