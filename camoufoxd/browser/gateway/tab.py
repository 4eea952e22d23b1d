"""A tab on the gateway, for as long as one read or one open page has it."""

import math
from base64 import b64decode
from contextlib import suppress
from typing import Any, Protocol
from urllib.parse import urldefrag

import trio
from msgspec.structs import replace

from camoufox_client.wire import CamoufoxError, Wire
from camoufoxd.browser.failures import http_failure, navigation_failure
from camoufoxd.browser.gateway.api import Api, Json, Rejected
from camoufoxd.browser.gateway.handle import BLANK, TabHandle
from camoufoxd.browser.gateway.network_watch import NetworkWatch
from camoufoxd.browser.gateway.popups import Popups
from camoufoxd.browser.interface import Activity, Location, NavigatedAway, TabLost, TabPurpose
from camoufoxd.browser.page import script
from camoufoxd.browser.page.page_state import PageState
from camoufoxd.content.limits import MAX_FILE_BYTES, too_large
from camoufoxd.guard.guard import Guard
from camoufoxd.web.file_names import attachment
from camoufoxd.web.response import Response
from camoufoxd.web.sites import site_of
from camoufoxd.web.whatwg import URL

# How long to wait for a navigation by script, until one has been seen to work on this gateway.
_FIRST_NAVIGATION_SECONDS = 6
_LISTING_SECONDS = 3
_RELOAD_POLLS = 50
_ADOPT_ORIGIN_SECONDS = 5
_KEEP_ALIVE_SECONDS = 60


class TabOwner(Protocol):
    """The part of `GatewayBrowser` that its tabs use."""

    nursery: trio.Nursery
    api: Api
    guard: Guard
    popups: Popups
    # Whether a script can navigate a blank tab here; None until seen.
    scripts_can_navigate: bool | None

    def new_handle(self, session: str, *, risks_failing: bool = False) -> TabHandle: ...

    def release_tab(self, handle: TabHandle, read_url: str) -> None: ...


class _Arrival(Wire):
    may_have_strict_cookie: bool
    leaving: float


