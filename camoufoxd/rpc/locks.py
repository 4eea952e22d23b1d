"""The file locks that keep a socket, and a state folder, to one daemon.

The kernel drops a lock however its process dies, so none is ever stale.
"""

import fcntl
import os
import time
from contextlib import suppress
from pathlib import Path

from camoufox_client.connecting import read_lock
from camoufox_client.paths import state_lock_path


class AlreadyRunning(Exception):
    """Another daemon holds the lock."""


def take_lock(file: str) -> int:
    """Returns the descriptor that holds the lock."""
    lock = os.open(file, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    try:
        for _ in range(200):
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return lock
            # A client that checks for a daemon holds the lock too, but shared and briefly.
            if read_lock(file)[1]:
                break
            time.sleep(0.005)
        raise AlreadyRunning
    except BaseException:
        os.close(lock)
        raise


def write_lock(lock: int, text: str) -> None:
    # Truncating last keeps the file's disk block, so this works on a full disk too.
    os.ftruncate(lock, os.pwrite(lock, os.fsencode(text), 0))


class StateLock:
    """Two daemons on one state folder would overwrite each other's sessions."""

    def __init__(self, folder: Path, socket_path: str) -> None:
        self._folder = folder
        self._file = state_lock_path(str(folder))
        self._socket_path = socket_path
        self._lock: int | None = None
        self._is_written = False

    def acquire(self) -> None:
        """Raises `AlreadyRunning`. Call it now and then, since the folder may be deleted."""
        if self._lock is not None and not self._locks_the_file(self._lock):
            os.close(self._lock)
            self._lock = None
        # On a read-only or full disk the daemon still serves, and tries again at the next call.
        with suppress(OSError):
            if self._lock is None:
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._lock = take_lock(self._file)
                self._is_written = False
            if not self._is_written:
                write_lock(self._lock, self._socket_path)
                self._is_written = True

    def owner(self) -> str:
        """The socket of the daemon that holds the lock, or held it last."""
        return read_lock(self._file)[0]

    def _locks_the_file(self, lock: int) -> bool:
        try:
            return os.path.samestat(os.fstat(lock), os.stat(self._file))
        except OSError:
            return False
