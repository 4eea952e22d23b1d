"""A blank tab kept ready in each lane. It also stops the gateway closing the session as empty."""

from contextlib import suppress

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.gateway.handle import Handle
from camoufoxd.browser.gateway.lane import Lane

# The gateway closes an idle tab after five minutes.
_SHARED_SECONDS = 240
_OTHER_SECONDS = 60


class _Spare:
    def __init__(self, nursery: trio.Nursery, lane: Lane) -> None:
        self.handle, self.opened = Handle(nursery, lane), trio.Event()
        self.expires_at = trio.current_time() + (
            _SHARED_SECONDS if lane.is_shared else _OTHER_SECONDS
        )
        self._opening = trio.CancelScope()
        nursery.start_soon(self._open)

    async def _open(self) -> None:
        with self._opening, suppress(CamoufoxError):
            await self.handle.create()
        self.opened.set()

    @property
    def is_spent(self) -> bool:
        has_gone = self.opened.is_set() and not self.handle.has_tab
        return has_gone or trio.current_time() >= self.expires_at

    def close(self) -> None:
        # An open that still waits for its turn would bring a closed session back.
        self._opening.cancel()
        self.handle.close()


class Spares:
    def __init__(self, nursery: trio.Nursery) -> None:
        self._nursery = nursery
        self._of: dict[Lane, _Spare] = {}

    def __len__(self) -> int:
        return len(self._of)

    def __contains__(self, lane: Lane) -> bool:
        return lane in self._of

    def provide(self, lane: Lane) -> None:
        if lane not in self._of and lane.has_room:
            self._of[lane] = _Spare(self._nursery, lane)

    async def take(self, lane: Lane) -> Handle | None:
        if (spare := self._of.pop(lane, None)) is None:
            return None
        try:
            await spare.opened.wait()
            # The gateway may have closed it to make room, or lost it with its browser.
            with suppress(CamoufoxError):
                if spare.handle.has_tab and not lane.is_jammed:
                    await spare.handle.call("GET", "stats")
                    return spare.handle
        except BaseException:
            spare.close()
            raise
        spare.close()
        return None

    def close(self, lane: Lane) -> None:
        if spare := self._of.pop(lane, None):
            spare.close()

    def close_spent(self) -> None:
        for lane in [lane for lane, spare in self._of.items() if spare.is_spent]:
            self.close(lane)
