"""Prepares a tab in which our hooks run before the page's scripts. See opener.js for how.

A tab that has read a page of an origin stays, blank, for further reads, and opens a popup that
puts the hooks in. Both are in one group, and close together.
"""

from contextlib import suppress

import trio
from cachetools import LRUCache

from camoufoxd.browser.gateway.handle import TabHandle
from camoufoxd.browser.interface import NavigatedAway
from camoufoxd.browser.page import script
from camoufoxd.web.tokens import may_hold_token
from camoufoxd.web.whatwg import URL

_POLL_SECONDS = 0.01
_MAX_REMEMBERED = 1000
# The popup keeps its process alive, which grows by about 1 MB with each page.
_MAX_READS = 50


class Popups:
    def __init__(self) -> None:
        self._forbidden: LRUCache[str, None] = LRUCache(_MAX_REMEMBERED)

    def origin_for(self, url: str) -> str:
        """The origin whose hooked tab may load that address, or "" if none may."""
        if not url.startswith(("http://", "https://")):
            return ""
        address = URL(url)
        # A page can detect hooks, and search engines look hard for robots. A link with a token
        # may work only once, and a hooked tab has to ask twice for a download that redirects.
        if address.search or may_hold_token(url) or address.origin in self._forbidden:
            return ""
        return address.origin

    def forbid(self, origin: str) -> None:
        self._forbidden[origin] = None

    async def prepare(self, handle: TabHandle) -> bool:
        """Makes the handle's tab ready for another page of its origin. False if it cannot."""
        handle.reads += 1
        if handle.reads >= _MAX_READS:
            return False
        if handle.reads == 1:
            has_left = await self._leave_page(handle) and await _open_popup(handle)
        else:
            has_left = await _leave_hooked_page(handle)
        return has_left and await _run_once_blank(handle, "opener.wipeTab")

    async def _leave_page(self, handle: TabHandle) -> bool:
        try:
            outcome = await script.run(handle, "opener.leavePage", str)
        except NavigatedAway:
            return True
        if outcome == "forbidden":
            # The policy may have each attempt reported to the site.
            self.forbid(handle.origin)
        return outcome == "left"


async def _open_popup(handle: TabHandle) -> bool:
    if not handle.user.has_room:
        return False
    handle.reserve_second_tab()
    hooks = ";".join(map(script.startup, ["timer_hooks", "load_hooks"]))
    if not await _run_once_blank(handle, "opener.openPopup", hooks=hooks, origin=handle.origin):
        return False
    # The gateway closes a popup with its group only once it has listed it.
    while not (popups := len(await handle.tabs()) - 1):
        await trio.sleep(_POLL_SECONDS)
    # One that the page opened could reach into later pages too.
    return popups == 1


async def _leave_hooked_page(handle: TabHandle) -> bool:
    with suppress(NavigatedAway):
        return await script.run(handle, "opener.leaveHookedPage", bool)
    # The page may have navigated by itself.
    return False


async def _run_once_blank(handle: TabHandle, name: str, **arguments: object) -> bool:
    while True:
        with suppress(NavigatedAway):
            if (done := await script.run(handle, name, bool | None, **arguments)) is not None:
                return bool(done)
        await trio.sleep(_POLL_SECONDS)
