"""The two protocols that systemd speaks to a service: socket passing and notification."""

import os
import re
import socket
from contextlib import suppress

_FIRST_DESCRIPTOR = 3
_STATUS_SECONDS = 5


def inherited_socket() -> socket.socket | None:
    count = os.environ.pop("LISTEN_FDS", "0")
    pid = os.environ.pop("LISTEN_PID", "")
    if count == "0" or pid != str(os.getpid()):
        return None
    inherited = socket.socket(fileno=_FIRST_DESCRIPTOR)
    inherited.set_inheritable(False)
    return inherited


def notify(state: str) -> bool:
    """False if the daemon does not run under systemd."""
    address = os.environ.get("NOTIFY_SOCKET")
    if address:
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
            sender.setblocking(False)
            sender.sendto(os.fsencode(state), re.sub("^@", "\0", address))
    return bool(address)


def watchdog_interval() -> float:
    """A third of the watchdog's timeout, and often enough to keep the status line fresh."""
    timeout = int(os.environ.get("WATCHDOG_USEC") or 0) / 1e6
    return min(_STATUS_SECONDS, timeout / 3 or _STATUS_SECONDS)


def stderr_is_the_journal() -> bool:
    # The variable alone may be inherited from a terminal that is itself a service.
    with suppress(OSError):
        info = os.fstat(2)
        return os.environ.get("JOURNAL_STREAM") == f"{info.st_dev}:{info.st_ino}"
    return False
