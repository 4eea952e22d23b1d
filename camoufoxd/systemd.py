"""The two protocols that systemd speaks to a service: socket passing and notification."""

import os
import socket
from contextlib import suppress

_FIRST_DESCRIPTOR = 3


def inherited_socket() -> socket.socket | None:
    count, pid = os.environ.pop("LISTEN_FDS", "0"), os.environ.pop("LISTEN_PID", "")
    if count == "0" or pid != str(os.getpid()):
        return None
    inherited = socket.socket(fileno=_FIRST_DESCRIPTOR)
    inherited.set_inheritable(False)
    return inherited


def notify(state: str) -> bool:
    """False where nobody is listening."""
    address = os.environ.get("NOTIFY_SOCKET")
    if address:
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
            sender.setblocking(False)
            sender.sendto(state.encode(), "\0" + address[1:] if address[0] == "@" else address)
    return bool(address)


def feeding_interval() -> float:
    return min(10, int(os.environ.get("WATCHDOG_USEC", 30_000_000)) / 3_000_000)
