"""Finds the user's daemon and connects to it. Starts one if none runs, or an outdated one does."""

import os
import socket
import sys
import time

from camoufox_client import builds, paths
from camoufox_client.framing import SILENCE_SECONDS, camoufox_variables
from camoufox_client.paths import service_socket_path
from camoufox_client.wire import CamoufoxError

# The daemon's exit status when another daemon holds its socket or its state folder.
ALREADY_RUNNING = 3
_START_SECONDS = 30
# Long enough for `service install` to pass the socket from a daemon to systemd.
_HANDOVER_SECONDS = 3
# The creation time of each socket whose daemon's build has been checked, to check it only once.
_checked_sockets: dict[str, int | None] = {}


def connect(path: str, *, start: bool) -> socket.socket:
    """`path` is the socket that the caller's environment names; see `find_socket`."""
    if start and _was_checked(path) and (sock := try_connect(path)):
        return sock
    found = find_socket(path)
    if not start:
        return _connect_if_running(found)
    if is_outdated(found):
        _start_daemon(path, "--replace")
        found = find_socket(path)
        _checked_sockets[found] = _created_at(found)
    began = time.monotonic()
    while (sock := try_connect(found)) is None:
        waited = time.monotonic() - began
        if found == service_socket_path():
            if waited > (_HANDOVER_SECONDS if lock_holder(found) is None else _START_SECONDS):
                raise _socket_unit_is_down(found)
            time.sleep(0.05)
        elif not _may_start():
            raise _unreachable(
                f"No daemon is running on {found}, and CAMOUFOXD_NO_AUTOSTART is set. "
                "Run `camoufoxd`, or unset the variable."
            )
        elif waited > _START_SECONDS:
            raise _does_not_listen(path, found)
        elif not _start_daemon(path):
            time.sleep(0.1)
        found = find_socket(path)
    return sock


def find_socket(path: str) -> str:
    """The socket on which a client of `path` reaches its daemon.

    The default socket depends on XDG_RUNTIME_DIR, which differs under cron or sudo, while the
    state folder does not. A state folder has one daemon, which names its socket in a file there.
    """
    if lock_holder(path) is not None or not paths.is_default_socket(path):
        return path
    service = service_socket_path()
    if service and not os.path.exists(service):
        service = None
    if path == service:
        return path
    try:
        recorded, is_locked = read_lock(paths.state_lock_path(paths.state_dir()))
    except OSError:
        return path
    # systemd starts the service again for whoever connects.
    return recorded if recorded and (is_locked or recorded == service) else path


def is_outdated(path: str) -> bool:
    """Whether a daemon runs on `path` that this install should replace, and may."""
    created = _created_at(path)
    if created is None or _was_checked(path):
        return False
    holder = lock_holder(path)
    if holder is None:
        return False
    # From a container or a sandbox, the host's daemon would be replaced by one inside it.
    may_replace = (_is_local(holder) and _may_start()) or path == service_socket_path()
    if may_replace and builds.should_replace(path, holder):
        return True
    _checked_sockets[path] = created
    return False


def require_restartable(path: str) -> None:
    """A container that shares the host's daemon could stop it, but not start it again."""
    holder = lock_holder(path)
    if holder and not _is_local(holder) and not _may_start():
        raise CamoufoxError(
            "unsupported", "The daemon runs outside this container. Restart it on its host."
        )


def _is_local(holder: str) -> bool:
    return holder.partition(" ")[2] == paths.pid_namespace()


def try_connect(path: str) -> socket.socket | None:
    """A connection, or None if nothing listens."""
    sock = None
    try:
        _require_own(path, os.stat(path).st_uid)
        sock = socket.socket(socket.AF_UNIX)
        sock.settimeout(SILENCE_SECONDS)
        sock.connect(path)
        _require_own(path, paths.peer_uid(sock))
    except BaseException as error:
        if sock:
            sock.close()
        if isinstance(error, FileNotFoundError | ConnectionRefusedError):
            return None
        if isinstance(error, OSError):
            raise _unusable(path, error) from None
        raise
    return sock


