"""Runs the watch page's server for as long as a command needs it, and tells the person where."""

import html
import os
import secrets
import signal
import socket
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

import hypercorn.trio
import trio
from hypercorn.config import Config

from camoufox_client.watching import HAS_BEGUN
from camoufox_client.wire import Error, Result
from camoufoxctl.terminal import UsageError, has_display
from camoufoxctl.watch.app import call_daemon, create_app

_RECONNECT_SECONDS = 0.25
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

# Shows the page to the person. Its argument is the id of the open page to begin with, if any.
Show = Callable[[str], None]


def serve(work: Callable[[Show], Awaitable[Result]], *, port: int, only_print: bool) -> Result:
    """Serves until `work` returns, or the person stops the command."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError):
        raise UsageError(f"port {port} cannot be used. Choose another, or leave it out") from None
    port = listener.getsockname()[1]
    token = secrets.token_urlsafe(24)
    with listener, tempfile.TemporaryDirectory(prefix="camoufoxd-watch-") as folder:

        def show(page_id: str) -> None:
            address = f"http://127.0.0.1:{port}/{token}/{page_id and '#'}{page_id}"
            print(address, flush=True)
            if has_display() and not only_print:
                _open_in_browser(address, Path(folder, "watch.html"))
            else:
                tunnel = f"ssh -N -L {port}:127.0.0.1:{port} {socket.gethostname()}"
                print(f"From another machine, first run: {tunnel}", file=sys.stderr)

        return trio.run(_serve, listener, token, partial(work, show))


def _open_in_browser(address: str, file: Path) -> None:
    """Through a private file, since other users can read the arguments of a browser's process."""
    file.write_text(f'<meta http-equiv="refresh" content="0;url={html.escape(address)}">')
    # With some browsers, this returns only when they are closed.
    threading.Thread(target=webbrowser.open, args=[file.as_uri()], daemon=True).start()


async def _serve(
    listener: socket.socket, token: str, work: Callable[[], Awaitable[Result]]
) -> Result:
    config = Config()
    config.bind = [f"fd://{os.dup(listener.fileno())}"]
    config.loglevel = "WARNING"
    config.include_server_header = False
    config.websocket_max_message_size = 2**19
    app: Any = create_app(token)
    result = Result()

    async def stop_at_signal() -> None:
        await anext(signals)
        nursery.cancel_scope.cancel()

    with trio.open_signal_receiver(*_STOP_SIGNALS) as signals:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(stop_at_signal)
            result.error = await nursery.start(_keep_agents_out, listener.getsockname()[1])
            if not result.error:
                await nursery.start(partial(hypercorn.trio.serve, app, config))
                result = await work()
            nursery.cancel_scope.cancel()
    return result


async def _keep_agents_out(port: int, task_status: trio.TaskStatus[Error | None]) -> None:
    """Has the daemon refuse the port, and also each daemon that follows it."""
    has_begun = False

    def on_progress(message: str) -> None:
        nonlocal has_begun
        if message == HAS_BEGUN and not has_begun:
            has_begun = True
            task_status.started(None)

    while True:
        # Only the first call starts a daemon, or this would undo `camoufoxctl stop`.
        ended = await call_daemon(
            "watch.serve", Result, {"port": port}, on_progress, start=not has_begun
        )
        if not has_begun:
            return task_status.started(ended.error)
        await trio.sleep(_RECONNECT_SECONDS)
