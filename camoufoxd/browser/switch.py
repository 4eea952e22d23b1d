"""The browser that the config asks for, replaced when that changes."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.interface import Browser
from camoufoxd.call import queue_seconds
from camoufoxd.config.schema import Config
from camoufoxd.config.settings import ConfigSnapshot


class Browsers:
    def __init__(self, launch: Callable[[Config], Awaitable[Browser]]) -> None:
        self._launch = launch
        self._switching = trio.StrictFIFOLock()
        self._users = 0
        self._user_left = trio.lowlevel.ParkingLot()
        self._snapshot: ConfigSnapshot | None = None
        self.current: Browser | None = None
        # Called with the reason, before the browser's tabs go.
        self.on_close: Callable[[str], None] = lambda reason: None

    @asynccontextmanager
    async def use(self, snapshot: ConfigSnapshot) -> AsyncIterator[Browser]:
        """Calls in flight finish on the old browser, and new ones wait for the new."""
        browser = await self._join(snapshot)
        try:
            yield browser
        finally:
            self._users -= 1
            self._user_left.unpark_all()

    async def _join(self, snapshot: ConfigSnapshot) -> Browser:
        with trio.move_on_after(queue_seconds()):
            async with self._switching:
                if self.current and self._is_outdated(snapshot):
                    await self._wait_for_users()
                    await self._close("a change of settings relaunched the browser")
                browser = self.current or await self._start(snapshot)
                self._users += 1
                return browser
        raise CamoufoxError(
            "busy", "The browser is to be relaunched, and earlier calls still hold it. Try again."
        )

    @asynccontextmanager
    async def resetting(self, snapshot: ConfigSnapshot) -> AsyncIterator[Browser]:
        """Yields the browser with no call on it, and closes it afterwards."""
        async with self._switching:
            await self._wait_for_users()
            self.on_close("`camoufoxctl reset` closed it")
            yield self.current or await self._start(snapshot)
            await self._close("")

    async def peek(self, snapshot: ConfigSnapshot) -> Browser:
        """For `status`, which must not wait for calls in flight."""
        if self.current and (self._users or not self._is_outdated(snapshot)):
            return self.current
        async with self.use(snapshot) as browser:
            return browser

    async def aclose(self) -> None:
        await self._close("the daemon stopped")

    def _is_outdated(self, snapshot: ConfigSnapshot) -> bool:
        assert self._snapshot
        is_newer = snapshot.number > self._snapshot.number
        return is_newer and _launch_settings(snapshot.config) != _launch_settings(
            self._snapshot.config
        )

    async def _wait_for_users(self) -> None:
        while self._users:
            await self._user_left.park()

    async def _close(self, reason: str) -> None:
        browser = self.current
        self.current = None
        if browser:
            self.on_close(reason)
            with trio.CancelScope(shield=True):
                await browser.aclose()

    async def _start(self, snapshot: ConfigSnapshot) -> Browser:
        self.current = await self._launch(snapshot.config)
        self._snapshot = snapshot
        return self.current


def _launch_settings(config: Config) -> object:
    return (
        (config.gateway_url, config.api_key)
        if config.gateway_url
        else (config.browser, config.sites)
    )