def lock_holder(path: str) -> str | None:
    """The pid and pid namespace of the daemon on a socket, or None if none runs."""
    try:
        _require_own(path, os.stat(paths.lock_path(path)).st_uid)
        holder, is_locked = read_lock(paths.lock_path(path))
    except FileNotFoundError:
        return None
    except OSError as error:
        raise _unusable(path, error) from None
    return holder if is_locked else None


def read_lock(file: str) -> tuple[str, bool]:
    """The text of a lock file, and whether a daemon holds it."""
    import fcntl

    with open(file, "rb") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return os.fsdecode(lock.read()), True
        return os.fsdecode(lock.read()), False


def _was_checked(path: str) -> bool:
    checked = _checked_sockets.get(path)
    return checked is not None and checked == _created_at(path)


def _created_at(path: str) -> int | None:
    try:
        return os.stat(path).st_ctime_ns
    except OSError:
        return None


def _may_start() -> bool:
    return os.environ.get("CAMOUFOXD_NO_AUTOSTART", "").lower() in ("", "0", "false", "no")


def _connect_if_running(path: str) -> socket.socket:
    # Connecting to a socket that systemd holds would start the daemon, so check the lock first.
    if lock_holder(path) is not None and (sock := try_connect(path)):
        return sock
    try:
        _require_own(path, os.stat(path).st_uid)
    except FileNotFoundError:
        if path == service_socket_path():
            raise _socket_unit_is_down(path) from None
    except OSError as error:
        raise _unusable(path, error) from None
    raise _unreachable(f"No daemon is running on {path}. A read or search starts one.")


def _start_daemon(path: str, *flags: str) -> bool:
    """False if another daemon is in the way, which may be just starting or stopping."""
    import subprocess  # Too slow to import for the calls that find a daemon.

    launcher = subprocess.run(
        [sys.executable, "-P", "-m", "camoufoxd", "--detach", *flags],
        env=os.environ | camoufox_variables() | {"CAMOUFOXD_SOCKET": path},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
        text=True,
    )
    if launcher.returncode not in (0, ALREADY_RUNNING):
        raise _unreachable(f"The daemon could not start. {launcher.stderr.strip()}")
    return launcher.returncode == 0


def _require_own(path: str, uid: int) -> None:
    if uid != os.geteuid():
        raise _unreachable(
            f"{path} belongs to another user (uid {uid}), so nothing was sent to it. "
            "Set CAMOUFOXD_SOCKET to a path in a directory of your own, or run a container as "
            "that user."
        )


def _does_not_listen(path: str, found: str) -> CamoufoxError:
    if lock_holder(found) is not None:
        return _unreachable(f"A daemon holds {found} but does not listen. Run `camoufoxctl stop`.")
    return _unreachable(
        f"The state folder for {path} is in use by a daemon that cannot be reached from here, "
        "such as one in a container or on another machine with the same home. Stop that daemon, "
        "or set XDG_STATE_HOME to another folder here."
    )


def _socket_unit_is_down(path: str) -> CamoufoxError:
    return _unreachable(
        f"systemd should serve {path}, but camoufoxd.socket is not listening. Run "
        "`camoufoxctl restart`, or `camoufoxctl service uninstall` to do without systemd."
    )


def _unusable(path: str, error: OSError) -> CamoufoxError:
    if isinstance(error, PermissionError):
        return _unreachable(
            f"This process is not permitted to use {path}, most likely by a sandbox. "
            "Allow that Unix socket in the sandbox, or run the command outside it. "
            "A container must run as the daemon's user."
        )
    return _unreachable(f"Cannot use {path}: {error}. Check CAMOUFOXD_SOCKET.")


def _unreachable(message: str) -> CamoufoxError:
    return CamoufoxError("daemon_unreachable", message)
