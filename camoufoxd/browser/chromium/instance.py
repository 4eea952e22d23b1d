"""One Chromium process: its sessions, and its tabs, in use or parked (kept blank for reuse)."""

import logging
import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from math import inf
from pathlib import Path
from typing import TypeVar

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.chromium import certificates, memory
from camoufoxd.browser.chromium.confinement import Unconfined, require_confined
from camoufoxd.browser.chromium.contexts import Contexts
from camoufoxd.browser.chromium.devtools import BROWSER, DevToolsError, Params, browser_lost
from camoufoxd.browser.chromium.process import Options, Process, launched
from camoufoxd.browser.chromium.tabs.blocking import Blocking
from camoufoxd.browser.chromium.tabs.credentials import Credentials
from camoufoxd.browser.chromium.tabs.downloads import BrowserDownloads
from camoufoxd.browser.chromium.tabs.remote import RemoteTab
from camoufoxd.browser.chromium.tabs.target import DevToolsTarget
from camoufoxd.browser.chromium.trackers.blocklist import Blocklist
from camoufoxd.browser.interface import NavigatedAway, SessionData, TabPurpose
from camoufoxd.guard.guard import Guard

log = logging.getLogger(__name__)

T = TypeVar("T")

_START_SECONDS = 20
_FROZEN_SECONDS = 5
_PARK_SECONDS = 2
_NEW_TAB_SECONDS = 5
# Listing the renderers costs far more than checking their size.
_MEMORY_SECONDS = 0.2
_MEMORY_CHECKS_PER_LISTING = 5
_MAX_PARKED = 6
# Reads in a row take turns on this many tabs, so that none waits for a wipe or a new tab.
_TABS_IN_TURN = 2
_CORES = os.cpu_count() or 1
_MAX_BUSY_TABS = max(_CORES, 6)
# How long a read waits for a tab to be parked: since the last sign of one, and in all.
_WAIT_SECONDS = 0.7
_LONGEST_WAIT_SECONDS = 2
# After so long with nothing to do, one parked tab is enough.
_SURPLUS_SECONDS = 20
# Renderers and the browser grow with use, so both are replaced in time.
_MAX_TAB_USES = 30
_MAX_BROWSER_USES = 500
# So many loads in a row with no answer at all may mean that a helper process is stuck.
_MAX_FAILURES_IN_A_ROW = 8


