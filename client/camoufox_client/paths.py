"""Where the socket and our files are, and who is at the socket's other end."""

import os
import socket
import sys
import warnings
from functools import lru_cache

import platformdirs

MAX_SOCKET_PATH_BYTES = 103 if sys.platform == "darwin" else 107
# These move our folders. An empty or relative value counts as unset.
XDG_HOMES = ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME")


def socket_path() -> str:
    named = os.environ.get("CAMOUFOXD_SOCKET")
    return absolute(named) if named else default_socket_path()


def default_socket_path() -> str:
    return os.path.join(runtime_dir(), "camoufoxd", "daemon.sock")


def is_default_socket(path: str) -> bool:
    return os.path.realpath(path) == os.path.realpath(default_socket_path())


def runtime_dir() -> str:
    with warnings.catch_warnings():
        # Agents often start their tools without XDG_RUNTIME_DIR.
        warnings.simplefilter("ignore")
        runtime = platformdirs.user_runtime_dir()
    fallback = f"runtime-{os.geteuid()}"
    # Not under TMPDIR, which differs from one agent to the next.
    return f"/tmp/{fallback}" if os.path.basename(runtime) == fallback else runtime


def config_dir() -> str:
    return platformdirs.user_config_dir("camoufoxd")


def state_dir() -> str:
    return platformdirs.user_state_dir("camoufoxd")


def cache_dir() -> str:
    return platformdirs.user_cache_dir("camoufoxd")


def downloads_dir() -> str:
    return os.path.join(cache_dir(), "downloads")


def default_config_path() -> str:
    return _config_path(os.environ.get("HOME"), os.environ.get("XDG_CONFIG_HOME"))


@lru_cache(maxsize=1)
def _config_path(*depends_on: str | None) -> str:
    """Every call names it, and platformdirs would take a tenth of a cached read."""
    return os.path.join(config_dir(), "config.json")


def units_dir() -> str:
    return os.path.join(platformdirs.user_config_dir("systemd"), "user")


def service_socket_path() -> str | None:
    """Where the installed socket unit listens, if there is one."""
    try:
        with open(os.path.join(units_dir(), "camoufoxd.socket"), "rb") as unit:
            lines = os.fsdecode(unit.read()).split("\n")
    except OSError:
        return None
    for line in lines:
        key, _, value = line.partition("=")
        if key.strip() == "ListenStream":
            parts = value.strip().split("%%")
            return "%".join(part.replace("%t", runtime_dir()) for part in parts)
    return None


def log_path(socket_file: str) -> str:
    return f"{socket_file.removesuffix('.sock')}.log"


def lock_path(socket_file: str) -> str:
    """The running daemon keeps this file locked, with its pid and pid namespace in it."""
    return f"{socket_file}.lock"


def state_lock_path(state_folder: str) -> str:
    """The daemon that uses the folder keeps this file locked, with its socket's path in it."""
    return os.path.join(state_folder, "daemon.lock")


def pid_namespace() -> str:
    return os.readlink("/proc/self/ns/pid") if os.path.exists("/proc/self/ns/pid") else ""


def absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def write_atomically(path: str | os.PathLike[str], content: str | bytes, mode: int = 0o600) -> None:
    import tempfile  # Too slow to import for a read.

    # Write to a symlink's target, so that a link into a dotfiles repository stays a link.
    folder, name = os.path.split(os.path.realpath(path))
    os.makedirs(folder, exist_ok=True)
    # The temporary file has mode 0600, and is renamed only once it is complete.
    handle, temporary = tempfile.mkstemp(dir=folder, prefix=f".{name}.")
    try:
        with open(handle, "wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fchmod(handle, mode)
            os.fsync(handle)
        os.replace(temporary, os.path.join(folder, name))
    except BaseException:
        os.unlink(temporary)
        raise


def peer_uid(sock: socket.socket) -> int:
    if sys.platform == "darwin":
        sol_local, local_peercred = 0, 1
        credentials = sock.getsockopt(sol_local, local_peercred, 76)
    else:
        credentials = sock.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    # The uid is the second 32-bit field of both struct ucred and struct xucred.
    return int.from_bytes(credentials[4:8], sys.byteorder)
