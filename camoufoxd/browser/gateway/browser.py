"""The gateway as a browser: its sessions, a blank tab kept ready, and the sweeping of strays."""

import hashlib
from contextlib import suppress
from math import inf
from typing import Any

import trio

from camoufox_client.wire import BrowserStatus, CamoufoxError
from camoufoxd.browser.gateway.api import Api
from camoufoxd.browser.gateway.handle import Handle
from camoufoxd.browser.gateway.lane import Lane
from camoufoxd.browser.gateway.tab import GatewayTab
from camoufoxd.browser.interface import Progress, Purpose, Tab
from camoufoxd.guard.guard import Guard

_MAX_LANES = 4
_SWEEP_SECONDS = 60
_STRAY_SECONDS = 2
_ROOM_SECONDS = 3
_CLOSE_SECONDS = 4


class GatewayBrowser:
    name = "gateway"
    # With the spare tab, these make the ten that the gateway allows a session.
    max_reads = 4
    max_pages_per_session = 5

    def __init__(self, api: Api, guard: Guard, identity: str, abandoned: set[str]) -> None:
        self.api, self.guard = api, guard
        self.tabs_move: bool | None = None
        self._identity = identity
        # Sessions that were closed, also by the browser before this one. The close may have
        # failed, or an open may have landed after it.
        self._abandoned = abandoned
        self._lanes: dict[str, list[Lane]] = {}
        self._spare: tuple[Handle, trio.Event] | None = None
        self._was_used = False
        self._ended = trio.Event()

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        try:
            async with trio.open_nursery() as self._nursery:
                task_status.started()
                await self._sweep_forever()
        finally:
            self._ended.set()

    async def prepare(self, progress: Progress) -> None:
        await self.api.require_alive()

    async def open(self, session: str, purpose: Purpose) -> Tab:
        self._was_used = True
        tab = GatewayTab(self, session, await self._blank_tab(session))
        if purpose == "page":
            self._nursery.start_soon(tab.keep_alive)
        return tab

    async def _blank_tab(self, session: str) -> Handle:
        if not session and (spare := await self._take_spare()):
            return spare
        lane = self._lanes_of(session)[0]
        # Tabs that are just being closed will make room, and that beats doing without cookies.
        with trio.move_on_after(_ROOM_SECONDS):
            while not lane.has_room:
                await trio.sleep(0.05)
        handle = self.new_handle(session)
        if self.tabs_move is not False:
            try:
                await handle.to_its_end(handle.create)
            except BaseException:
                handle.close()
                raise
        return handle

    async def _take_spare(self) -> Handle | None:
        if self._spare is None:
            return None
        (handle, opened), self._spare = self._spare, None
        try:
            await opened.wait()
            # The gateway may have closed it as idle, or lost it with its browser.
            with suppress(CamoufoxError):
                if handle.tab_id and not handle.lane.is_jammed:
                    await handle.call("GET", "stats")
                    return handle
        except BaseException:
            handle.close()
            raise
        handle.close()
        return None

    def new_handle(self, session: str, *, risks_failing: bool = False) -> Handle:
        for lane in self._lanes_of(session):
            if lane.has_room and not lane.is_jammed and (lane.can_risk_open or not risks_failing):
                return Handle(self._nursery, lane)
        raise CamoufoxError("busy", "Pages that hang have filled the gateway. Try again in 30 s.")

    def _lanes_of(self, session: str) -> list[Lane]:
        if session not in self._lanes:
            # The same after a restart, and different for each daemon that shares the gateway.
            digest = hashlib.sha256(f"{self._identity}\0{session}".encode()).hexdigest()[:16]
            self._lanes[session] = [
                Lane(self.api, f"camoufoxd-{digest}", number, keeps_cookies=not session)
                for number in range(_MAX_LANES)
            ]
        return self._lanes[session]

    def take_back(self, handle: Handle) -> None:
        handle.close()
        lane = self._lanes_of("")[0]
        if self._spare is None and self.tabs_move and handle.lane is lane and lane.has_room:
            self._spare = Handle(self._nursery, lane), trio.Event()
            self._nursery.start_soon(_open_spare, *self._spare)

    def _used_lanes(self) -> list[Lane]:
        return [lane for lanes in self._lanes.values() for lane in lanes if lane.was_used]

    async def _sweep_forever(self) -> None:
        due = trio.current_time() + _SWEEP_SECONDS
        while True:
            await trio.sleep(_STRAY_SECONDS)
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
            # A session that was forgotten meanwhile may have new lanes, with tabs of their own.
            if self._lanes.get(session) is lanes and lane.sweep_at <= trio.current_time():
                await lane.sweep()
        is_needed = any(lane.was_used or lane.groups or lane.sweep_at < inf for lane in lanes)
        if not is_needed and self._lanes.get(session) is lanes:
            del self._lanes[session]

    async def forget(self, session: str) -> bool:
        first, *others = self._lanes_of(session)
        if not session:
            self._spare = None
        del self._lanes[session]
        self._abandoned.add(session)
        dropped = True
        for lane in [first, *(lane for lane in others if lane.was_used)]:
            dropped &= await lane.drop_cookies()
        return dropped

    async def diagnose(self) -> tuple[str, dict[str, Any] | None] | None:
        health = await self.api.health()
        return health and (f"Gateway health: {health[0]}.", health[1])

    async def status(self) -> BrowserStatus:
        health = await self.api.health()
        return BrowserStatus(self.name, health[0] if health else "unknown", self.api.address)

    def spare_tabs(self) -> int:
        return int(self._spare is not None)

    async def aclose(self) -> None:
        with trio.move_on_after(_CLOSE_SECONDS):
            if self._spare:
                # An open in flight would bring the session back.
                await self._spare[1].wait()
            for lane in self._used_lanes():
                with suppress(CamoufoxError):
                    await lane.close()
        self._nursery.cancel_scope.cancel()
        await self._ended.wait()
        self._abandoned.update(self._lanes)
        await self.api.aclose()


async def _open_spare(handle: Handle, opened: trio.Event) -> None:
    with suppress(CamoufoxError):
        await handle.to_its_end(handle.create)
    opened.set()