class GatewayTab:
    sees_into_frames = False
    dials_through_guard = False

    def __init__(
        self, owner: TabOwner, session: str, handle: TabHandle, purpose: TabPurpose
    ) -> None:
        self._owner = owner
        self._session = session
        self._handle = handle
        # Scripts cannot see an HttpOnly cookie, so we assume a SameSite=Strict one wherever someone
        # may have signed in: in a named session, or on an open page.
        self._may_sign_in = bool(session) or purpose == "page"
        self._since = trio.current_time()
        self._is_read = purpose == "read"
        self._asked = ""
        self._last_url = ""
        self._downloads = 0
        self._network: NetworkWatch | None = None
        self._released = trio.Event()

    @property
    def lacks_cookies(self) -> bool:
        return self._handle.user.is_overflow

    async def evaluate(self, expression: str) -> Any:
        if not self._handle.tab_id:
            # Where scripts cannot navigate, no blank tab is made beforehand.
            await self._handle.create()
        return await self._handle.evaluate(expression)

    async def frame(self, index: int) -> None:
        return None

    def is_blocked(self, url: str) -> bool:
        return False

    async def expose_closed_roots(self) -> bool:
        return False

    async def goto(self, url: str, *, fresh: bool) -> None:
        """Navigates by script if it can: a failure then never counts against the session."""
        self._asked = url
        owner = self._owner
        timeout = 0.0
        if owner.scripts_can_navigate is not False:
            if not self._handle.origin and site_of(url) in self._handle.user.strict_sites:
                await self._adopt_origin_of(url)
            await self._navigate_by_script(url)
            left = trio.current_effective_deadline() - trio.current_time()
            timeout = (
                math.inf if owner.scripts_can_navigate else min(_FIRST_NAVIGATION_SECONDS, left / 3)
            )
            with trio.move_on_after(timeout) as waiting:
                await self._wait_for_navigation()
                owner.scripts_can_navigate = True
            if owner.scripts_can_navigate and not waiting.cancelled_caught:
                return await self._reload_if_cached()
        began = trio.current_time()
        await self._open_by_gateway(url)
        if owner.scripts_can_navigate is None and trio.current_time() - began < timeout / 2:
            owner.scripts_can_navigate = False

    async def _navigate_by_script(self, url: str) -> None:
        with suppress(NavigatedAway):
            await script.run(self, "navigate", bool, url=url)

    async def _adopt_origin_of(self, url: str) -> None:
        """Gives the blank page that site's origin, or SameSite=Strict cookies would stay behind.

        The gateway's own navigation would send them, but three that fail destroy the session,
        and a download counts as failing.
        """
        await self._navigate_by_script(URL("/robots.txt", url).href)
        left = trio.current_effective_deadline() - trio.current_time()
        with trio.move_on_after(min(_ADOPT_ORIGIN_SECONDS, left / 4)):
            await self._wait_for_navigation()
        while True:
            await self._navigate_by_script(BLANK)
            with trio.move_on_after(1):
                while await self._url() not in (BLANK, None):
                    await trio.sleep(0.01)
                break
        if self._downloads:
            await self._handle.call("GET", "downloads", consume="true")

    async def _wait_for_navigation(self) -> None:
        # Not by evaluate, which would hold a slot for as long as the site takes to answer.
        interval = 0.01
        while (await self._url()) == BLANK and not self._downloads:
            await trio.sleep(interval)
            interval = min(interval * 1.3, 0.2)

    async def _reload_if_cached(self) -> None:
        """A page that we report as fresh must not be the browser's cached copy."""
        with suppress(NavigatedAway):
            arrival = await script.run(self, "arrive", _Arrival)
            self._may_sign_in |= arrival.may_have_strict_cookie
            for _ in range(_RELOAD_POLLS if arrival.leaving else 0):
                if await self.evaluate("performance.timeOrigin") != arrival.leaving:
                    break
                await trio.sleep(0.1)

    async def _open_by_gateway(self, url: str) -> None:
        blank = self._handle
        if not blank.tab_id:
            blank.user.remove_group(blank.group)
        handle = self._handle = self._owner.new_handle(self._session, risks_failing=True)
        if blank.tab_id:
            blank.close()
        try:
            await handle.create_at(url)
        except Rejected as error:
            raise navigation_failure(error.said, url, self._owner.guard, self._since) from None

    async def _url(self) -> str | None:
        stats = await self._handle.call("GET", "stats")
        self._downloads = stats.get("downloadsCount") or 0
        url = stats.get("url")
        if not url:
            listed = await self._group() or []
            url = next((t.get("url") for t in listed if t.get("tabId") == self._handle.tab_id), "")
        return url if url and isinstance(url, str) else None

    async def _group(self) -> list[Json] | None:
        with trio.move_on_after(_LISTING_SECONDS), suppress(Rejected):
            return await self._handle.tabs()
        return None

    async def reload_without_stuck_resources(self, seconds: float) -> int:
        return 0

    async def reload_without_blocking(self) -> bool:
        return False

    async def pause(self, seconds: float, *, paints: bool = True) -> None:
        await trio.sleep(seconds)

    async def location(self) -> Location:
        url = await self._url()
        self._last_url = url or ""
        if self._may_sign_in:
            self._handle.user.strict_sites |= {site_of(self._asked), site_of(url or BLANK)}
        return Location(url)

    def last_navigation(self) -> Location:
        return Location(None)

    async def has_site_database(self) -> bool:
        return True

    async def take_file(self) -> Response | None:
        await self._url()
        return await self._download() if self._downloads else None

    async def file_in_viewer(self) -> Response | None:
        try:
            await self._handle.call("POST", "fetch-current-resource")
        except Rejected as error:
            if error.status == 413:
                raise too_large("file", MAX_FILE_BYTES) from None
            return await self._fetch_in_another_tab()
        # The gateway hands over only PDFs here, whatever the file's name suggests.
        return replace(await self._download(), headers={"content-type": "application/pdf"})

    async def _fetch_in_another_tab(self) -> Response | None:
        """For other files than PDFs, which are all that the gateway itself hands over."""
        if not (url := await self._url()):
            return None
        handle = self._owner.new_handle(self._session)
        try:
            helper = GatewayTab(self._owner, self._session, handle, "read")
            await helper._adopt_origin_of(url)
            got = await script.run(helper, "file", script.Fetched, maxBytes=MAX_FILE_BYTES, url=url)
        finally:
            handle.close()
        if got.too_large:
            raise too_large("file", MAX_FILE_BYTES)
        headers = {"content-type": got.content_type}
        return None if got.body is None else Response(url, None, headers, got.body)

    async def _download(self) -> Response:
        listed = await self._handle.call(
            "GET", "downloads", includeData="true", consume="true", maxBytes=MAX_FILE_BYTES
        )
        download: Json = (listed.get("downloads") or [{}])[-1]
        given = str(download.get("url") or "")
        if self._handle.origin:
            await self._require_own_download(given)
        if download.get("dataSkipped"):
            raise too_large("file", MAX_FILE_BYTES)
        if "dataBase64" not in download:
            raise CamoufoxError("navigation_failed", "The download broke off. Try again.")
        # A blob has no address but that of the page which made it.
        url = given if given.startswith(("http://", "https://")) else await self._url()
        named = attachment(str(download.get("suggestedFilename") or ""))
        return Response(url, None, named, b64decode(download["dataBase64"]))

    async def _require_own_download(self, url: str) -> None:
        """Has the read repeated in a new tab if an earlier page may have begun the download."""
        own = (self._asked, await self._url() or "")
        if urldefrag(url).url not in (urldefrag(each).url for each in own):
            self._owner.popups.forbid(self._handle.origin)
            raise TabLost("gateway_error", "Another page's download got in the way. Try again.")

    def failure(self, state: PageState) -> CamoufoxError:
        # The page behind a login prompt is blank, and only the status is left.
        if state.status == 401:
            return http_failure(401, "")
        url = next(
            (u for u in (state.address, state.location) if u.startswith("http")), self._asked
        )
        return navigation_failure(state.error or "", url, self._owner.guard, self._since)

    def watch_requests(self, document: float) -> None:
        if self._network is None or self._network.document != document:
            self._network = NetworkWatch(self._owner.nursery, self._handle, document)

    def activity(self) -> Activity:
        return self._network.activity() if self._network else Activity()

    def requested(self) -> list[str]:
        return []

    async def keep_alive(self) -> None:
        """The gateway closes idle tabs, and this is the cheapest call that it counts as use."""
        while not self._released.is_set():
            with trio.move_on_after(_KEEP_ALIVE_SECONDS):
                return await self._released.wait()
            with suppress(CamoufoxError):
                await self._handle.call("GET", "downloads")

    def release(self, *, clean: bool) -> None:
        self._released.set()
        can_open_popup = clean and self._is_read and self._owner.scripts_can_navigate
        self._owner.release_tab(self._handle, self._last_url if can_open_popup else "")
