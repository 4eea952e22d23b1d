"""Makes another daemon leave, after giving its calls in flight some time to end."""

import fcntl
import time
from contextlib import suppress

from camoufox_client import builds
from camoufox_client.connecting import lock_holder, try_connect
from camoufox_client.stopping import stop_daemon, wait_for_exit
from camoufoxd.rpc.upgrade import DRAIN_SECONDS

_STATUS = b'{"jsonrpc":"2.0","id":1,"method":"status"}\n'
_RETIRE = b'{"jsonrpc":"2.0","method":"retire"}\n'


def replace_outdated(path: str) -> bool:
    """Ends the daemon on `path` if it is an older build. True if its place is now free."""
    with open(builds.restarts_path(path), "a") as restarts:
        # One process at a time, so that the later ones find the new daemon.
        fcntl.flock(restarts, fcntl.LOCK_EX)
        holder = lock_holder(path)
        if holder is None or not builds.should_replace(path, holder):
            return False
        build = builds.running_build(path, holder)
        record = builds.restart_record(path, build) if build else ""
        # The same holder: a successor may have taken the lock since it was judged.
        if not evict(path, holder):
            return False
        if (link := try_connect(path)) is None:
            return True
        # systemd holds the socket, and starts whichever build its unit names.
        link.close()
        restarts.write(record)
    return False


def evict(path: str, holder: str | None = None) -> bool:
    """Ends the daemon on `path`. False if there is none, or another has taken its place."""
    deadline = time.monotonic() + DRAIN_SECONDS
    holder = holder or lock_holder(path)
    if holder is None:
        return False
    build = builds.running_build(path, holder)

    def is_same_daemon() -> bool:
        return lock_holder(path) == holder and builds.running_build(path, holder) == build

    if link := try_connect(path):
        with link, suppress(OSError):
            # A daemon whose own files have changed leaves this connection to its successor,
            # which must not be told to retire. So wait to see who answers.
            link.settimeout(DRAIN_SECONDS)
            link.sendall(_STATUS)
            link.recv(1 << 16)
            if not is_same_daemon():
                return False
            link.sendall(_RETIRE)
            wait_for_exit(path, holder, deadline - time.monotonic())
    if is_same_daemon():
        stop_daemon(path)
    return True
