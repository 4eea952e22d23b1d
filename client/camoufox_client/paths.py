"""Where the socket is, and who is at its other end."""

import os
import socket
import sys
import warnings

import platformdirs


def socket_path() -> str:
    named = os.environ.get("CAMOUFOXD_SOCKET")
    return absolute(named) if named else default_socket_path()


def default_socket_path() -> str:
    with warnings.catch_warnings():
        # Agents often start their tools without XDG_RUNTIME_DIR.
        warnings.simplefilter("ignore")
        runtime = platformdirs.user_runtime_dir()
    fallback = f"runtime-{os.geteuid()}"
    if os.path.basename(runtime) == fallback:
        # Not under TMPDIR, which differs from one agent to the next.
        runtime = f"/tmp/{fallback}"
    return os.path.join(runtime, "camoufoxd", "daemon.sock")


def log_path(socket_file: str) -> str:
    return f"{socket_file.removesuffix('.sock')}.log"


def lock_path(socket_file: str) -> str:
    """The running daemon keeps this file locked, with its pid and pid namespace in it."""
    return f"{socket_file}.lock"


def pid_namespace() -> str:
    return os.readlink("/proc/self/ns/pid") if os.path.exists("/proc/self/ns/pid") else ""


def absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def peer_uid(sock: socket.socket) -> int:
    if sys.platform == "darwin":
        sol_local, local_peercred = 0, 1
        credentials = sock.getsockopt(sol_local, local_peercred, 76)
    else:
        credentials = sock.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    # The uid is the second 32-bit field of both struct ucred and struct xucred.
    return int.from_bytes(credentials[4:8], sys.byteorder)
