"""One `userId` on the gateway, and the limits that all its tabs share.

A session normally has one lane. While that is jammed by pages that hang, new tabs go to another,
whose cookies are its own but whose limits are too.
"""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from math import inf
from typing import TypeVar
from urllib.parse import quote

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.gateway.api import Api, Json, SessionLost
from camoufoxd.browser.interface import Lost

log = logging.getLogger(__name__)

T = TypeVar("T")

# The gateway closes somebody's tab to make room for an eleventh.
_MAX_TABS = 10
# It runs this many calls at once, and one on a page that hangs lasts 30 s.
_SLOTS = 3
_STUCK_SECONDS = 3
# It destroys the session at the third failed open in a row.
_SAFE_FAILURES = 2
# A tab that is opened right after the session was destroyed is lost with it.
_RECOVERY_SECONDS = 1.0
_SWEEP_AGAIN_SECONDS = 10


class Jammed(Lost):
    """Other pages hold all the lane's slots."""


class Lane:
    def __init__(self, api: Api, name: str, number: int, *, keeps_cookies: bool) -> None:
        self._api, self.user = api, f"{name}-{number}"
        self.is_overflow = number > 0
        self._keeps_cookies = keeps_cookies
        self._slots = trio.Semaphore(_SLOTS)
        self._slot_times: list[float] = []
        self._clearing = trio.Lock()
        self.was_used = False
        self._recovered_at = 0.0
        # A group for each of our tabs, from before it is opened until after it is closed.
        self.groups: set[str] = set()
        self.failed_opens = 0
        self.sweep_at = inf

    @property
    def has_room(self) -> bool:
        return len(self.groups) < _MAX_TABS

    @property
    def can_risk_open(self) -> bool:
        return self.failed_opens < _SAFE_FAILURES or not self.groups

    @property
    def is_jammed(self) -> bool:
        now = trio.current_time()
        return sum(now - began > _STUCK_SECONDS for began in self._slot_times) >= _SLOTS

    async def call(self, method: str, path: str, **fields: object) -> Json:
        try:
            return await self._api.call(method, path, userId=self.user, **fields)
        except SessionLost:
            self.may_be_destroyed()
            raise

    def may_be_destroyed(self) -> None:
        self._recovered_at = trio.current_time() + _RECOVERY_SECONDS

    async def wait_for_slot(self) -> None:
        """Queues here, where a wait can be given up, and not in the gateway."""
        while not self.is_jammed:
            with trio.move_on_after(0.5):
                return await self._slots.acquire()
        raise Jammed("busy", "Pages that hang are holding up the gateway. Try again in 30 s.")

    async def use_slot(self, work: Callable[[], Awaitable[T]]) -> T:
        began = trio.current_time()
        self._slot_times.append(began)
        try:
            return await work()
        finally:
            self._slot_times.remove(began)
            self._slots.release()

    async def ready(self) -> None:
        """Before a tab is opened: clears, once, what an earlier run of the daemon left."""
        async with self._clearing:
            if not self.was_used:
                await (self.close() if self._keeps_cookies else self.drop_cookies())
                self.was_used = True
        await trio.sleep_until(self._recovered_at)

    async def close(self) -> None:
        await self._api.call("DELETE", f"/sessions/{self.user}")

    async def drop_cookies(self) -> bool:
        """Closes the lane too. False where the gateway would not."""
        try:
            await self._api.call("DELETE", f"/sessions/{self.user}/storage_state")
        except CamoufoxError as error:
            log.warning("The gateway kept a session's cookies: %s", error.code)
            with suppress(CamoufoxError):
                await self.close()
            return False
        return True

    async def tabs(self) -> list[Json]:
        """Hangs while any page of the lane does, so callers bound the wait."""
        listed = (await self.call("GET", "/tabs")).get("tabs")
        return [tab for tab in listed if isinstance(tab, dict)] if isinstance(listed, list) else []

    async def close_group(self, group: str) -> None:
        try:
            await self.call("DELETE", f"/tabs/group/{quote(group, safe='')}")
        except CamoufoxError:
            self.sweep_at = 0
        finally:
            self.groups.discard(group)

    async def sweep(self) -> None:
        """Closes the tabs that we have no use for, such as that of a lost open."""
        self.sweep_at = inf
        with trio.move_on_after(10), suppress(CamoufoxError):
            strays = {str(tab.get("listItemId")) for tab in await self.tabs()} - self.groups
            if not strays:
                return
            for group in strays:
                await self.close_group(group)
        # Until it is seen to be clear: a gateway that was frozen or jammed still has the tabs.
        self.sweep_at = trio.current_time() + _SWEEP_AGAIN_SECONDS
