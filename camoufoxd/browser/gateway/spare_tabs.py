"""A blank tab kept ready in each user. It also stops the gateway closing the session as empty."""

from contextlib import suppress

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.gateway.handle import TabHandle
from camoufoxd.browser.gateway.user import GatewayUser

# The gateway closes an idle tab after five minutes.
_SHARED_SECONDS = 240
_OTHER_SECONDS = 60


class _Spare:
    def __init__(self, nursery: trio.Nursery, user: GatewayUser) -> None:
        self.handle = TabHandle(nursery, user)
        self.opened = trio.Event()
        self.expires_at = trio.current_time() + (
            _SHARED_SECONDS if user.is_shared else _OTHER_SECONDS
        )
        self._opening = trio.CancelScope()
        nursery.start_soon(self._open)

    async def _open(self) -> None:
        with self._opening, suppress(CamoufoxError):
            await self.handle.create()
        self.opened.set()

    @property
    def is_expired(self) -> bool:
        has_gone = self.opened.is_set() and not self.handle.has_tab
        return has_gone or trio.current_time() >= self.expires_at

    def close(self) -> None:
        # An open that still waits for its turn would bring a closed session back.
        self._opening.cancel()
        self.handle.close()


class SpareTabs:
    def __init__(self, nursery: trio.Nursery) -> None:
        self._nursery = nursery
        self._by_user: dict[GatewayUser, _Spare] = {}

    def __len__(self) -> int:
        return len(self._by_user)

    def __contains__(self, user: GatewayUser) -> bool:
        return user in self._by_user

    def provide(self, user: GatewayUser) -> None:
        if user not in self._by_user and user.has_room:
            self._by_user[user] = _Spare(self._nursery, user)

    async def take(self, user: GatewayUser) -> TabHandle | None:
        if (spare := self._by_user.pop(user, None)) is None:
            return None
        try:
            await spare.opened.wait()
            # The gateway may have closed it to make room, or lost it with its browser.
            with suppress(CamoufoxError):
                if spare.handle.has_tab and not user.is_blocked:
                    await spare.handle.call("GET", "stats")
                    return spare.handle
        except BaseException:
            spare.close()
            raise
        spare.close()
        return None

    def close(self, user: GatewayUser) -> None:
        if spare := self._by_user.pop(user, None):
            spare.close()

    def close_expired(self) -> None:
        for user in [user for user, spare in self._by_user.items() if spare.is_expired]:
            self.close(user)
