"""The local browser: found or downloaded, started on need, and replaced when it ends."""

import os
from collections.abc import Callable

import trio
from msgspec.structs import replace

from camoufox_client.wire import BrowserStatus, CamoufoxError
from camoufoxd.browser.chromium import executable
from camoufoxd.browser.chromium.choosing import Chooser
from camoufoxd.browser.chromium.instance import Chromium
from camoufoxd.browser.chromium.memory import most_reading_tabs
from camoufoxd.browser.chromium.process import Options
from camoufoxd.browser.chromium.trackers.blocklist import Blocklist
from camoufoxd.browser.chromium.window import Window
from camoufoxd.browser.interface import NoBrowser, SessionData, Tab, TabPurpose
from camoufoxd.call import Progress
from camoufoxd.config.schema import Config
from camoufoxd.guard.guard import Guard
from camoufoxd.web.cookies import Cookie

# How many retired browser processes may live on for the sake of their open pages.
_MAX_RETIRED = 2


class LocalBrowser:
    name = "chromium"
    max_reads = most_reading_tabs()
    max_pages_per_session = 16
    max_loads_per_client = 10
    keeps_sessions = False

    def __init__(
        self, nursery: trio.Nursery, options: Options, guard: Guard, blocklist: Blocklist | None
    ) -> None:
        self._nursery = nursery
        self._options = options
        self._guard = guard
        self._blocklist = blocklist
        self._executable: str | None = None
        self._chooser = Chooser(nursery, self._try_to_start)
        self._runs: list[Chromium] = []

    @property
    def _current(self) -> Chromium | None:
        return self._runs[-1] if self._runs and self._runs[-1].is_usable else None

    async def prepare(self, progress: Progress) -> None:
        if self._options.executable is None:
            if not self._current and not os.path.exists(self._chooser.chosen or ""):
                self._chooser.chosen = None
            self._executable = await self._chooser.choose(progress)
        elif not self._current:
            self._executable = executable.find(self._options.executable)

    async def open(self, session: SessionData, purpose: TabPurpose, url: str = "") -> Tab:
        assert self._executable, "prepare() comes first"
        instance = self._current or self._start(self._executable)
        try:
            return await instance.open(session, purpose)
        except CamoufoxError as error:
            if instance.version is None and self._options.executable is None:
                # This program started before and now does not, so the next call chooses anew.
                self._chooser.chosen = None
                raise NoBrowser(error.code, error.message) from None
            raise

    def _start(self, program: str) -> Chromium:
        instance = Chromium(self._options, self._guard, self._blocklist)
        older = [old for old in self._runs if not old.ended.is_set()]
        instance.has_older_instance = lambda: not all(old.ended.is_set() for old in older)
        for old in older[:-_MAX_RETIRED]:
            old.stop()
        self._runs = [*older, instance]
        self._nursery.start_soon(instance.run, program)
        return instance

    async def _try_to_start(self, program: str) -> None:
        await self._start(program).started()

    async def forget(self, session: SessionData) -> bool:
        if session.is_kept:
            await self.save(session, [])
        for instance in self._runs:
            instance.forget(session)
        return True

    async def save(self, session: SessionData, imported: list[Cookie]) -> None:
        for instance in self._runs:
            await instance.save(session, with_databases=True)

    async def collect(self, session: SessionData) -> None:
        for instance in self._runs:
            await instance.save(session, with_databases=session.is_kept)

    def require_window(self) -> None:
        pass

    def how_to_confine(self, config: Config) -> str:
        return "Remove any proxy setting from the browser's policies or launch script."

    async def show(
        self,
        session: SessionData,
        url: str,
        display: dict[str, str],
        on_open: Callable[[], None],
        end: trio.Event,
    ) -> None:
        assert self._executable, "prepare() comes first"
        options = replace(self._options, headless=False, display=display)
        await Window(session, url, on_open).show(self._executable, options, self._guard, end)

    async def diagnose(self) -> None:
        return None

    async def status(self) -> BrowserStatus:
        if instance := self._current:
            health = "running" if instance.version else "starting"
            return BrowserStatus(
                self.name, health, self._executable, instance.version, instance.pid
            )
        return BrowserStatus(self.name, "not running; starts when needed", self._executable)

    def spare_tabs(self) -> int:
        return len(self._current.tabs.spares) if self._current else 0

    async def aclose(self) -> None:
        self._chooser.stop()
        for instance in self._runs:
            instance.stop()
        for instance in self._runs:
            await instance.ended.wait()
