"""Plain requests on a gateway, which must carry them all: `fetch` in a tab that is on the site."""

import logging
from contextlib import suppress
from math import inf

import trio

from camoufox_client.wire import CamoufoxError, Wire
from camoufoxd.browser.guarded_tab import GuardedTab
from camoufoxd.browser.interface import NavigatedAway
from camoufoxd.browser.page import script
from camoufoxd.call import Call
from camoufoxd.content.limits import MAX_FILE_BYTES, too_large
from camoufoxd.loading.web_client import WebClient
from camoufoxd.web.response import Response
from camoufoxd.web.urls import parse
from camoufoxd.web.whatwg import URL

log = logging.getLogger(__name__)

_IDLE_SECONDS = 1
_REQUEST_SECONDS = 10
# A gateway runs three scripts at once for a session, so this leaves one to other agents.
_MAX_REQUESTS = 2


class _Answer(Wire):
    url: str
    status: int
    headers: dict[str, str]
    file: script.Fetched


class _SiteTab:
    def __init__(self) -> None:
        self.opened = trio.Event()
        # None until it has opened, and after it has failed.
        self.tab: GuardedTab | None = None
        self.users = 0
        self.last_used = trio.current_time()

    @property
    def is_needed(self) -> bool:
        is_recent = trio.current_time() - self.last_used < _IDLE_SECONDS
        return bool(self.users or (self.tab and is_recent))


class SiteTabs:
    def __init__(self, nursery: trio.Nursery, web_client: WebClient) -> None:
        self._nursery = nursery
        self._web_client = web_client
        # By origin, session and gateway.
        self._tabs: dict[tuple[str, str, str], _SiteTab] = {}
        self._requests = trio.Semaphore(_MAX_REQUESTS)

    async def fetch(self, call: Call, url: str, session: str | None) -> Response:
        """With no `session`, no cookies are sent."""
        self._web_client.backoff.check(url)
        key = URL(url).origin, session or "", call.config.vantage
        if key not in self._tabs:
            self._tabs[key] = _SiteTab()
            self._nursery.start_soon(self._hold, call, key)
        site = self._tabs[key]
        site.users += 1
        try:
            await site.opened.wait()
            async with self._requests:
                answer = await _ask(site, url, is_anonymous=session is None)
        finally:
            site.users -= 1
            site.last_used = trio.current_time()
        if answer is None:
            raise CamoufoxError("navigation_failed", "The gateway's tab could not fetch this.")
        if answer.file.body is None:
            raise too_large("file", MAX_FILE_BYTES)
        self._web_client.backoff.record(url, answer.status, answer.headers)
        return Response(
            answer.url,
            answer.status,
            answer.headers,
            answer.file.body,
            hops=list(dict.fromkeys([url, answer.url])),
            identified_to=set() if session is None else None,
        )

    async def _hold(self, call: Call, key: tuple[str, str, str]) -> None:
        async def lend(tab: GuardedTab) -> None:
            await tab.location(call)
            limit.deadline = inf
            site.tab = tab
            site.opened.set()
            while site.is_needed:
                await trio.sleep(_IDLE_SECONDS / 4)

        origin, session, _ = key
        site = self._tabs[key]
        try:
            # robots.txt gives the tab the site's origin, and has no scripts.
            with call.time_limit(call.timeout / 3) as limit, suppress(NavigatedAway):
                destination = parse(f"{origin}/robots.txt")
                await self._web_client.in_tab(call, destination, lend, session=session)
        except CamoufoxError as error:
            log.debug("No tab could be had for plain requests: %s", error.code)
        except Exception:  # It would end the daemon.
            log.exception("A tab for plain requests failed")
        finally:
            del self._tabs[key]
            site.tab = None
            site.opened.set()


async def _ask(site: _SiteTab, url: str, *, is_anonymous: bool) -> _Answer | None:
    if site.tab is None:
        return None
    try:
        answer: _Answer | None = await script.run(
            site.tab.tab,
            "plain_request",
            _Answer | None,
            url=url,
            isAnonymous=is_anonymous,
            maxBytes=MAX_FILE_BYTES,
            timeoutMs=_REQUEST_SECONDS * 1000,
        )
    except (CamoufoxError, NavigatedAway):
        site.tab = None
        return None
    # A page's scripts could have replaced `fetch`, and named any address.
    is_own = answer and answer.url.startswith(f"{URL(url).origin}/")
    return answer if is_own else None
