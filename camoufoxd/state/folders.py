"""Where a daemon keeps the files that outlive it."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from camoufox_client import paths


class Folders(NamedTuple):
    # Sessions and secrets, which cannot be fetched again.
    state: Path
    # The page store, which can.
    cache: Path


def folders_of(socket_path: str) -> Folders:
    """A daemon on a socket other than the default shares nothing with the default daemon."""
    subfolder = ""
    if not paths.is_default_socket(socket_path):
        digest = hashlib.sha256(os.fsencode(os.path.realpath(socket_path))).hexdigest()
        subfolder = f"socket-{digest[:16]}"
    return Folders(Path(paths.state_dir(), subfolder), Path(paths.cache_dir(), subfolder))


def gateway_identity(folders: Folders, socket_path: str) -> str:
    """The name under which a gateway keeps this state folder's sign-ins.

    It is the socket path of the folder's first daemon. A later daemon may listen elsewhere, and
    must still find the same sign-ins.
    """
    file = folders.state / "gateway-identity"
    with suppress(OSError, ValueError):
        if not file.exists():
            paths.write_atomically(file, socket_path)
        return file.read_text("utf-8") or socket_path
    return socket_path
