"""Prepares a tab in which our hooks run before the page's scripts. See opener.js for how.

The first tab that has read a page of an origin stays, blank, and opens a popup for further
reads. Both are in one group, and close together.
"""

import secrets
from contextlib import suppress

import trio
from cachetools import LRUCache

from camoufoxd.browser.gateway.handle import TabHandle
from camoufoxd.browser.interface import NavigatedAway
from camoufoxd.browser.page import script
from camoufoxd.web.whatwg import URL

_POLL_SECONDS = 0.01
_MAX_REMEMBERED = 1000
# The opener keeps its process alive, which grows by about 1 MB with each page.
_MAX_READS = 50


class Popups:
    def __init__(self) -> None:
        # Origins whose policy keeps hooks out. It may have each attempt reported to the site.
        self._forbidden: LRUCache[str, None] = LRUCache(_MAX_REMEMBERED)

    def origin_for(self, url: str) -> str:
        """The origin whose popup may load that address, or "" if none may."""
        if not url.startswith(("http://", "https://")):
            return ""
        address = URL(url)
        # A page can detect hooks, and search engines look hard for robots.
        return "" if address.search or address.origin in self._forbidden else address.origin

    async def open_next(self, handle: TabHandle) -> bool:
        """Puts a blank popup in the place of the handle's page. False if that cannot be done."""
        handle.reads += 1
        if handle.reads >= _MAX_READS:
            return False
        if handle.opener_id:
            if await _leave_popup(handle):
                return await _run_once_blank(handle, "opener.wipePopup")
            await handle.return_to_opener()
        elif not await self._leave_page(handle):
            return False
        handle.keep_as_opener()
        # The gateway names a popup only in its list of tabs.
        title = secrets.token_hex(8)
        hooks = ";".join(map(script.startup, ["timer_hooks", "load_hooks"]))
        if not await _run_once_blank(
            handle, "opener.openPopup", hooks=hooks, title=title, origin=handle.origin
        ):
            return False
        while True:
            titles = {str(tab.get("tabId")): tab.get("title") for tab in await handle.tabs()}
            if title in titles.values():
                break
            await trio.sleep(_POLL_SECONDS)
        for tab_id in titles.keys() - {handle.opener_id}:
            if titles[tab_id] == title:
                handle.tab_id = tab_id
            else:
                await handle.close_tab(tab_id)
        return True

    async def _leave_page(self, handle: TabHandle) -> bool:
        try:
            outcome = await script.run(handle, "opener.leavePage", str)
        except NavigatedAway:
            return True
        if outcome == "forbidden":
            self._forbidden[handle.origin] = None
        return outcome == "left"


async def _leave_popup(handle: TabHandle) -> bool:
    with suppress(NavigatedAway):
        return await script.run(handle, "opener.leavePopup", bool)
    # The page may have navigated by itself.
    return False


async def _run_once_blank(handle: TabHandle, name: str, **arguments: object) -> bool:
    while True:
        with suppress(NavigatedAway):
            if (done := await script.run(handle, name, bool | None, **arguments)) is not None:
                return bool(done)
        await trio.sleep(_POLL_SECONDS)
