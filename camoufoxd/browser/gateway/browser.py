"""The gateway as a browser: which `userId` gets a new tab, and the closing of stray tabs."""

import hashlib
from typing import Any

import trio

from camoufox_client.control import USE_IMPORT
from camoufox_client.wire import BrowserStatus, CamoufoxError
from camoufoxd.browser.gateway.api import Api
from camoufoxd.browser.gateway.handle import TabHandle
from camoufoxd.browser.gateway.popups import Popups
from camoufoxd.browser.gateway.remote import RemoteTab
from camoufoxd.browser.gateway.spare_tabs import SpareTabs
from camoufoxd.browser.gateway.user import GatewayUser
from camoufoxd.browser.interface import SessionData, Tab, TabPurpose
from camoufoxd.call import Progress
from camoufoxd.config.schema import Config
from camoufoxd.guard.guard import Guard
from camoufoxd.web.addresses import is_this_machine
from camoufoxd.web.cookies import Cookie
from camoufoxd.web.urls import endpoint

# For each session: its main user, and three for overflow.
_MAX_USERS = 4
_SWEEP_SECONDS = 60
_STRAY_SECONDS = 2
_ROOM_SECONDS = 3
_CLOSE_SECONDS = 4


class GatewayBrowser:
    name = "gateway"
    # Set once `run` has started.
    nursery: trio.Nursery
    # With the plain spare tab, these make the ten that the gateway allows a session.
    max_reads = 4
    max_pages_per_session = 5
    max_loads_per_client = 3
    keeps_sessions = True

    def __init__(self, api: Api, guard: Guard, identity: str, abandoned: set[str]) -> None:
        self.api = api
        self.guard = guard
        # Whether a script can navigate a blank tab here; None until seen.
        self.scripts_can_navigate: bool | None = None
        self.popups = Popups()
        self._identity = identity
        # Sessions that the browser before this one closed. The close may have failed, or an open
        # may have landed after it.
        self._abandoned = abandoned
        self._users: dict[str, list[GatewayUser]] = {}
        self._was_used = False
        self._ended = trio.Event()

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        try:
            async with trio.open_nursery() as self.nursery:
                self._spares = SpareTabs(self.nursery, self.popups)
                task_status.started()
                await self._sweep_forever()
        finally:
            self._ended.set()

    async def prepare(self, progress: Progress) -> None:
        await self.api.require_alive()

    async def open(self, session: SessionData, purpose: TabPurpose, url: str = "") -> Tab:
        self._was_used = True
        self._main_user(session)
        handle = await self._blank_tab(session.name, url if purpose == "read" else "")
        tab = RemoteTab(self, session.name, handle, purpose)
        if purpose == "page":
            self.nursery.start_soon(tab.keep_alive)
        return tab

    def _main_user(self, session: SessionData) -> GatewayUser:
        user = self._users_of(session.name)[0]
        user.lock.keeps_cookies = session.is_kept or not session.name
        user.strict_sites |= session.signed_in
        return user

    async def save(self, session: SessionData, imported: list[Cookie]) -> None:
        await self.api.require_alive()
        try:
            await self._main_user(session).lock.put_cookies(imported)
        except CamoufoxError as error:
            if error.code != "gateway_unauthorized":
                raise
            raise CamoufoxError(
                error.code,
                "The gateway refused to take or save cookies. Start it with CAMOFOX_API_KEY, and "
                "set apiKey (CAMOUFOX_API_KEY) to the same key.",
            ) from None

    async def collect(self, session: SessionData) -> None:
        pass

    def require_window(self) -> None:
        raise CamoufoxError(
            "unsupported",
            "A gateway can show no window. Add --watch to sign in on the watch page. "
            f"Or: {USE_IMPORT}",
        )

    def how_to_confine(self, config: Config) -> str | None:
        port = config.network.guard_port
        place = endpoint(config.gateway_url or "")
        if port and place and is_this_machine(place[0]):
            return f"Start the gateway with PROXY_HOST=127.0.0.1 PROXY_PORT={port}."
        return None

    async def show(
        self,
        session: SessionData,
        url: str,
        display: dict[str, str],
        on_open: object,
        end: trio.Event,
    ) -> None:
        self.require_window()

    async def _blank_tab(self, session: str, url: str) -> TabHandle:
        for user in self._users_of(session):
            if user.is_crowded:
                self._spares.close_popups(user)
        first = self._users_of(session)[0]
        # Tabs that are just being closed will make room, and that beats doing without cookies.
        with trio.move_on_after(_ROOM_SECONDS):
            while not first.has_room and not self._spares.has_plain(first):
                await first.group_removed.park()
        if self.scripts_can_navigate is False:
            return self.new_handle(session)
        user = next((user for user in self._users_of(session) if not user.is_blocked), first)
        if spare := await self._spares.take(user, url):
            return spare
        handle = self.new_handle(session)
        try:
            await handle.create()
        except BaseException:
            handle.close()
            raise
        return handle

    def new_handle(self, session: str, *, risks_failing: bool = False) -> TabHandle:
        for user in self._users_of(session):
            is_safe = not risks_failing or user.can_risk_open(spares=self._spares.count(user))
            if user.has_room and is_safe and not user.is_blocked:
                return TabHandle(self.nursery, user)
        raise CamoufoxError("busy", "Pages that hang have filled the gateway. Try again in 30 s.")

    def _users_of(self, session: str) -> list[GatewayUser]:
        if session not in self._users:
            # The same after a restart, and different for each daemon that shares the gateway.
            digest = hashlib.sha256(f"{self._identity}\0{session}".encode()).hexdigest()[:16]
            self._users[session] = [
                GatewayUser(
                    self.nursery,
                    self.api,
                    f"camoufoxd-{digest}",
                    number,
                    keeps_cookies=not session,
                )
                for number in range(_MAX_USERS)
            ]
        return self._users[session]

    def release_tab(self, handle: TabHandle, read_url: str) -> None:
        """`read_url` is the address of the page that it shows, if that was read to its end."""
        # A crawl's tab outlives its call by a moment, so the daemon may have stopped meanwhile.
        if not self._ended.is_set():
            self._spares.keep_or_close(handle, read_url)
            self._spares.provide(handle.user)

    def _used_users(self) -> list[GatewayUser]:
        return [user for users in self._users.values() for user in users if user.lock.was_used]

    async def _sweep_forever(self) -> None:
        due = trio.current_time() + _SWEEP_SECONDS
        while True:
            await trio.sleep(_STRAY_SECONDS)
            self._spares.close_expired()
            now = trio.current_time()
            if self._was_used and now >= due:
                self._was_used = False
                due = now + _SWEEP_SECONDS
                for user in self._used_users():
                    user.sweep_at = now
            while self._abandoned:
                for user in self._users_of(self._abandoned.pop()):
                    user.sweep_at = now + _STRAY_SECONDS
            for session, users in list(self._users.items()):
                await self._sweep(session, users)

    async def _sweep(self, session: str, users: list[GatewayUser]) -> None:
        for user in users:
            if user.lock.may_leak and not user.groups:
                self.nursery.start_soon(user.lock.close_if_empty)
            elif user.lock.may_leak and len(user.groups) == self._spares.count(user):
                self._spares.close(user)
            if user.sweep_at <= trio.current_time():
                await user.sweep()
        if not any(user.is_needed for user in users):
            del self._users[session]

    async def forget(self, session: SessionData) -> bool:
        first, *others = self._users_of(session.name)
        users = [first, *(user for user in others if user.is_needed)]
        for user in users:
            self._spares.close(user)
            user.strict_sites.clear()
            user.sweep_at = trio.current_time() + _STRAY_SECONDS
        if session.is_kept:
            await users.pop(0).lock.close()
        drops = [user.lock.forget() for user in users]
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
        return self._spares.count()

    async def aclose(self) -> None:
        with trio.move_on_after(_CLOSE_SECONDS):
            async with trio.open_nursery() as closing:
                for users in self._users.values():
                    for user in users:
                        self._spares.close(user)
                        closing.start_soon(user.lock.close)
        self.nursery.cancel_scope.cancel()
        await self._ended.wait()
        self._abandoned.update(self._users)
        await self.api.aclose()
