"""Notices that the daemon's own files were replaced, and starts the new build."""

import os
import sys
import time
from typing import NoReturn

from camoufox_client import builds

# How often the files are listed at most. A listing costs as much as a cached read.
CHECK_SECONDS = 0.25
# How long an upgrade waits for calls in flight: the default `timeoutMs`. Callers are queued
# meanwhile, and they give up after a minute of silence.
DRAIN_SECONDS = 30
# An installer is taken to have finished once no file has changed for this long.
_QUIET_SECONDS = 0.5


class Install:
    """The files that this daemon was started from."""

    def __init__(self) -> None:
        self._files = builds.source_files()
        self.build = builds.build_of(self._files)
        self._checked_at = time.monotonic()
        self._has_changed = False

    def has_changed(self, max_age: float = CHECK_SECONDS) -> bool:
        if not self._has_changed and time.monotonic() - self._checked_at >= max_age:
            files = builds.source_files()
            if files != self._files:
                self._has_changed = builds.build_of(files).digest != self.build.digest
            self._files = files
            self._checked_at = time.monotonic()
        return self._has_changed


def exec_new_build(variables: dict[str, str]) -> NoReturn:
    """Turns this process into the installed build, with the same arguments and environment."""
    while True:
        files = builds.source_files()
        time.sleep(_QUIET_SECONDS)
        if files == builds.source_files():
            break
    flags = [flag for flag in sys.argv[1:] if flag != "--replace"]
    command = [sys.executable, "-P", "-m", "camoufoxd", *flags]
    os.execve(sys.executable, command, os.environ | variables)
