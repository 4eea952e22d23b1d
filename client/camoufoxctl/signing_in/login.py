"""The `login` command."""

import os
import sys
import threading
from argparse import Namespace
from contextlib import suppress

from camoufox_client.client import exchange
from camoufox_client.control import USE_IMPORT, WINDOW_IS_OPEN
from camoufox_client.framing import Exchange
from camoufox_client.paths import socket_path
from camoufox_client.wire import Error, Result
from camoufoxctl.terminal import UsageError, call, only_notes, report

_DISPLAYS = ("DISPLAY", "WAYLAND_DISPLAY")


def login(arguments: Namespace) -> int:
    if arguments.session == "":
        raise UsageError("the session's name is empty")
    if sys.platform != "darwin" and not any(map(os.environ.get, _DISPLAYS)):
        problem = f"There is no display to show a window on. {USE_IMPORT}"
        return report(Result(error=Error("browser_unavailable", problem)), arguments)
    named = {"session": arguments.session}

    def end_at_enter() -> None:
        # If stdin is closed or empty, only closing the window ends the login.
        with suppress(OSError):
            if os.read(0, 1024):
                call("login.end", Result, named, start=False)

    def on_progress(message: str) -> None:
        if message == WINDOW_IS_OPEN:
            threading.Thread(target=end_at_enter, daemon=True).start()
        if message == WINDOW_IS_OPEN or message.startswith("Downloading"):
            print(message, file=sys.stderr)

    display = {name: os.environ.get(name, "") for name in (*_DISPLAYS, "XAUTHORITY")}
    if runtime := os.environ.get("XDG_RUNTIME_DIR"):
        display["XDG_RUNTIME_DIR"] = runtime
    request = Exchange("login", {**named, "url": arguments.url, "display": display}, Result)
    return report(
        exchange(request, socket_path(), "login", on_progress, start=True), arguments, only_notes
    )
