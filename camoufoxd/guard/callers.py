"""Who may use the guard's own port.

The port has no password, because Chromium cannot log in to a SOCKS5 proxy.
"""

import os
import socket
import struct
import sys

_NETLINK_SOCK_DIAG = 4
_SOCK_DIAG_BY_FAMILY = 20
_REQUEST = 1
_LOOPBACK = socket.inet_aton("127.0.0.1").ljust(16, b"\0")
# The offset of the owner's uid in the kernel's inet_diag_msg, after the netlink header.
_UID_AT = 16 + 64


def is_another_user(peer: tuple[str, int], own_port: int) -> bool:
    """Asks the kernel whose socket it is."""
    if sys.platform != "linux":
        return False
    ends = struct.pack("!HH", peer[1], own_port) + socket.inet_aton(peer[0]).ljust(16, b"\0")
    socket_id = (
        struct.pack("=BBxxI", socket.AF_INET, socket.IPPROTO_TCP, 0xFFFFFFFF) + ends + _LOOPBACK
    )
    request = socket_id + struct.pack("=Iq", 0, -1)
    header = struct.pack("=IHHII", 16 + len(request), _SOCK_DIAG_BY_FAMILY, _REQUEST, 0, 0)
    try:
        with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
            kernel.send(header + request)
            answer = kernel.recv(1024, socket.MSG_DONTWAIT)
    except OSError:
        answer = b""
    if answer[4:6] == struct.pack("=H", _SOCK_DIAG_BY_FAMILY):
        return bool(struct.unpack_from("=I", answer, _UID_AT)[0] != os.geteuid())
    return _is_another_user_in_proc(peer[1], own_port)


def _is_another_user_in_proc(port: int, own_port: int) -> bool:
    """The slower way, for a kernel without tcp_diag. A socket that has closed is refused."""
    with open("/proc/net/tcp") as table:
        rows = (line.split() for line in table)
        ends = (f":{port:04X}", f":{own_port:04X}")
        owners = {row[7] for row in rows if row[1].endswith(ends[0]) and row[2].endswith(ends[1])}
    return owners != {str(os.geteuid())}
