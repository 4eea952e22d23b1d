"""Gives a call a tab or a plain HTTP request, within its fair share."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import (
    AbstractContextManager,
    AsyncExitStack,
    ExitStack,
    asynccontextmanager,
    nullcontext,
)
from math import inf
from typing import TypeVar

import trio
from msgspec.structs import replace

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.guarded_tab import GuardedTab
from camoufoxd.browser.interface import Browser, Location, Screen, TabLost, TabPurpose
from camoufoxd.browser.site_settings import require_sendable
from camoufoxd.browser.switch import Browsers
from camoufoxd.call import Call, queue_seconds
from camoufoxd.content.limits import MAX_FILE_BYTES, MAX_HTML_BYTES
from camoufoxd.guard.fetch import Fetcher, StreamedResponse
from camoufoxd.guard.guard import Guard
from camoufoxd.guard.policy import public_to_private
from camoufoxd.loading.backoff import HostBackoff, retry_after_short_pause
from camoufoxd.loading.crawl_cookies import CrawlCookies
from camoufoxd.loading.fair_limiter import FairLimiter, HostLoads
from camoufoxd.state.sessions import Session, Sessions
from camoufoxd.web.response import Response, is_html
from camoufoxd.web.tokens import may_hold_token
from camoufoxd.web.urls import Destination, host_of, parse

T = TypeVar("T")

# A request that waits on the network costs only a socket. It is large bodies that need memory.
_MAX_FETCHES = 64
_MAX_LARGE_BODIES = 8
_SMALL_BYTES = 2 * 2**20
# A browser that hangs must not hold up a plain request.
_COLLECT_SECONDS = 1


class WebClient:
    def __init__(self, guard: Guard, browsers: Browsers, sessions: Sessions) -> None:
        self._guard = guard
        self._browsers = browsers
        self._sessions = sessions
        self._fetcher = Fetcher(guard)
        hosts = HostLoads()
        self.tabs = FairLimiter(hosts)
        self._fetches = FairLimiter(hosts, "connection")
        self._large_bodies = FairLimiter(what="place for a large answer")
        self.backoff = HostBackoff()
        self.crawl_cookies = CrawlCookies()

    async def prepare_browser(
        self, call: Call, destination: Destination, limit: trio.CancelScope
    ) -> Call:
        """Stops the clock of `limit` while a browser is being found or downloaded.

        Returns the call to go on with, which spares `in_tab` doing this again.
        """
        _require_openable(call, destination)
        async with self._browsers.use(call.snapshot) as browser:
            seconds_left = limit.deadline - trio.current_time()
            limit.deadline = inf
            try:
                await browser.prepare(call.progress)
            finally:
                limit.deadline = trio.current_time() + seconds_left
            return replace(call, prepared_browser=browser)

    async def in_tab(
        self,
        call: Call,
        destination: Destination,
        work: Callable[[GuardedTab], Awaitable[T]],
        *,
        session: str = "",
        purpose: TabPurpose = "read",
        fresh: bool = False,
        screen: Screen | None = None,
        admit: Callable[[Browser], AbstractContextManager[object]] = nullcontext,
    ) -> T:
        """Runs `work` on a tab that has gone to `destination`, again if the tab is lost.

        The caller sets the time limit. `admit` may refuse the call once its browser is known.
        """

        async def attempt(may_wait: bool) -> T:
            self.backoff.check(url, is_open_page=purpose == "page")
            async with self.tabs.take(
                call.clients, browser.max_reads, queue_seconds(), host_of(url)
            ):
                retries = 0
                while True:
                    self.backoff.check(url, is_open_page=purpose == "page")
                    try:
                        async with self._tab(call, browser, session, purpose, url) as tab:
                            if screen:
                                await tab.tab.set_screen(screen)
                            await self._navigate(tab, url, purpose, fresh=fresh, may_wait=may_wait)
                            return await work(tab)
                    except TabLost as lost:
                        retries += 1
                        if retries > lost.retries:
                            raise

        url = destination.url
        _require_openable(call, destination)
        self._note_visit(call, session, [url], set())
        if purpose == "page" and not session:
            self.crawl_cookies.clear()
        async with self._browsers.use(call.snapshot) as browser:
            if browser is not call.prepared_browser:
                await browser.prepare(call.progress)
            await self._guard.check_allowed(destination.host, destination.port)
            with admit(browser), self._sessions.holding(session):
                return await retry_after_short_pause(call, attempt)

    @asynccontextmanager
    async def _tab(
        self, call: Call, browser: Browser, session: str, purpose: TabPurpose, url: str
    ) -> AsyncIterator[GuardedTab]:
        """Owns a tab until the block ends, unless an open page takes it over."""
        call.progress("Opening the page")
        opened = await browser.open(await self._sessions.get(session), purpose, url)
        with ExitStack() as owner:
            tab = GuardedTab(opened, self._guard, browser.name, owner)
            try:
                yield tab
            finally:
                last = opened.last_navigation()
                self._note_visit(call, session, last.hops, last.identified_to or set(), tab.visited)

    async def _navigate(
        self, tab: GuardedTab, url: str, purpose: TabPurpose, *, fresh: bool, may_wait: bool
    ) -> None:
        try:
            await tab.tab.goto(url, fresh=fresh)
        except CamoufoxError as error:
            if error.code != "http_error":
                raise
            # An open page is of use whatever its status: it can be reloaded, or go elsewhere.
            if purpose != "page":
                self._record_backoff(tab.tab.last_navigation(), url, may_wait)
                raise
        self._record_backoff(tab.tab.last_navigation(), url, may_wait)

    async def whole(self, call: Call, streamed: StreamedResponse) -> Response:
        limit = MAX_HTML_BYTES if is_html(streamed.head.content_type) else MAX_FILE_BYTES
        if await streamed.fits(_SMALL_BYTES):
            return await streamed.whole(limit)
        async with self._large_bodies.take(call.clients, _MAX_LARGE_BODIES, queue_seconds()):
            return await streamed.whole(limit)

    @asynccontextmanager
    async def stream(
        self,
        call: Call,
        url: str,
        *,
        session: str | None = None,
        follow: bool = True,
        trusted: bool = False,
        headers: Mapping[str, str] | None = None,
    ) -> AsyncIterator[StreamedResponse]:
        """A plain request, as `Fetcher.open` makes it. The caller sets the time limit.

        With no `session` it has no cookies and ignores backoff: that is for search, which paces
        each engine itself and has others to turn to.
        """

        @asynccontextmanager
        async def slot(to: Destination) -> AsyncIterator[None]:
            check(to.url)
            async with self._fetches.take(
                call.clients, _MAX_FETCHES, queue_seconds(), host_of(to.url)
            ):
                check(to.url)
                yield

        def check(url: str) -> None:
            if session is not None:
                self.backoff.check(url)

        async def attempt(may_wait: bool) -> StreamedResponse:
            async with AsyncExitStack() as request:
                streamed = await request.enter_async_context(
                    self._fetcher.open(
                        url,
                        follow=follow,
                        trusted=trusted,
                        headers=headers,
                        cookies=cookies,
                        slot=slot,
                        sites=call.config.sites,
                        check=call.policy.require_on_sites,
                    )
                )
                if session is not None:
                    head = streamed.head
                    self._note_visit(call, session, head.hops, head.identified_to or set())
                    self._record_backoff(head, url, may_wait)
                held.push_async_exit(request.pop_all())
                return streamed

        async with AsyncExitStack() as held:
            cookies = None
            if session is not None:
                held.enter_context(self._sessions.holding(session))
                cookies = (await self._session_for(call, parse(url), session)).cookies
            yield await retry_after_short_pause(call, attempt)

    async def refuse_public_to_private(self, url: str, named_by: str) -> None:
        """For an address that a site chose, which the guard would take for the caller's own."""
        to, source = parse(url), parse(named_by)
        is_private = await self._guard.needs_allow_hosts(to.host, to.port)
        if is_private and not await self._guard.needs_allow_hosts(source.host, source.port):
            raise public_to_private()

    async def _session_for(self, call: Call, destination: Destination, name: str) -> Session:
        """A new session may push out another, so a call that will be refused does not get one."""
        if name:
            call.policy.check(destination.host, destination.port)
            await self._guard.check_allowed(destination.host, destination.port)
        session = await self._sessions.get(name)
        # A tab may have signed in just now. A crawl's own tabs hand their cookies over instead.
        if self._browsers.current and not call.is_crawl:
            with trio.move_on_after(_COLLECT_SECONDS):
                await self._browsers.current.collect(session)
        return session

    def _record_backoff(self, answer: Response | Location, asked: str, may_wait: bool) -> None:
        """Raises only if the request will be repeated. Otherwise the body may say why it failed."""
        url = answer.hops[-1] if answer.hops else asked
        pause = self.backoff.record(url, answer.status, answer.headers)
        if pause and may_wait and pause.is_short:
            raise pause

    def _note_visit(
        self,
        call: Call,
        session: str,
        hops: list[str],
        identified_to: set[str],
        others: Iterable[str] = (),
    ) -> None:
        """Only a crawl's own, anonymous loads are sure not to have signed the session in."""
        if session:
            return
        is_anonymous = call.is_crawl and self.crawl_cookies.account_for(identified_to)
        if not is_anonymous or any(map(may_hold_token, hops)):
            self.crawl_cookies.forget([*hops, *others])


def _require_openable(call: Call, destination: Destination) -> None:
    """The refusals that need no lookup, and so come before any browser starts."""
    require_sendable(call.config, destination.url)
    call.policy.check(destination.host, destination.port)
