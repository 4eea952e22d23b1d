"""One tab's group on the gateway, and the calls in flight on it.

Closing a tab under a call destroys the whole session, even if the caller has given up. So every
call runs to its end in the daemon's nursery, and the close waits for them.
"""

import secrets
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar
from urllib.parse import quote

import outcome
import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.gateway.api import Json
from camoufoxd.browser.gateway.lane import Lane

T = TypeVar("T")


class Handle:
    def __init__(self, nursery: trio.Nursery, lane: Lane) -> None:
        self._nursery, self.lane = nursery, lane
        # A group of its own finds the tab even where a failed open gave no id.
        self.group = secrets.token_hex(8)
        self.tab_id = ""
        self._in_flight: set[trio.Event] = set()
        lane.groups.add(self.group)

    async def to_its_end(self, work: Callable[[], Awaitable[T]]) -> T:
        done = trio.Event()
        results: list[outcome.Outcome[T]] = []

        async def run() -> None:
            try:
                results.append(outcome.Value(await work()))
            except Exception as error:
                results.append(outcome.Error(error))
            self._in_flight.discard(done)
            done.set()

        self._in_flight.add(done)
        self._nursery.start_soon(run)
        await done.wait()
        return results.pop().unwrap()

    async def create(self, **fields: object) -> Json:
        await self.lane.ready()
        try:
            made = await self.lane.call("POST", "/tabs", sessionKey=self.group, **fields)
        except CamoufoxError:
            # The tab may appear only after we have closed its group.
            self.lane.sweep_at = 0
            raise
        if not isinstance(made.get("tabId"), str):
            raise CamoufoxError("gateway_error", "The gateway opened no tab. Look at its log.")
        self.tab_id = made["tabId"]
        return made

    def path(self, route: str) -> str:
        return f"/tabs/{quote(self.tab_id, safe='')}/{route}"

    async def call(self, method: str, route: str, **fields: object) -> Json:
        work = partial(self.lane.call, method, self.path(route), **fields)
        if route not in ("evaluate", "click"):
            return await self.to_its_end(work)
        # A second call would only take a second slot, to wait behind the first.
        await self.quiet()
        await self.lane.wait_for_slot()
        return await self.to_its_end(partial(self.lane.use_slot, work))

    async def quiet(self) -> None:
        while self._in_flight:
            await next(iter(self._in_flight)).wait()

    async def close_tab(self, tab_id: str) -> None:
        """Closes another tab of the group, on which no call is in flight."""
        await self.to_its_end(partial(self.lane.call, "DELETE", f"/tabs/{quote(tab_id, safe='')}"))

    def close(self) -> None:
        async def when_quiet() -> None:
            await self.quiet()
            await self.lane.close_group(self.group)

        self._nursery.start_soon(when_quiet)
