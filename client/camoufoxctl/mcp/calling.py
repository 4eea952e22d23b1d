"""A call to the daemon that ends when the host cancels it, or would give up on it."""

import os
import socket
import threading
from contextlib import suppress
from functools import partial
from typing import Generic

from camoufox_client.client import exchange_over
from camoufox_client.connecting import connect
from camoufox_client.declaring import R
from camoufox_client.framing import Exchange, hello
from camoufox_client.paths import socket_path
from camoufox_client.wire import CamoufoxError
from camoufoxctl.mcp.protocol import Request

# The daemon shares its tabs by this name, and one server is one agent.
_CLIENT_NAME = f"mcp-{os.urandom(8).hex()}"
# So that a burst of calls launches one daemon.
_connecting = threading.Lock()


class CancellableCall(Generic[R]):
    def __init__(self, call: Exchange[R], request: Request, session: str | None) -> None:
        """The daemon holds the call to `session`, if there is one."""
        self._session = session
        self._call = call
        self._request = request
        self._socket: socket.socket | None = None
        self._result: R | None = None
        self._is_installing = False

    def run(self, seconds: float | None) -> R:
        # Starting a daemon cannot be interrupted, so another thread does the work.
        threading.Thread(target=self._work, daemon=True).start()
        is_in_time = self._request.finished.wait(seconds)
        if self._result is not None:
            return self._result
        self._request.finished.set()
        if self._socket:
            # The daemon cancels the calls of a client that hangs up.
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
        if is_in_time:
            return self._call.failed(_aborted())
        message = f"The call was ended after {seconds} s, before the host would give up on it."
        return self._call.failed(CamoufoxError("timeout", f"{message} {self._advice()}"))

    def _advice(self) -> str:
        if self._is_installing:
            return "A browser is still being downloaded. Try again, or read with render false."
        if self._call.method == "act":
            return "It may have taken effect in part: `view` the page with fresh."
        if self._call.method == "gather":
            return "Make the same call again: it goes on from the pages that it has read."
        if self._call.method == "download":
            return "`camoufoxctl download URL` in a shell has no such limit."
        return "Try again, or use another source."

    def _work(self) -> None:
        try:
            greeting = partial(hello, _CLIENT_NAME, agent=self._request.host, session=self._session)
            self._result = exchange_over(self._connect, greeting, self._call, self._report)
        finally:
            self._request.finished.set()

    def _connect(self) -> socket.socket:
        if not self._request.finished.is_set():
            with _connecting:
                self._socket = connect(socket_path(), start=True)
            # The call may have ended while a daemon started.
            if not self._request.finished.is_set():
                return self._socket
            self._socket.close()
        raise _aborted()

    def _report(self, message: str) -> None:
        if message != "Still working":
            self._is_installing = message.startswith("Downloading Chromium")
        self._request.report(message)


def _aborted() -> CamoufoxError:
    return CamoufoxError("aborted", "The call ended. Try again.")
