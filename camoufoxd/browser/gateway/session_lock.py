"""Keeps the opening of tabs apart from the closing of their session.

The gateway takes seconds to close a session, and then forgets whichever one has that `userId`. A
tab that was opened meanwhile is out of every call's reach, and runs until the browser stops.
"""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from math import inf
from typing import TypeVar

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.gateway.api import Api
from camoufoxd.browser.gateway.background import BackgroundTask
from camoufoxd.browser.interface import TabLost
from camoufoxd.web.cookies import Cookie

log = logging.getLogger(__name__)

T = TypeVar("T")

# Saving the cookies waits for every page of the session, so one that hangs holds up the close.
_STUCK_SECONDS = 4
# Most of the gateway's own closes are over by then.
_RECOVERY_SECONDS = 1.0
# A close that the gateway began during ours ends just after it.
_TRAILING_SECONDS = 0.2
# The gateway takes 100 kB a call, and a cookie may have 4.
_COOKIES_PER_CALL = 20
_IMPORT = "import"


class CloseStuck(TabLost):
    """Closing the session hangs. An overflow user can serve the call, so it is retried often."""

    retries = 3


class SessionLock:
    def __init__(self, nursery: trio.Nursery, api: Api, user: str, *, keeps_cookies: bool) -> None:
        self._nursery = nursery
        self._api = api
        self._user = user
        self.keeps_cookies = keeps_cookies
        # Opens take turns too: one that stalls makes the gateway close the session under the rest.
        self._lock = trio.Semaphore(1)
        self._closing_since = inf
        self._is_closed = False
        self._lost_at: float | None = None
        self.was_used = False
        # The groups that have a tab. With none, the gateway may be closing the session as empty.
        self.open_groups: set[str] = set()
        # Whether a page may have outlived its tab. It then ends only with the session.
        self.may_leak = False

    @property
    def is_stuck(self) -> bool:
        return trio.current_time() - self._closing_since > _STUCK_SECONDS

    @property
    def is_busy(self) -> bool:
        return not self._lock.value

    async def acquire(self, group: str) -> None:
        """Takes the lock to open a tab, once no close can be under way. `release` frees it."""
        while True:
            await self._unless_stuck(self._lock.acquire)
            if self.open_groups or self._is_closed:
                self._is_closed = False
                self.open_groups.add(group)
                return
            await self._unless_stuck(BackgroundTask(self._nursery, self._close_before_use).result)

    def release(self) -> None:
        self._lock.release()

    def mark_lost(self) -> None:
        """The gateway has begun to destroy the session."""
        self.open_groups.clear()
        self._is_closed = False
        self._lost_at = trio.current_time()

    async def close_if_empty(self) -> None:
        await self._lock.acquire()
        if self.open_groups or not self.was_used:
            self._lock.release()
            return
        with suppress(CamoufoxError):
            await self._close_before_use()

    async def close(self) -> None:
        """Closes the session. Its cookies stay on the gateway's disk."""
        async with self._lock:
            self.open_groups.clear()
            if self.was_used:
                with suppress(CamoufoxError):
                    await self._close()

    async def put_cookies(self, cookies: list[Cookie]) -> None:
        """The gateway saves the session after each such call, even one with no cookies."""
        await self.acquire(_IMPORT)
        try:
            for start in range(0, len(cookies) or 1, _COOKIES_PER_CALL):
                batch = cookies[start : start + _COOKIES_PER_CALL]
                await self._api.call("POST", f"/sessions/{self._user}/cookies", cookies=batch)
        finally:
            self.open_groups.discard(_IMPORT)
            self.release()

    def forget(self) -> BackgroundTask[bool]:
        """Closes the session and drops its cookies. Gives False where the gateway would not."""

        async def when_locked() -> bool:
            async with self._lock:
                self.open_groups.clear()
                self.was_used = self._is_closed = self.may_leak = False
                return await self._drop_cookies()

        return BackgroundTask(self._nursery, when_locked)

    async def _unless_stuck(self, wait: Callable[[], Awaitable[T]]) -> T:
        while not self.is_stuck:
            with trio.move_on_after(0.5):
                return await wait()
        raise CloseStuck("busy", "The gateway is slow to close a session. Try again in 30 s.")

    async def _close_before_use(self) -> None:
        """Waits out any close by the gateway, by closing the session too. Releases the lock.

        That also removes tabs that an earlier daemon left behind.
        """
        self.may_leak = False
        try:
            if self._lost_at is not None:
                await trio.sleep_until(self._lost_at + _RECOVERY_SECONDS)
                self._lost_at = None
                # A destroyed session cannot be named, but closing its successor waits for it.
                await self._api.call("POST", "/tabs", userId=self._user, sessionKey="successor")
            if self.was_used or self.keeps_cookies:
                await self._close()
            else:
                await self._drop_cookies()
            self.was_used = True
            self._is_closed = self._lost_at is None
        finally:
            self._lock.release()

    async def _close(self) -> None:
        self._closing_since = trio.current_time()
        try:
            await self._api.call("DELETE", f"/sessions/{self._user}")
            await trio.sleep(min(trio.current_time() - self._closing_since, _TRAILING_SECONDS))
        except CamoufoxError as error:
            # The close may never end, and until it does the session can still be used.
            if error.code != "timeout":
                raise
            log.warning("A page keeps the gateway from closing a session; `reset` ends it")
        finally:
            self._closing_since = inf

    async def _drop_cookies(self) -> bool:
        try:
            await self._api.call("DELETE", f"/sessions/{self._user}/storage_state")
        except CamoufoxError as error:
            log.warning("The gateway kept a session's cookies: %s", error.code)
            with suppress(CamoufoxError):
                await self._close()
            return False
        return True
