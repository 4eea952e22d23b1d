"""One Chromium process: its start, its supervision and its tabs."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from math import inf
from pathlib import Path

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
from camoufoxd.browser.chromium.tabs.pool import TabPool
from camoufoxd.browser.chromium.tabs.remote import RemoteTab
from camoufoxd.browser.chromium.tabs.target import DevToolsTarget
from camoufoxd.browser.chromium.trackers.blocklist import Blocklist
from camoufoxd.browser.interface import SessionData, TabPurpose
from camoufoxd.guard.guard import Guard

log = logging.getLogger(__name__)

_START_SECONDS = 20
_FROZEN_SECONDS = 5
_NEW_TAB_SECONDS = 5
# Listing the renderers costs far more than checking their size.
_MEMORY_SECONDS = 0.2
_MEMORY_CHECKS_PER_LISTING = 5
# After so long with nothing to do, one spare tab is enough.
_SURPLUS_SECONDS = 20
# The browser grows with use.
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
        self.tabs = TabPool(self._targets, self._new_target, self._start)
        self._uses = 0
        self._failures = 0
        self._is_retired = False
        # While an older instance lives on for its open pages, use alone does not retire this one.
        self.has_older_instance: Callable[[], bool] = lambda: False
        self.pid: int | None = None
        self.version: str | None = None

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
            while not self.tabs.in_use:
                await self.tabs.changed.park()
            await trio.sleep(_MEMORY_SECONDS)
            renderers = await trio.to_thread.run_sync(memory.renderers_of, pid)
            for _ in range(_MEMORY_CHECKS_PER_LISTING):
                largest = memory.kill_oversized(renderers)
                if largest > memory.MAX_SPARE_BYTES and not self.tabs.in_use:
                    self.tabs.close_spares(keep=0)
                await trio.sleep(_MEMORY_SECONDS)

    async def _is_needed(self) -> bool:
        with trio.move_on_after(self._options.idle_seconds or inf):
            while not self.tabs.in_use and not self._is_retired:
                has_surplus = len(self.tabs.spares) > 1
                with trio.move_on_after(_SURPLUS_SECONDS if has_surplus else inf) as quiet_period:
                    await self.tabs.changed.park()
                if quiet_period.cancelled_caught:
                    self.tabs.close_spares(keep=1)
        return self.tabs.in_use > 0

    async def started(self) -> None:
        await self._ready.wait()
        if self.version is None:
            raise self._failure or CamoufoxError(
                "browser_unavailable", "Chromium did not start. Run `camoufoxctl doctor`."
            )

    async def open(self, session: SessionData, purpose: TabPurpose) -> RemoteTab:
        target = await self.tabs.take(session, self.started)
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
        self._start(partial(self._contexts.save_cookies, session))
        target.traffic.admission.close()
        got_no_response = target.traffic.status is None and not target.traffic.error
        self._failures = self._failures + 1 if got_no_response and not clean else 0
        # Its open pages stay with it until they close.
        is_used_up = self._uses >= _MAX_BROWSER_USES and not self.has_older_instance()
        if is_used_up or self._failures >= _MAX_FAILURES_IN_A_ROW:
            self._is_retired = True
        self.tabs.give_back(session, target, is_clean=clean, keeps_spares=self.is_usable)

    def _start(self, task: Callable[[], Awaitable[None]]) -> None:
        if not self._scope.cancel_called:
            self._nursery.start_soon(task)

    def _on_event(self, _: str, name: str, params: Params) -> None:
        if name.startswith("Browser.download"):
            self._downloads.on_event(name, params, self._targets.values(), self._contexts.ids)
        elif name == "Security.certificateError":
            certificates.answer_error(self._devtools, self._guard, self._options.sites, params)
        elif name == "Fetch.requestPaused":
            tab = self._targets.get(params["frameId"])
            self._start(partial(self._contexts.judge_request, tab.traffic if tab else None, params))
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