class Chromium:
    def __init__(self, options: Options, guard: Guard, blocklist: Blocklist | None) -> None:
        self._options = options
        self._guard = guard
        self._blocklist = blocklist
        self._scope = trio.CancelScope()
        self._ready = trio.Event()
        self.ended = trio.Event()
        self._failure: CamoufoxError | None = None
        self._targets: dict[str, DevToolsTarget] = {}
        self._worker_sites: set[object] = set()
        self._parked: list[DevToolsTarget] = []
        # Counts of tabs, by what is happening to them.
        self._in_use = self._parking = self._creating = 0
        # Calls that wait for a tab.
        self._waiting = 0
        self._uses = 0
        self._failures = 0
        self._changed = trio.lowlevel.ParkingLot()
        self._is_retired = False
        # While an older instance lives on for its open pages, use alone does not retire this one.
        self.has_older_instance: Callable[[], bool] = lambda: False
        self.pid: int | None = None
        self.version: str | None = None

    @property
    def spare_tabs(self) -> int:
        return len(self._parked)

    @property
    def is_usable(self) -> bool:
        return not self._scope.cancel_called and not self._is_retired

    def stop(self) -> None:
        self._scope.cancel()

    async def run(self, executable: str) -> None:
        try:
            with self._scope:
                self._scope.relative_deadline = _START_SECONDS
                async with launched(executable, self._options, self._guard.port) as process:
                    await self._serve(process)
        except* CamoufoxError as errors:
            assert isinstance(errors.exceptions[0], CamoufoxError)
            self._failure = errors.exceptions[0]
        except* Exception:
            log.exception("Chromium failed")
        finally:
            self.stop()
            self._ready.set()
            self.ended.set()

    async def _serve(self, process: Process) -> None:
        self._devtools = process.devtools
        self.pid = process.pid
        self._downloads = BrowserDownloads(process.devtools, Path(process.folder, "downloads"))
        try:
            async with trio.open_nursery() as self._nursery:
                self._contexts = Contexts(
                    process.devtools, self._nursery, self._downloads.allow, self._guard
                )
                self._nursery.start_soon(process.listen_to_stderr)
                self._nursery.start_soon(self._supervise, process.executable)
                self._nursery.start_soon(self._watch_memory, process.pid)
                await self._devtools.run()
                if not self._ready.is_set():
                    await trio.sleep(0.2)  # Lets its error output arrive.
                    raise process.why_it_failed()
                log.warning("Chromium (pid %d) ended unexpectedly", process.pid)
                self.stop()
        finally:
            for target in self._targets.values():
                target.died()

    async def _supervise(self, executable: str) -> None:
        """Ends a browser that is frozen, or that nobody has needed for long."""
        call = partial(self._devtools.call, BROWSER)
        with suppress(CamoufoxError):
            product = (await call("Browser.getVersion"))["product"]
            try:
                await require_confined(self._devtools, self._guard, executable)
            except Unconfined as error:
                self._failure = error
                self.stop()
                return
            self._devtools.listeners[BROWSER] = self._on_event
            await call(
                "Target.setAutoAttach",
                autoAttach=True,
                waitForDebuggerOnStart=True,
                flatten=True,
                filter=[{"type": "page"}],
            )
            await certificates.intercept_errors(self._devtools, self._options.sites)
            self.version = product.rpartition("/")[2]
            self._scope.deadline = inf
            self._ready.set()
            log.info("Started Chromium %s (pid %d)", self.version, self.pid)
            while await self._is_needed():
                with trio.move_on_after(_FROZEN_SECONDS) as probe:
                    await call("Browser.getVersion")
                if probe.cancelled_caught:
                    log.warning("Chromium (pid %d) does not answer; ending it", self.pid)
                    break
                self._nursery.start_soon(self._contexts.save_kept)
                await trio.sleep(1)
            self.stop()

    async def _watch_memory(self, pid: int) -> None:
        while True:
            while not self._in_use:
                await self._changed.park()
            await trio.sleep(_MEMORY_SECONDS)
            renderers = await trio.to_thread.run_sync(memory.renderers_of, pid)
            for _ in range(_MEMORY_CHECKS_PER_LISTING):
                largest = memory.kill_oversized(renderers)
                while largest > memory.MAX_PARKED_BYTES and not self._in_use and self._parked:
                    self._parked.pop().close()
                await trio.sleep(_MEMORY_SECONDS)

    async def _is_needed(self) -> bool:
        with trio.move_on_after(self._options.idle_seconds or inf):
            while not self._in_use and not self._is_retired:
                with trio.move_on_after(
                    _SURPLUS_SECONDS if self._parked[1:] else inf
                ) as quiet_period:
                    await self._changed.park()
                while quiet_period.cancelled_caught and self._parked[1:]:
                    self._parked.pop(0).close()
        return self._in_use > 0

    async def started(self) -> None:
        await self._ready.wait()
        if self.version is None:
            raise self._failure or CamoufoxError(
                "browser_unavailable", "Chromium did not start. Run `camoufoxctl doctor`."
            )

    async def open(self, session: SessionData, purpose: TabPurpose) -> RemoteTab:
        self._in_use += 1
        self._changed.unpark_all()
        try:
            await self.started()
            target = await self._wait_for_tab(may_reuse=not session.name)
            # Shielded, or a cancelled call would leave a tab that nobody knows of. The
            # supervisor bounds the wait.
            self._creating += 1
            try:
                with trio.CancelScope(shield=True):
                    target = target or await self._new_target(session)
            finally:
                self._creating -= 1
        except BaseException:
            self._in_use -= 1
            raise
        assert target
        self._contexts.catch_up(session)
        target.begin(purpose)
        target.traffic.credentials = Credentials(self._options.sites, lambda: target.url)
        if purpose == "read":
            target.traffic.blocking = Blocking(
                block_media=self._options.block_media, blocklist=self._blocklist
            )
        self._uses += 1
        return RemoteTab(
            target, self._guard, self._contexts, session, partial(self._release, session)
        )

    async def _wait_for_tab(self, *, may_reuse: bool) -> DevToolsTarget | None:
        """Gives a parked tab, or None when a new one should be opened.

        It waits while a parked tab is likely to come sooner than a new one, and while too many tabs
        use the processor. Tabs that wait on the network do not count.
        """
        self._waiting += 1
        now = trio.current_time
        wait_until = now() + _WAIT_SECONDS
        latest = now() + _LONGEST_WAIT_SECONDS
        try:
            while True:
                # In place, since `_park` may be about to append to this list.
                self._parked[:] = [target for target in self._parked if target.closed_with is None]
                if may_reuse and self._parked:
                    return self._parked.pop()
                busy = self._creating + sum(map(_is_busy, self._targets.values()))
                # With a busy tab on every core, another only slows them all.
                is_tab_coming = self._parking >= self._waiting or busy + self._parking >= _CORES
                is_tab_coming &= len(self._targets) >= _TABS_IN_TURN
                should_wait = may_reuse and is_tab_coming and now() < min(wait_until, latest)
                if busy < _MAX_BUSY_TABS and not should_wait:
                    return None
                with trio.move_on_after(0.05):
                    await self._changed.park()
                if self._parking:
                    wait_until = now() + _WAIT_SECONDS
        finally:
            self._waiting -= 1

    async def _new_target(self, session: SessionData) -> DevToolsTarget:
        # In a window of its own, since tabs behind another get no animation frames.
        try:
            made = await self._devtools.call(
                BROWSER,
                "Target.createTarget",
                url="about:blank",
                newWindow=True,
                browserContextId=await self._contexts.get(session),
            )
            target = self._targets[made["targetId"]]
            if self._options.headless:
                await target.find_window()
            return target
        except (DevToolsError, KeyError):
            raise browser_lost() from None

    async def save(self, session: SessionData, *, with_databases: bool) -> None:
        if self.version:
            await (self._contexts.save if with_databases else self._contexts.save_cookies)(session)

    def forget(self, session: SessionData) -> None:
        if self.version:
            self._contexts.dispose(session)

    def _release(self, session: SessionData, target: DevToolsTarget, clean: bool) -> None:
        self._start(self._contexts.save_cookies, session)
        target.traffic.admission.close()
        self._in_use -= 1
        got_no_response = target.traffic.status is None and not target.traffic.error
        self._failures = self._failures + 1 if got_no_response and not clean else 0
        # Its open pages stay with it until they close.
        is_used_up = self._uses >= _MAX_BROWSER_USES and not self.has_older_instance()
        if is_used_up or self._failures >= _MAX_FAILURES_IN_A_ROW:
            self._is_retired = True
        is_pooled = (
            self.is_usable and not session.name and len(self._parked) + self._parking < _MAX_PARKED
        )
        is_reusable = clean and target.purpose == "read" and target.can_be_wiped
        reused = target if is_pooled and is_reusable and target.uses < _MAX_TAB_USES else None
        if reused:
            self._parking += 1
            self._start(partial(self._park, session), reused)
        else:
            target.close()
            while is_pooled and len(self._parked) + self._parking < _TABS_IN_TURN:
                self._parking += 1
                self._start(partial(self._park, session), None)
        self._changed.unpark_all()

    async def _park(self, session: SessionData, target: DevToolsTarget | None) -> None:
        """Makes a tab ready for the next read: this one wiped, or a new one."""
        try:
            with suppress(NavigatedAway, CamoufoxError):
                if target is None:
                    self._parked.append(await self._new_target(session))
                    return
                with trio.move_on_after(_PARK_SECONDS):
                    await target.wipe()
                    self._parked.append(target)
                    return
            if target:
                target.close()
        finally:
            self._parking -= 1
            self._changed.unpark_all()

    def _start(self, task: Callable[[T], Awaitable[None]], argument: T) -> None:
        if not self._scope.cancel_called:
            self._nursery.start_soon(task, argument)

    def _on_event(self, _: str, name: str, params: Params) -> None:
        if name.startswith("Browser.download"):
            self._downloads.on_event(name, params, self._targets.values(), self._contexts.ids)
        elif name == "Security.certificateError":
            certificates.answer_error(self._devtools, self._guard, self._options.sites, params)
        elif name == "Fetch.requestPaused":
            tab = self._targets.get(params["frameId"])
            self._start(partial(self._contexts.judge_request, tab.traffic if tab else None), params)
        elif name == "Target.detachedFromTarget":
            if gone := self._targets.pop(params["targetId"], None):
                gone.died()
        elif name == "Target.attachedToTarget":
            info = params["targetInfo"]
            session = params["sessionId"]
            target = DevToolsTarget(
                self._devtools,
                self._nursery,
                self._guard,
                info,
                session,
                self._worker_sites,
                self._contexts.access_of(info),
            )
            self._targets[target.id] = target
            self._contexts.watch(info, session)
            opener = self._opener_of(info)
            is_wanted = opener is not None and opener.purpose == "page" and len(opener.popups) < 5
            if opener and is_wanted:
                target.begin("page")
                target.traffic.admission.is_inside = opener.traffic.admission.is_inside
                target.traffic.credentials = opener.traffic.credentials.for_popup(
                    lambda: target.url
                )
                opener.popups.append(target)
            self._devtools.post(session, "Runtime.runIfWaitingForDebugger")
            if (opener or "openerId" in info) and not is_wanted:
                target.close()

    def _opener_of(self, info: Params) -> DevToolsTarget | None:
        if "openerId" in info or info["url"]:
            return self._targets.get(info.get("openerId", ""))
        # A tab that Ctrl-click or Shift-click opens names no opener, and has no address yet.
        since = trio.current_time() - _NEW_TAB_SECONDS
        possible = [
            each
            for each in self._targets.values()
            if each.context == info["browserContextId"] and each.modified_input_at > since
        ]
        return max(possible, key=lambda each: each.modified_input_at, default=None)


def _is_busy(target: DevToolsTarget) -> bool:
    return target.purpose == "read" and not target.traffic.admission.awaits_network
