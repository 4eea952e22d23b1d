"""Whether a page on the gateway still has requests in flight.

The gateway lists no requests, and a script sees only those that have ended. But its `/wait` returns
once the page has had none for half a second, or else after five seconds.
"""

from contextlib import suppress

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.gateway.handle import TabHandle
from camoufoxd.browser.interface import Activity, NavigatedAway

# A request gets 2 s, as on the local browser, and `/wait` takes 0.7 s more to report its end.
_DUE_SECONDS = 2.7
# `/wait` also polls the page for this long, in milliseconds. This makes it one round.
_ONE_POLL = 250


class NetworkWatch:
    def __init__(self, nursery: trio.Nursery, handle: TabHandle, document: float) -> None:
        self.document = document
        self._began = trio.current_time()
        self._is_waiting = True
        nursery.start_soon(self._wait, handle)

    def activity(self) -> Activity:
        if not self._is_waiting:
            return Activity()
        is_due = trio.current_time() - self._began < _DUE_SECONDS
        return Activity(data=1, due=int(is_due))

    async def _wait(self, handle: TabHandle) -> None:
        # Not through the handle, which would hold back other calls and the tab's closing. Alone
        # among the routes, this one takes no slot and bears having its tab closed.
        with suppress(CamoufoxError, NavigatedAway):
            await handle.user.call("POST", handle.path("wait"), timeout=_ONE_POLL)
        self._is_waiting = False
