"""Ending the daemon on a socket."""

import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress

from camoufox_client.connecting import lock_holder, try_connect
from camoufox_client.paths import pid_namespace
from camoufox_client.wire import CamoufoxError

# A daemon needs less than this to save its sessions and close its browser.
_STOP_SECONDS = 12


def stop_daemon(path: str, before_kill: Callable[[], object] = lambda: None) -> str:
    """Asks the daemon to stop, kills it if it does not, and says which happened."""
    # Check the lock before connecting, since a connection would make systemd start a daemon.
    holder = lock_holder(path)
    if holder is None:
        return "No daemon is running."
    pid = holder.partition(" ")[0]
    # A signal also reaches a daemon that accepts no more connections, as during an upgrade.
    if not _send_signal(holder, signal.SIGTERM) and (sock := try_connect(path)):
        with sock, suppress(ConnectionError):
            sock.sendall(b'{"jsonrpc":"2.0","method":"stop"}\n')
    if wait_for_exit(path, holder, _STOP_SECONDS):
        return f"Stopped the daemon (pid {pid})."
    before_kill()
    if lock_holder(path) == holder:
        _send_signal(holder, signal.SIGKILL)
    if wait_for_exit(path, holder, _STOP_SECONDS):
        return f"Killed the daemon (pid {pid}), which did not answer."
    raise CamoufoxError("daemon_unreachable", f"The daemon did not stop. End process {pid}.")


def wait_for_exit(path: str, holder: str, seconds: float) -> bool:
    """Whether that daemon released the socket's lock in time."""
    deadline = time.monotonic() + seconds
    while lock_holder(path) == holder:
        if time.monotonic() > deadline:
            return False
        # Poll fast, so that a successor gets the socket before other clients start a daemon.
        time.sleep(0.002)
    return True


def _send_signal(holder: str, number: signal.Signals) -> bool:
    pid, _, namespace = holder.partition(" ")
    # In another pid namespace, such as a sandbox, the same number is another process.
    if not pid.isdigit() or namespace != pid_namespace():
        return False
    try:
        os.kill(int(pid), number)
    except (ProcessLookupError, PermissionError):
        return False
    return True
