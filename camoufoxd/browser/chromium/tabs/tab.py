"""A local tab, for as long as one read or one open page has it."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.chromium.contexts import Contexts
from camoufoxd.browser.chromium.tabs import inspecting
from camoufoxd.browser.chromium.tabs.closed_roots import expose_closed_roots
from camoufoxd.browser.chromium.tabs.target import DevToolsTarget
from camoufoxd.browser.failures import http_failure, navigation_failure
from camoufoxd.browser.interface import (
    Activity,
    Location,
    Log,
    NavigatedAway,
    NetworkChanged,
    SessionData,
    failure_lines,
)
from camoufoxd.browser.page.page_state import PageState
from camoufoxd.browser.page.script import stored
from camoufoxd.guard.guard import Guard
from camoufoxd.web.response import Response
from camoufoxd.web.tokens import may_hold_token
from camoufoxd.web.urls import host_of
from camoufoxd.web.whatwg import URL

_SHOWS_A_PAGE = (
    "/^(http|data|about:srcdoc)/.test(location.href) && /html|plain/.test(document.contentType)"
)


class LocalFrame:
    sees_into_frames = True

    def __init__(self, target: DevToolsTarget, session: str, frame_id: str) -> None:
        self._target = target
        self._session = session
        self._frame_id = frame_id

    async def evaluate(self, expression: str) -> Any:
        return await self._target.evaluate(self._session, self._frame_id, expression, by_value=True)

    async def give_files(self, files: list[str]) -> None:
        """To the file input that was last aimed at."""
        aimed = f"{stored('aimed')}.target.element"
        element = await self._target.evaluate(self._session, self._frame_id, aimed, by_value=False)
        await self._target.call(
            "DOM.setFileInputFiles", self._session, objectId=element, files=files
        )

    async def frame(self, index: int) -> "LocalFrame | None":
        target, session = self._target, self._session
        element = await target.evaluate(
            session, self._frame_id, f"{stored('frames')}?.[{index}]", by_value=False
        )
        if element is None:
            return None
        node = (await target.call("DOM.describeNode", session, objectId=element))["node"]
        if "frameId" not in node:
            return None
        inner = LocalFrame(
            target, target.frame_sessions.get(node["frameId"], session), node["frameId"]
        )
        return inner if await inner.evaluate(_SHOWS_A_PAGE) else None

    def is_blocked(self, url: str) -> bool:
        blocking = self._target.traffic.blocking
        return blocking is not None and host_of(url) in blocking.trackers

    async def expose_closed_roots(self) -> bool:
        return await expose_closed_roots(self._target, self._session, self._frame_id)


class LocalTab(LocalFrame):
    lacks_cookies = False
    dials_through_guard = True

    def __init__(
        self,
        target: DevToolsTarget,
        guard: Guard,
        contexts: Contexts,
        profile: SessionData,
        on_release: Callable[[DevToolsTarget, bool], None],
    ) -> None:
        super().__init__(target, target.session, target.id)
        self._guard = guard
        self._on_release = on_release
        self._contexts = contexts
        self._profile = profile
        self._since = trio.current_time()

    async def goto(self, url: str, *, fresh: bool) -> None:
        target = self._target
        was_blank = target.url == "about:blank"
        url = target.traffic.credentials.take_from(url)
        fresh |= bool(target.traffic.credentials.logins)
        target.traffic.admission.allow_navigation(url)
        if target.traffic.blocking and may_hold_token(url):
            # It may work only once, so it could not be loaded again if blocking left it empty.
            target.traffic.blocking.allow_trackers()
        target.prefer_network(url, fresh=fresh)
        try:
            answer = await target.navigate(url)
            if answer.get("isDownload") and target.traffic.outcome is None:
                # It had no content type, and the browser found that it is not a page.
                target.traffic.takes_untyped = True
                answer = await target.navigate(url)
        except NavigatedAway:
            answer = {"errorText": "refused"}
        if target.traffic.outcome is not None:
            return
        if reason := answer.get("errorText"):
            raise self._failure(reason)
        # Makes the isolated world while the page still waits for its scripts and styles.
        with suppress(NavigatedAway):
            await self.evaluate("0")
        if was_blank:
            # Or "back" would lead to the blank page that the tab was parked on.
            target.devtools.post(target.session, "Page.resetNavigationHistory")
        await target.wait_for(lambda: target.url != "about:blank", 0.5)
        # Looking at a page that loads at once would only slow it.
        await target.wait_for(lambda: target.is_parsed, 0.12)

    async def reload_without_stuck_resources(self, seconds: float) -> int:
        target = self._target
        if stuck := target.traffic.admission.stuck(seconds):
            # A request that is out cannot be failed, so the page loads again without it.
            target.traffic.admission.given_up |= stuck
            await self._reload()
        return len(stuck)

    async def reload_without_blocking(self) -> bool:
        blocking = self._target.traffic.blocking
        if not (blocking and blocking.trackers):
            return False
        blocking.allow_trackers()
        await self._reload()
        return True

    async def _reload(self) -> None:
        target = self._target
        loads = target.documents
        with suppress(NavigatedAway):
            await target.call("Page.stopLoading")
            await target.call("Page.reload")
        await target.wait_for(lambda: target.documents != loads, 2)

    async def pause(self, seconds: float, *, paints: bool = True) -> None:
        if paints:
            self._target.set_painting(True)
        await self._target.next_milestone(seconds)

    async def location(self) -> Location:
        if self._target.closed_with:
            raise self._target.closed_with
        return self.last_navigation()

    def last_navigation(self) -> Location:
        traffic = self._target.traffic
        return Location(
            self._target.url,
            traffic.status,
            traffic.hops,
            traffic.headers,
            traffic.identified_to,
            traffic.refused_hosts,
        )

    async def has_site_database(self) -> bool:
        origin = URL(self._target.url).origin
        with suppress(NavigatedAway):
            used = await self._target.call("Storage.getUsageAndQuota", origin=origin)
            return bool(used["usage"])
        # A tab that was given a file shows no site.
        return self._target.url != "about:blank"

    async def take_file(self) -> Response | None:
        traffic = self._target.traffic
        while traffic.is_downloading and not self._target.closed_with:
            await trio.sleep(0.02)
        if traffic.was_interrupted and self._target.purpose == "read":
            raise NetworkChanged
        outcome, traffic.outcome = traffic.outcome, None
        if isinstance(outcome, CamoufoxError):
            raise outcome
        return outcome

    async def file_in_viewer(self) -> None:
        return None

    def failure(self, state: PageState) -> CamoufoxError:
        return self._failure(self._target.traffic.error or state.error or "", state.address)

    def _failure(self, reason: str, url: str = "") -> CamoufoxError:
        traffic = self._target.traffic
        status = traffic.status or 0
        # The browser shows a page of its own for an error that has no body.
        if status >= 400 and ("RESPONSE" in reason or "AUTH" in reason):
            return http_failure(status, "")
        if status in (204, 205) and "ERR_ABORTED" in reason:
            return CamoufoxError("empty_page", f"The site answered HTTP {status}, with no content.")
        url = traffic.hops[-1] if traffic.hops else url
        return navigation_failure(reason, url, self._guard, self._since)

    def watch_requests(self, document: float) -> None:
        """DevTools reports them all anyway."""

    def activity(self) -> Activity:
        return self._target.traffic.pending.activity()

    def requested(self) -> list[str]:
        traffic = self._target.traffic
        requested, traffic.requested = traffic.requested, []
        return requested

    async def log(self) -> Log:
        requests = self._target.traffic.recorder.of_present_document()
        return Log([*await inspecting.console_of(self._target), *failure_lines(requests)])

    def release(self, *, clean: bool) -> None:
        self._on_release(self._target, clean)
