"""One `userId` on the gateway, and the limits that all its tabs share.

One of our sessions normally uses one `userId`. While pages that hang are blocking that one, new
tabs go to an overflow user, which has limits of its own but none of the session's cookies.
"""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from math import inf
from typing import TypeVar
from urllib.parse import quote

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.gateway.api import Api, Json, SessionLost
from camoufoxd.browser.gateway.session_lock import SessionLock
from camoufoxd.browser.interface import TabLost

T = TypeVar("T")

# The gateway closes somebody's tab to make room for an eleventh.
_MAX_TABS = 10
# Beyond this many, none is spent on making reads quicker.
_CROWDED_TABS = 7
# The gateway runs this many calls at once, and one on a page that hangs lasts 30 s.
_SLOTS = 3
_STUCK_SECONDS = 3
# The gateway destroys the session at the third failed open in a row.
_SAFE_FAILURES = 2
_SWEEP_AGAIN_SECONDS = 10
# After this long the gateway stops trying to close a page, and answers as if it had.
_CLOSE_TIMEOUT_SECONDS = 5


class GatewayUser:
    def __init__(
        self, nursery: trio.Nursery, api: Api, name: str, number: int, *, keeps_cookies: bool
    ) -> None:
        self._api = api
        self.id = f"{name}-{number}"
        self.is_overflow = number > 0
        self.is_shared = keeps_cookies and not self.is_overflow
        self.lock = SessionLock(nursery, api, self.id, keeps_cookies=keeps_cookies)
        self._slots = trio.Semaphore(_SLOTS)
        self._slot_times: list[float] = []
        # A group for each of our tabs, from before it is opened until after it is closed.
        self.groups: set[str] = set()
        self.group_removed = trio.lowlevel.ParkingLot()
        self.failed_opens = 0
        # The sites for which this user may hold SameSite=Strict cookies.
        self.strict_sites: set[str] = set()
        # When to look for stray tabs next.
        self.sweep_at = inf

    @property
    def is_needed(self) -> bool:
        return self.lock.was_used or self.lock.is_busy or bool(self.groups) or self.sweep_at < inf

    @property
    def has_room(self) -> bool:
        return len(self.groups) < _MAX_TABS

    @property
    def is_crowded(self) -> bool:
        return len(self.groups) > _CROWDED_TABS

    @property
    def has_failed_too_often(self) -> bool:
        return self.failed_opens > _SAFE_FAILURES

    def can_risk_open(self, *, spares: int) -> bool:
        return self.failed_opens < _SAFE_FAILURES or len(self.groups) <= spares

    @property
    def is_blocked(self) -> bool:
        now = trio.current_time()
        stuck = sum(now - began > _STUCK_SECONDS for began in self._slot_times)
        return stuck >= _SLOTS or self.lock.is_stuck

    async def call(self, method: str, path: str, **fields: object) -> Json:
        try:
            return await self._api.call(method, path, userId=self.id, **fields)
        except SessionLost:
            self.lock.mark_lost()
            raise

    @contextmanager
    def closing_a_page(self) -> Iterator[None]:
        """Notes a close that the gateway gave up on, as when it comes during a navigation."""
        began = trio.current_time()
        try:
            yield
        finally:
            self.lock.may_leak |= trio.current_time() - began >= _CLOSE_TIMEOUT_SECONDS

    async def close_tab(self, tab_id: str) -> None:
        with self.closing_a_page():
            await self.call("DELETE", f"/tabs/{quote(tab_id, safe='')}")

    async def wait_for_slot(self) -> None:
        """Queues here, where a wait can be given up, and not in the gateway."""
        while not self.is_blocked:
            with trio.move_on_after(0.5):
                return await self._slots.acquire()
        raise TabLost("busy", "Pages that hang are holding up the gateway. Try again in 30 s.")

    async def use_slot(self, work: Callable[[], Awaitable[T]]) -> T:
        began = trio.current_time()
        self._slot_times.append(began)
        try:
            return await work()
        finally:
            self._slot_times.remove(began)
            self._slots.release()

    async def tabs(self) -> list[Json]:
        """Hangs while any page of the user does, so callers bound the wait."""
        listed = (await self.call("GET", "/tabs")).get("tabs")
        return [tab for tab in listed if isinstance(tab, dict)] if isinstance(listed, list) else []

    async def close_group(self, group: str) -> None:
        try:
            with self.closing_a_page():
                await self.call("DELETE", f"/tabs/group/{quote(group, safe='')}")
        except CamoufoxError:
            self.sweep_at = 0
        finally:
            self.remove_group(group)

    def remove_group(self, group: str) -> None:
        self.groups.discard(group)
        self.lock.open_groups.discard(group)
        self.group_removed.unpark_all()

    async def sweep(self) -> None:
        """Closes the tabs that we do not know, such as one whose open got no answer."""
        self.sweep_at = inf
        with trio.move_on_after(10), suppress(CamoufoxError):
            strays = {str(tab.get("listItemId")) for tab in await self.tabs()} - self.groups
            if not strays:
                return
            for group in strays:
                await self.close_group(group)
        # Sweep again until none is seen: a gateway that was frozen still has the tabs.
        self.sweep_at = trio.current_time() + _SWEEP_AGAIN_SECONDS
