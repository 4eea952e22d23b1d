"""Which Chromium to use: the first that starts, or else one that is downloaded."""

import logging
import re
import shlex
import subprocess
import sys
from collections.abc import Awaitable, Callable
from math import inf

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.chromium import executable, installer
from camoufoxd.browser.chromium.confinement import Unconfined
from camoufoxd.browser.chromium.process import MachineLacksSupport
from camoufoxd.browser.interface import NoBrowser
from camoufoxd.call import Progress

log = logging.getLogger(__name__)

_DOWNLOAD = (sys.executable, "-P", "-m", installer.__name__)
_DOWNLOAD_SECONDS = 900
_DOWNLOAD_RETRY_SECONDS = 3600
# A browser that failed is skipped for this many times as long as its failure took. So a repair is
# soon noticed, and a browser that hangs holds up few calls.
_BACKOFF_FACTOR = 20
# These come from how the machine is set up, so they are no reason to download another browser.
_SETUP_ERRORS = (MachineLacksSupport, Unconfined)


class Chooser:
    def __init__(self, nursery: trio.Nursery, start: Callable[[str], Awaitable[None]]) -> None:
        """`start` launches a program, and raises if that fails."""
        self._nursery = nursery
        self._start = start
        self._failures: dict[str, tuple[float, CamoufoxError]] = {}
        self._download_at = -inf
        self._download_failure = ""
        self._search: trio.Event | None = None
        self._progress = ""
        self._scope = trio.CancelScope()
        self.chosen: str | None = None

    async def choose(self, progress: Progress) -> str:
        if self.chosen is None and self._search is None:
            # In the daemon's nursery, so that the search goes on if this caller gives up.
            self._search = trio.Event()
            self._nursery.start_soon(self._run, self._search)
        search = self._search
        reported = ""
        while search is not None and not search.is_set():
            if self._progress not in ("", reported):
                progress(reported := self._progress)
            with trio.move_on_after(0.1):
                await search.wait()
        if self.chosen is None:
            raise NoBrowser("browser_unavailable", self._explain_failure())
        return self.chosen

    def stop(self) -> None:
        self._scope.cancel()

    async def _run(self, ended: trio.Event) -> None:
        try:
            with trio.CancelScope() as self._scope:
                self.chosen = await self._first_that_starts()
                if self.chosen is None and self._download_may_help():
                    await self._download()
                    self.chosen = await self._first_that_starts()
        except* OSError as errors:
            log.error("The search for a browser failed: %s", errors.exceptions[0])
        finally:
            self._search = None
            self._progress = ""
            ended.set()

    async def _first_that_starts(self) -> str | None:
        programs = executable.candidates()
        self._failures = {key: each for key, each in self._failures.items() if key in programs}
        for program in programs:
            began = trio.current_time()
            if program in self._failures and began < self._failures[program][0]:
                continue
            try:
                await self._start(program)
                return program
            except CamoufoxError as error:
                log.warning("%s", error.message)
                now = trio.current_time()
                self._failures[program] = now + (now - began) * _BACKOFF_FACTOR, error
        return None

    def _download_may_help(self) -> bool:
        is_setup = any(isinstance(error, _SETUP_ERRORS) for _, error in self._failures.values())
        is_due = trio.current_time() > self._download_at + _DOWNLOAD_RETRY_SECONDS
        return is_due and not is_setup and installer.is_needed()

    async def _download(self) -> None:
        self._progress = "Downloading Chromium, once"
        printed = b""
        with trio.move_on_after(_DOWNLOAD_SECONDS) as limit:
            async with trio.open_nursery() as nursery:
                async for output in (await nursery.start(_run_download)).stdout:
                    printed += output
                    if percentages := re.findall(rb"(\d+)%\n", output):
                        self._progress = f"Downloading Chromium: {int(percentages[-1])}%"
        reason = re.sub(r"\d+%\n", "", printed.decode(errors="replace")).strip().rpartition("\n")[2]
        self._download_failure = "it took too long" if limit.cancelled_caught else reason[:200]
        self._download_at = trio.current_time()

    def _explain_failure(self) -> str:
        errors = [error for _, error in self._failures.values()]
        # Report first a browser that needs only a change of set-up.
        errors.sort(key=lambda error: not isinstance(error, _SETUP_ERRORS))
        reason = errors[0].message if errors else "No browser is installed (a snap cannot be used)."
        if len(errors) > 1:
            reason += f" None of the {len(errors)} browsers here starts; the log has each reason."
        if self._download_failure and installer.is_needed():
            reason += (
                f" None could be downloaded: {self._download_failure}. Install Chrome or Chromium, "
                f"or try again with `{shlex.join(_DOWNLOAD)}`."
            )
        return reason


async def _run_download(task_status: trio.TaskStatus[trio.Process]) -> None:
    await trio.run_process(
        _DOWNLOAD,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
        task_status=task_status,
    )
