"""The daemon's listening socket, with the locks that make it the only daemon there."""

import os
import socket
import stat
from contextlib import suppress

import msgspec

from camoufox_client.builds import Build, build_path
from camoufox_client.paths import (
    MAX_SOCKET_PATH_BYTES,
    default_socket_path,
    lock_path,
    log_path,
    pid_namespace,
    write_atomically,
)
from camoufoxd.rpc import systemd
from camoufoxd.rpc.locks import AlreadyRunning, StateLock, take_lock, write_lock
from camoufoxd.rpc.takeover import evict
from camoufoxd.state.folders import folders_of

# Passes the descriptors of the socket and its lock to the next build, so it never changes.
_HANDOVER = "CAMOUFOXD_HANDOVER"


class Listener:
    """Raises `AlreadyRunning`, or an `OSError` that says what to do."""

    def __init__(self, path: str, build: Build) -> None:
        inherited = systemd.inherited_socket()
        self.path: str = inherited.getsockname() if inherited else path
        self.is_from_systemd = inherited is not None
        self._build = build
        if len(os.fsencode(self.path)) > MAX_SOCKET_PATH_BYTES:
            raise OSError(
                f"{path} is too long for a socket. Set CAMOUFOXD_SOCKET to a shorter path"
            )
        # The state folder comes first: clients take a locked socket to mean that its daemon serves.
        self.folders = folders_of(self.path)
        self.state_lock = StateLock(self.folders.state, self.path)
        self._lock_state_folder()
        if handed := os.environ.pop(_HANDOVER, None):
            descriptor, self._lock = map(int, handed.split())
            inherited = socket.socket(fileno=descriptor)
        else:
            if not self.is_from_systemd:
                _make_private_directory(path)
            self._lock = take_lock(lock_path(self.path))
        self.record_process()
        self.socket = inherited or _bind(path)
        self.socket.setblocking(False)
        self._set_inheritable(False)
        self._inode = os.stat(self.path).st_ino

    def _lock_state_folder(self) -> None:
        try:
            self.state_lock.acquire()
        except AlreadyRunning:
            if not self.is_from_systemd:
                raise
            # The service has callers waiting, and replaces a daemon that a cron job has started.
            evict(self.state_lock.owner())
            self.state_lock.acquire()

    def record_process(self) -> None:
        """Tells clients which process and which build serve the socket."""
        holder = f"{os.getpid()} {pid_namespace()}"
        build = msgspec.structs.replace(self._build, holder=holder)
        # The lock first: until then it names the last daemon, and we would be taken for that one.
        write_lock(self._lock, holder)
        write_atomically(build_path(self.path), msgspec.json.encode(build))

    def hand_over(self) -> dict[str, str]:
        """The variables that give the next build this socket, with the callers queued on it."""
        self._set_inheritable(True)
        return {_HANDOVER: f"{self.socket.fileno()} {self._lock}", "CAMOUFOXD_SOCKET": self.path}

    def _set_inheritable(self, is_inheritable: bool) -> None:
        for descriptor in (self.socket.fileno(), self._lock):
            os.set_inheritable(descriptor, is_inheritable)

    def has_socket_file(self) -> bool:
        try:
            return os.stat(self.path).st_ino == self._inode
        except OSError:
            return False

    def stop_listening(self) -> None:
        # systemd's socket stays, and holds the calls that come during a restart.
        if not self.is_from_systemd and self.has_socket_file():
            os.unlink(self.path)
        self.socket.close()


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
        # Change the mode only of a directory that nothing else uses.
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
            # systemd may listen there for a service that it has not started yet.
            if probe.connect_ex(path) == 0:
                raise AlreadyRunning
        os.unlink(path)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(path)
    os.chmod(path, 0o600)
    listener.listen(socket.SOMAXCONN)
    return listener
