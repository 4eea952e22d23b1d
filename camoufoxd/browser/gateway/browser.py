"""The gateway as a browser: which lane gets a tab, and the sweeping of strays."""

import hashlib
from typing import Any

import trio

from camoufox_client.wire import BrowserStatus, CamoufoxError
from camoufoxd.browser.gateway.acting import ActingTab
from camoufoxd.browser.gateway.api import Api
from camoufoxd.browser.gateway.handle import Handle
from camoufoxd.browser.gateway.lane import Lane
from camoufoxd.browser.gateway.spares import Spares
from camoufoxd.browser.interface import Profile, Purpose, Tab
from camoufoxd.call import Progress
from camoufoxd.guard.guard import Guard
from camoufoxd.web.cookies import Cookie

_MAX_LANES = 4
_SWEEP_SECONDS = 60
_STRAY_SECONDS = 2
_ROOM_SECONDS = 3
_CLOSE_SECONDS = 4


class GatewayBrowser:
    name = "gateway"
    # Set once `run` has started.
    nursery: trio.Nursery
    # With the spare tab, these make the ten that the gateway allows a session.
    max_reads = 4
    max_pages_per_session = 5

    def __init__(self, api: Api, guard: Guard, identity: str, abandoned: set[str]) -> None:
        self.api, self.guard = api, guard
        self.tabs_move: bool | None = None
        self._identity = identity
        # Sessions that the browser before this one closed. The close may have failed, or an open
        # may have landed after it.
        self._abandoned = abandoned
        self._lanes: dict[str, list[Lane]] = {}
        self._was_used = False
        self._ended = trio.Event()

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        try:
            async with trio.open_nursery() as self.nursery:
                self._spares = Spares(self.nursery)
                task_status.started()
                await self._sweep_forever()
        finally:
            self._ended.set()

    async def prepare(self, progress: Progress) -> None:
        await self.api.require_alive()

    async def open(self, session: Profile, purpose: Purpose) -> Tab:
        self._was_used = True
        self._own_lane(session)
        tab = ActingTab(self, session.name, await self._blank_tab(session.name), purpose)
        if purpose == "page":
            self.nursery.start_soon(tab.keep_alive)
        return tab

    def _own_lane(self, session: Profile) -> Lane:
        lane = self._lanes_of(session.name)[0]
        lane.gate.keeps_cookies = session.is_kept or not session.name
        lane.strict_sites |= session.signed_in
        return lane

    async def save(self, session: Profile, imported: list[Cookie]) -> None:
        await self.api.require_alive()
        try:
            await self._own_lane(session).gate.put_cookies(imported)
        except CamoufoxError as error:
            if error.code != "gateway_unauthorized":
                raise
            raise CamoufoxError(
                error.code,
                "The gateway refused to take or save cookies. Start it with CAMOFOX_API_KEY, and "
                "set apiKey (CAMOUFOX_API_KEY) to the same key.",
            ) from None

    async def show(
        self, session: Profile, url: str, display: dict[str, str], on_open: object, end: trio.Event
    ) -> None:
        raise CamoufoxError("unsupported", "A gateway can show no window.")

    async def _blank_tab(self, session: str) -> Handle:
        first = self._lanes_of(session)[0]
        # Tabs that are just being closed will make room, and that beats doing without cookies.
        with trio.move_on_after(_ROOM_SECONDS):
            while not first.has_room and first not in self._spares:
                await first.vacancy.park()
        if self.tabs_move is False:
            return self.new_handle(session)
        lane = next((lane for lane in self._lanes_of(session) if not lane.is_jammed), first)
        if spare := await self._spares.take(lane):
            return spare
        handle = self.new_handle(session)
        try:
            await handle.create()
        except BaseException:
            handle.close()
            raise
        return handle

    def new_handle(self, session: str, *, risks_failing: bool = False) -> Handle:
        for lane in self._lanes_of(session):
            is_safe = not risks_failing or lane.can_risk_open(spares=lane in self._spares)
            if lane.has_room and is_safe and not lane.is_jammed:
                return Handle(self.nursery, lane)
        raise CamoufoxError("busy", "Pages that hang have filled the gateway. Try again in 30 s.")

    def _lanes_of(self, session: str) -> list[Lane]:
        if session not in self._lanes:
            # The same after a restart, and different for each daemon that shares the gateway.
            digest = hashlib.sha256(f"{self._identity}\0{session}".encode()).hexdigest()[:16]
            self._lanes[session] = [
                Lane(
                    self.nursery,
                    self.api,
                    f"camoufoxd-{digest}",
                    number,
                    keeps_cookies=not session,
                )
                for number in range(_MAX_LANES)
            ]
        return self._lanes[session]

    def take_back(self, handle: Handle) -> None:
        handle.close()
        self._spares.provide(handle.lane)

    def _used_lanes(self) -> list[Lane]:
        return [lane for lanes in self._lanes.values() for lane in lanes if lane.gate.was_used]

    async def _sweep_forever(self) -> None:
        due = trio.current_time() + _SWEEP_SECONDS
        while True:
            await trio.sleep(_STRAY_SECONDS)
            self._spares.close_spent()
            now = trio.current_time()
            if self._was_used and now >= due:
                self._was_used, due = False, now + _SWEEP_SECONDS
                for lane in self._used_lanes():
                    lane.sweep_at = now
            while self._abandoned:
                for lane in self._lanes_of(self._abandoned.pop()):
                    lane.sweep_at = now + _STRAY_SECONDS
            for session, lanes in list(self._lanes.items()):
                await self._sweep(session, lanes)

    async def _sweep(self, session: str, lanes: list[Lane]) -> None:
        for lane in lanes:
            if lane.gate.may_leak and not lane.groups:
                self.nursery.start_soon(lane.gate.close_if_empty)
            elif lane.gate.may_leak and len(lane.groups) == 1:
                self._spares.close(lane)
            if lane.sweep_at <= trio.current_time():
                await lane.sweep()
        if not any(lane.is_needed for lane in lanes):
            del self._lanes[session]

    async def forget(self, session: Profile) -> bool:
        first, *others = self._lanes_of(session.name)
        lanes = [first, *(lane for lane in others if lane.is_needed)]
        for lane in lanes:
            self._spares.close(lane)
            lane.strict_sites.clear()
            lane.sweep_at = trio.current_time() + _STRAY_SECONDS
        if session.is_kept:
            await lanes.pop(0).gate.close()
        drops = [lane.gate.forget() for lane in lanes]
        return all([await drop.result() for drop in drops])

    async def diagnose(self) -> tuple[str, dict[str, Any] | None] | None:
        health = await self.api.health()
        return health and (f"Gateway health: {health[0]}.", health[1])

    async def status(self) -> BrowserStatus:
        health = await self.api.health()
        line, fields = health or ("unknown", None)
        version = await self.api.version() if fields else None
        return BrowserStatus(self.name, line, self.api.address, version)

    def spare_tabs(self) -> int:
        return len(self._spares)

    async def aclose(self) -> None:
        with trio.move_on_after(_CLOSE_SECONDS):
            async with trio.open_nursery() as closing:
                for lanes in self._lanes.values():
                    for lane in lanes:
                        self._spares.close(lane)
                        closing.start_soon(lane.gate.close)
        self.nursery.cancel_scope.cancel()
        await self._ended.wait()
        self._abandoned.update(self._lanes)
        await self.api.aclose()
