"""Tells one build from another by a digest of its files, since many builds share a version."""

import os
import zlib
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from camoufox_client.wire import VERSION

_PACKAGES = ("camoufox_client", "camoufoxctl", "camoufoxd")
# The folder that this code was installed in.
INSTALL = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))


class SourceFile(msgspec.Struct, frozen=True, order=True):
    name: str
    path: str
    size: int
    modified_ns: int


class Build(msgspec.Struct, frozen=True):
    """Other releases read this from `<socket>.build`, so a field is never changed or removed."""

    install: str = ""
    digest: str = ""
    written_at: int = 0
    # What the build's daemon wrote in the socket's lock file.
    holder: str = ""
    version: str = ""

    def is_newer_than(self, other: "Build") -> bool:
        """Never true both ways, so two installs cannot take turns at replacing each other."""
        return self.digest != other.digest and self.written_at > other.written_at


def source_files() -> list[SourceFile]:
    """This install's files as they are now. Listing them is cheaper than reading them."""
    from importlib.util import find_spec

    files: list[SourceFile] = []
    for spec in filter(None, map(find_spec, _PACKAGES)):
        for folder in spec.submodule_search_locations or ():
            files += _walk(spec.name, folder)
    return sorted(files)


def _walk(name: str, folder: str) -> Iterator[SourceFile]:
    # An upgrade may be removing the files just now.
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith((".py", ".js", ".json")):
                info = entry.stat()
                yield SourceFile(f"{name}/{entry.name}", entry.path, info.st_size, info.st_mtime_ns)
            elif entry.name != "__pycache__" and entry.is_dir():
                yield from _walk(f"{name}/{entry.name}", entry.path)


def build_of(files: list[SourceFile]) -> Build:
    digest = 0
    for file in files:
        with suppress(OSError), open(file.path, "rb") as opened:
            digest = zlib.crc32(file.name.encode() + opened.read(), digest)
    return Build(
        install=INSTALL,
        digest=f"{digest:08x}",
        written_at=max((file.modified_ns for file in files), default=0),
        version=VERSION,
    )


def build_path(socket_file: str) -> str:
    return f"{socket_file}.build"


def running_build(socket_file: str, holder: str) -> Build | None:
    """The build of the daemon that holds the lock, once it has recorded that."""
    with suppress(OSError, msgspec.DecodeError), open(build_path(socket_file), "rb") as file:
        build = msgspec.json.decode(file.read(), type=Build)
        if build.holder == holder:
            return build
    return None


def restarts_path(socket_file: str) -> str:
    """Lists the restarts that were left to systemd, which may start the same build again."""
    return f"{socket_file}.restarts"


def restart_record(socket_file: str, build: Build) -> str:
    return f"{INSTALL!a} {build.digest} {os.stat(socket_file).st_ctime_ns}\n"


def should_replace(socket_file: str, holder: str) -> bool:
    running = running_build(socket_file, holder)
    if running is None:
        return False
    # A daemon watches its own install, which spares the usual call a look at every file.
    if running.install == INSTALL and running.version == VERSION:
        return False
    if not build_of(source_files()).is_newer_than(running):
        return False
    with suppress(OSError), open(restarts_path(socket_file)) as restarts:
        return restart_record(socket_file, running) not in restarts
    return True
