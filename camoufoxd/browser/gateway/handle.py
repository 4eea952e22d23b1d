"""One tab's group on the gateway, and the calls in flight on it.

Closing a tab under a call destroys the whole session, even if the caller has given up. So every
call runs to its end in the daemon's nursery, and the close waits for them.
"""

import secrets
from collections.abc import Awaitable, Callable
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any, TypeVar
from urllib.parse import quote

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.gateway.api import Json, Rejected, SessionLost
from camoufoxd.browser.gateway.background import BackgroundTask
from camoufoxd.browser.gateway.user import GatewayUser
from camoufoxd.browser.interface import NavigatedAway, TabLost
from camoufoxd.browser.versions import driver_mismatch

T = TypeVar("T")

BLANK = "about:blank"
_SCRIPT_TRIES = 3


class TabHandle:
    def __init__(self, nursery: trio.Nursery, user: GatewayUser) -> None:
        self._nursery = nursery
        self.user = user
        # A group of its own finds the tab even where a failed open gave no id.
        self.group = secrets.token_hex(8)
        self.tab_id = ""
        # Where the tab is a popup, the one that it came from.
        self.opener_id = ""
        # Reserves a second of the session's ten tabs. Past ten, the gateway closes another tab.
        self._second_group = f"{self.group}+second"
        # Where it has a popup that puts in hooks, the origin whose pages get them.
        self.origin = ""
        self.reads = 0
        self._is_closed = False
        self._has_run_script = False
        self._in_flight: set[trio.Event] = set()
        user.groups.add(self.group)

    @property
    def has_tab(self) -> bool:
        return bool(self.tab_id) and self.group in self.user.lock.open_groups

    async def run_to_completion(self, work: Callable[[], Awaitable[T]]) -> T:
        async def run() -> T:
            try:
                return await work()
            except CamoufoxError as error:
                if error.code == "tab_not_found":
                    self.user.lock.open_groups.discard(self.group)
                raise
            finally:
                self._in_flight.discard(call.ended)

        call = BackgroundTask(self._nursery, run)
        self._in_flight.add(call.ended)
        return await call.result()

    async def create(self) -> None:
        user = self.user

        async def open_blank() -> None:
            try:
                # Where popups have filled the session, the gateway closes one to make room.
                with user.closing_a_page() if len(user.lock.open_groups) > 1 else nullcontext():
                    await self._open()
            except Rejected as error:
                # Each minute the gateway closes pages it does not know, even one being created.
                raise TabLost(error.code, error.message) if error.status == 500 else error from None
            finally:
                user.lock.release()

        await user.lock.acquire(self.group)
        await self.run_to_completion(open_blank)

    async def create_at(self, url: str) -> None:
        user = self.user

        async def open_and_count_failures() -> None:
            try:
                await self._open(url=url)
            except CamoufoxError:
                if user.has_failed_too_often:
                    user.lock.mark_lost()
                raise
            user.failed_opens = 0

        # Counted as failed beforehand, so that opens in flight cannot add up to three failures.
        user.failed_opens += 1
        try:
            await user.lock.acquire(self.group)
        except BaseException:
            user.failed_opens = max(0, user.failed_opens - 1)
            raise
        # This open lasts as long as the site takes, and others cannot wait for that.
        user.lock.release()
        await self.run_to_completion(open_and_count_failures)

    async def _open(self, **fields: object) -> None:
        try:
            made = await self.user.call("POST", "/tabs", sessionKey=self.group, **fields)
        except CamoufoxError:
            # The tab may appear only after we have closed its group.
            self.user.sweep_at = 0
            raise
        if not isinstance(made.get("tabId"), str):
            raise CamoufoxError("gateway_error", "The gateway opened no tab. Look at its log.")
        self.tab_id = made["tabId"]
        if not self.has_tab:
            self.user.sweep_at = 0
            raise SessionLost

    def path(self, route: str) -> str:
        return f"/tabs/{quote(self.tab_id, safe='')}/{route}"

    async def call(self, method: str, route: str, **fields: object) -> Json:
        try:
            answer = await self._call(method, route, **fields)
        except NavigatedAway:
            if not self._has_run_script:
                await self._require_scripts()
            raise
        self._has_run_script |= route == "evaluate"
        return answer

    async def evaluate(self, expression: str) -> Any:
        return (await self.call("POST", "evaluate", expression=expression)).get("result")

    async def tabs(self) -> list[Json]:
        """Those of its group. Hangs while any page of the user does, so callers bound the wait."""
        return [tab for tab in await self.user.tabs() if tab.get("listItemId") == self.group]

    async def _call(self, method: str, route: str, **fields: object) -> Json:
        work = partial(self.user.call, method, self.path(route), **fields)
        if route not in ("evaluate", "click"):
            return await self.run_to_completion(work)
        # A second call would only take a second slot, to wait behind the first.
        await self.wait_until_idle()
        await self.user.wait_for_slot()
        return await self.run_to_completion(partial(self.user.use_slot, work))

    async def _require_scripts(self) -> None:
        """Playwright reports a script that Camoufox refused as a navigation, with no cause.

        A tab that stays blank has had none.
        """
        for _ in range(_SCRIPT_TRIES):
            if (await self._call("GET", "stats")).get("url") != BLANK:
                return
            with suppress(NavigatedAway):
                await self._call("POST", "evaluate", expression="0")
                return
        raise driver_mismatch()

    async def wait_until_idle(self) -> None:
        while self._in_flight:
            await next(iter(self._in_flight)).wait()

    async def close_tab(self, tab_id: str) -> None:
        """Closes another tab of the group, on which no call is in flight."""
        await self.run_to_completion(partial(self.user.close_tab, tab_id))

    def reserve_second_tab(self) -> None:
        self.user.groups.add(self._second_group)

    def keep_as_opener(self) -> None:
        self.opener_id = self.tab_id
        self.reserve_second_tab()

    async def return_to_opener(self) -> None:
        await self.wait_until_idle()
        popup = self.tab_id
        self.tab_id = self.opener_id
        self.opener_id = ""
        await self.close_tab(popup)
        self.user.groups.discard(self._second_group)

    def close(self) -> None:
        async def when_idle() -> None:
            await self.wait_until_idle()
            await self.user.close_group(self.group)
            self.user.remove_group(self._second_group)

        if not self._is_closed:
            self._is_closed = True
            self._nursery.start_soon(when_idle)
