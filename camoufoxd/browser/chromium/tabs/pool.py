"""Hands out tabs. Those of reads are wiped and kept as spares, since a new tab is costly."""

import os
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.chromium.tabs.target import DevToolsTarget
from camoufoxd.browser.interface import NavigatedAway, SessionData

_WIPE_SECONDS = 2
_MAX_SPARES = 6
# Reads in a row take turns on this many tabs, so that none waits for a wipe or a new tab.
_TABS_IN_TURN = 2
_CORES = os.cpu_count() or 1
_MAX_BUSY_TABS = max(_CORES, 6)
# How long a read waits for a spare: since the last sign of one, and in all.
_WAIT_SECONDS = 0.7
_LONGEST_WAIT_SECONDS = 2
# How soon a read in a row follows the last, and how long it takes to send its request.
_NEXT_READ_SECONDS = 0.15
_REQUEST_SECONDS = 0.025
# A renderer grows with use.
_MAX_TAB_USES = 30


class TabPool:
    def __init__(
        self,
        all_tabs: Mapping[str, DevToolsTarget],
        new_tab: Callable[[SessionData], Awaitable[DevToolsTarget]],
        start_task: Callable[[Callable[[], Awaitable[None]]], None],
    ) -> None:
        self._all_tabs = all_tabs
        self._new_tab = new_tab
        self._start_task = start_task
        self.spares: list[DevToolsTarget] = []
        # Tabs that calls have or wait for, and tabs that are about to become spares.
        self.in_use = self.preparing = 0
        # Calls that wait for a spare, and calls that wait for a new tab.
        self._waiting = self._creating = 0
        self.changed = trio.lowlevel.ParkingLot()

    async def take(
        self, session: SessionData, browser_started: Callable[[], Awaitable[None]]
    ) -> DevToolsTarget:
        self.in_use += 1
        self.changed.unpark_all()
        try:
            await browser_started()
            spare = await self._wait_for_spare(may_reuse=not session.name)
            return spare or await self._create(session)
        except BaseException:
            self.in_use -= 1
            raise

    def give_back(
        self, session: SessionData, tab: DevToolsTarget, *, is_clean: bool, keeps_spares: bool
    ) -> None:
        self.in_use -= 1
        has_room = len(self.spares) + self.preparing < _MAX_SPARES
        is_pooled = keeps_spares and has_room and not session.name
        is_reusable = is_clean and tab.purpose == "read" and tab.can_be_wiped
        if is_pooled and is_reusable and tab.uses < _MAX_TAB_USES:
            self._prepare_spare(partial(_wiped, tab))
        else:
            tab.close()
            while is_pooled and len(self.spares) + self.preparing < _TABS_IN_TURN:
                self._prepare_spare(partial(self._new_spare, session))
        self.changed.unpark_all()

    def close_spares(self, *, keep: int) -> None:
        while len(self.spares) > keep:
            self.spares.pop(0).close()

    async def _wait_for_spare(self, *, may_reuse: bool) -> DevToolsTarget | None:
        """None when a new tab should be opened.

        It waits while a spare is likely to come sooner than a new tab, and while too many tabs use
        the processor. Tabs that wait on the network do not count.
        """
        self._waiting += 1
        now = trio.current_time
        wait_until = now() + _WAIT_SECONDS
        latest = now() + _LONGEST_WAIT_SECONDS
        try:
            while True:
                while may_reuse and self.spares:
                    if (spare := self.spares.pop()).closed_with is None:
                        return spare
                busy = self._creating + sum(map(_is_busy, self._all_tabs.values()))
                # With a busy tab on every core, another only slows them all.
                is_spare_coming = self.preparing >= self._waiting or busy + self.preparing >= _CORES
                is_spare_coming &= len(self._all_tabs) >= _TABS_IN_TURN
                should_wait = may_reuse and is_spare_coming and now() < min(wait_until, latest)
                if busy < _MAX_BUSY_TABS and not should_wait:
                    return None
                with trio.move_on_after(0.05):
                    await self.changed.park()
                if self.preparing:
                    wait_until = now() + _WAIT_SECONDS
        finally:
            self._waiting -= 1

    async def _create(self, session: SessionData) -> DevToolsTarget:
        self._creating += 1
        try:
            # Or a cancelled call would leave a tab that nobody knows of. The browser's supervisor
            # bounds the wait.
            with trio.CancelScope(shield=True):
                tab = await self._new_tab(session)
        finally:
            self._creating -= 1
        return tab

    async def _new_spare(self, session: SessionData) -> DevToolsTarget:
        """Opening a tab holds up the browser, so a read that follows sends its request first."""
        if self.spares:
            with trio.move_on_after(_NEXT_READ_SECONDS):
                while not self.in_use:
                    await self.changed.park()
            await trio.sleep(_REQUEST_SECONDS)
        return await self._new_tab(session)

    def _prepare_spare(self, prepare: Callable[[], Awaitable[DevToolsTarget | None]]) -> None:
        async def add() -> None:
            try:
                with suppress(CamoufoxError):
                    if tab := await prepare():
                        self.spares.append(tab)
            finally:
                self.preparing -= 1
                self.changed.unpark_all()

        self.preparing += 1
        self._start_task(add)


async def _wiped(tab: DevToolsTarget) -> DevToolsTarget | None:
    with suppress(NavigatedAway, CamoufoxError), trio.move_on_after(_WIPE_SECONDS):
        await tab.wipe()
        return tab
    tab.close()
    return None


def _is_busy(tab: DevToolsTarget) -> bool:
    return tab.purpose == "read" and not tab.traffic.admission.awaits_network
