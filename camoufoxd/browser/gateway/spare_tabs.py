"""Blank tabs kept ready. They also stop the gateway closing their session as empty.

Each user has one for any address. A few more have a popup for hooks, each for one origin.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.gateway.handle import TabHandle
from camoufoxd.browser.gateway.popups import Popups
from camoufoxd.browser.gateway.user import GatewayUser

# The gateway closes an idle tab after five minutes.
_SHARED_SECONDS = 240
_OTHER_SECONDS = 60
# As many as one client loads at once. Each takes two of the gateway's tabs.
_MAX_POPUPS = 3
# A popup saves a read about this long, so no read should wait longer for it.
_POPUP_SECONDS = 2


class _Spare:
    def __init__(
        self, nursery: trio.Nursery, handle: TabHandle, prepare: Callable[[], Awaitable[bool]]
    ) -> None:
        self.handle = handle
        self.prepared = trio.Event()
        self._is_usable = False
        seconds = _SHARED_SECONDS if handle.user.is_shared else _OTHER_SECONDS
        self._expires_at = trio.current_time() + seconds
        self._preparing = trio.CancelScope()
        nursery.start_soon(self._prepare, prepare)

    async def _prepare(self, prepare: Callable[[], Awaitable[bool]]) -> None:
        with self._preparing, suppress(CamoufoxError):
            self._is_usable = await prepare()
        self.prepared.set()
        if not self._is_usable:
            self.close()

    @property
    def is_gone(self) -> bool:
        return self.prepared.is_set() and not (self._is_usable and self.handle.has_tab)

    @property
    def is_expired(self) -> bool:
        return self.is_gone or trio.current_time() >= self._expires_at

    def close(self) -> None:
        # An open that still waits for its turn would bring a closed session back.
        self._preparing.cancel()
        self.handle.close()


class SpareTabs:
    def __init__(self, nursery: trio.Nursery, popups: Popups) -> None:
        self._nursery = nursery
        self._popups = popups
        # The oldest first.
        self._spares: list[_Spare] = []

    def count(self, user: GatewayUser | None = None) -> int:
        """How many of the gateway's tabs they take."""
        handles = [spare.handle for spare in self._spares if not spare.is_gone]
        return sum(2 if each.origin else 1 for each in handles if user in (None, each.user))

    def has_plain(self, user: GatewayUser) -> bool:
        return self._find(user, "") is not None

    def provide(self, user: GatewayUser) -> None:
        async def create() -> bool:
            await handle.create()
            return True

        if not self.has_plain(user) and user.has_room:
            handle = TabHandle(self._nursery, user)
            self._spares.append(_Spare(self._nursery, handle, create))

    def keep_or_close(self, handle: TabHandle, url: str) -> None:
        """Takes a tab that has read `url`, and keeps it for that origin if it can."""

        async def prepare() -> bool:
            with trio.move_on_after(_POPUP_SECONDS):
                return await self._popups.prepare(handle)
            return False

        handle.origin = handle.origin or self._popups.origin_for(url)
        if not (url and handle.origin) or handle.user.is_crowded:
            return handle.close()
        self._spares.append(_Spare(self._nursery, handle, prepare))
        self._close([spare for spare in self._spares if spare.handle.origin][:-_MAX_POPUPS])

    async def take(self, user: GatewayUser, url: str) -> TabHandle | None:
        for origin in (self._popups.origin_for(url), ""):
            if (spare := self._find(user, origin)) and await self._take(spare):
                return spare.handle
        return None

    def _find(self, user: GatewayUser, origin: str) -> _Spare | None:
        spares = (spare for spare in self._spares if not spare.is_gone)
        return next((s for s in spares if (s.handle.user, s.handle.origin) == (user, origin)), None)

    async def _take(self, spare: _Spare) -> bool:
        self._spares.remove(spare)
        try:
            await spare.prepared.wait()
            # The gateway may have closed it to make room, or lost it with its browser.
            with suppress(CamoufoxError):
                if not spare.is_gone and not spare.handle.user.is_blocked:
                    await spare.handle.call("GET", "stats")
                    return True
        except BaseException:
            spare.close()
            raise
        spare.close()
        return False

    def close(self, user: GatewayUser) -> None:
        self._close([spare for spare in self._spares if spare.handle.user is user])

    def close_popups(self, user: GatewayUser) -> None:
        self._close([s for s in self._spares if s.handle.user is user and s.handle.origin])

    def close_expired(self) -> None:
        self._close([spare for spare in self._spares if spare.is_expired])

    def _close(self, spares: list[_Spare]) -> None:
        for spare in spares:
            self._spares.remove(spare)
            spare.close()
