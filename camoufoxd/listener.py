"""Claiming the socket: a private directory, one daemon's lock, then the socket itself."""

import fcntl
import os
import socket
import stat
import time
from contextlib import suppress

from camoufox_client.paths import (
    MAX_SOCKET_PATH_BYTES,
    default_socket_path,
    lock_path,
    log_path,
    pid_namespace,
)
from camoufoxd import systemd


class AlreadyRunning(Exception):
    pass


class Claim:
    """Raises `AlreadyRunning`, or `OSError` with what to do."""

    def __init__(self, path: str) -> None:
        inherited = systemd.inherited_socket()
        self.path: str = inherited.getsockname() if inherited else path
        self._is_ours = inherited is None
        if len(os.fsencode(self.path)) > MAX_SOCKET_PATH_BYTES:
            raise OSError(
                f"{path} is too long for a socket. Set CAMOUFOXD_SOCKET to a shorter path"
            )
        if self._is_ours:
            _make_private_directory(path)
        # The kernel drops the lock however the daemon dies, so it is never stale.
        self._lock = os.open(lock_path(self.path), os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
        _take_lock(self._lock)
        self.sign()
        self.socket = inherited or _bind(path)
        self.socket.setblocking(False)
        self._inode = os.stat(self.path).st_ino

    def sign(self) -> None:
        os.ftruncate(self._lock, 0)
        os.pwrite(self._lock, f"{os.getpid()} {pid_namespace()}".encode(), 0)

    def is_intact(self) -> bool:
        try:
            return os.stat(self.path).st_ino == self._inode
        except OSError:
            return False

    def stop_listening(self) -> None:
        # systemd's socket stays, and holds the calls that come during a restart.
        if self._is_ours and self.is_intact():
            os.unlink(self.path)
        self.socket.close()


def _take_lock(lock: int) -> None:
    for _ in range(200):
        with suppress(BlockingIOError):
            return fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # A client that asks whether a daemon runs holds the lock too, shared and for a moment.
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            break
        fcntl.flock(lock, fcntl.LOCK_UN)
        time.sleep(0.005)
    raise AlreadyRunning


def _make_private_directory(path: str) -> None:
    folder = os.path.dirname(path)
    previous = os.umask(0o077)
    try:
        os.makedirs(folder, exist_ok=True)
    finally:
        os.umask(previous)
    info = os.stat(folder)
    if info.st_uid != os.geteuid() or os.lstat(folder).st_uid not in (0, os.geteuid()):
        raise OSError(f"{folder} belongs to another user. Set CAMOUFOXD_SOCKET to a path of yours")
    if stat.S_IMODE(info.st_mode) & 0o077:
        ours = (path, log_path(path))
        others = [n for n in os.listdir(folder) if not os.path.join(folder, n).startswith(ours)]
        # A directory that has other uses is not ours to close.
        if path != default_socket_path() and (others or info.st_mode & stat.S_ISVTX):
            raise OSError(
                f"{folder} is open to other users. Run `chmod 700` on it, or set CAMOUFOXD_SOCKET "
                "to a path in a new directory"
            )
        os.chmod(folder, 0o700)


def _bind(path: str) -> socket.socket:
    with suppress(FileNotFoundError):
        if not stat.S_ISSOCK(os.lstat(path).st_mode):
            raise OSError(f"{path} is not a socket. Remove it, or set CAMOUFOXD_SOCKET")
        with socket.socket(socket.AF_UNIX) as probe:
            # Such as systemd, on behalf of a service that it has yet to start.
            if probe.connect_ex(path) == 0:
                raise AlreadyRunning
        os.unlink(path)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(path)
    os.chmod(path, 0o600)
    listener.listen(socket.SOMAXCONN)
    return listener
