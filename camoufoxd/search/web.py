"""What a search needs of the daemon: plain HTTP, tabs and workers, within one call's share."""

from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar, TypeVarTuple

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.failures import status_of
from camoufoxd.browser.guarded_tab import GuardedTab
from camoufoxd.call import Call
from camoufoxd.content.html.dom import decode_html
from camoufoxd.guard.guard import Guard
from camoufoxd.loading.web_client import WebClient
from camoufoxd.search.ddgs_route import ask_with_ddgs
from camoufoxd.search.engine import EnginePage
from camoufoxd.web.response import Response
from camoufoxd.web.urls import endpoint, parse
from camoufoxd.workers.pool import Workers

T = TypeVar("T")
Args = TypeVarTuple("Args")


class Web:
    """Loads return any status, and fail with `CamoufoxError`."""

    def __init__(self, call: Call, web_client: WebClient, workers: Workers, guard: Guard) -> None:
        self._call = call
        self._web_client = web_client
        self._workers = workers
        self._guard = guard
        self.can_fetch = call.config.allows_plain_http

    async def fetch(
        self,
        url: str,
        *,
        follow: bool = True,
        trusted: bool = False,
        headers: Mapping[str, str] | None = None,
    ) -> EnginePage:
        """`trusted` is for the user's own address: it may be private, and needs no `can_fetch`."""
        async with self._web_client.stream(
            self._call, url, follow=follow, trusted=trusted, headers=headers
        ) as streamed:
            response = await self._web_client.whole(self._call, streamed)
        return await self._decoded(response)

    async def ask_with_ddgs(
        self, name: str, url: str, query: str, parameters: Mapping[str, str]
    ) -> EnginePage:
        """The page that ddgs gets from its engine `name`, with `parameters` added to its own."""
        return await ask_with_ddgs(self._guard, name, url, query, parameters)

    async def _decoded(self, response: Response) -> EnginePage:
        body = await self._workers.run(decode_html, response.body, response.content_type)
        return EnginePage(response.url, response.status, body, response.location)

    async def render(self, url: str, *, ready: str | None = None) -> EnginePage:
        """The DOM of a tab, once the page has settled or the selector `ready` matches."""

        async def work(guarded_tab: GuardedTab) -> EnginePage:
            raw = await guarded_tab.capture(self._call, selector=ready, plain=True)
            if raw.html is None:
                return await self._decoded(raw.response)
            return EnginePage(raw.response.url, raw.response.status, raw.html)

        try:
            return await self._in_tab(url, work)
        except CamoufoxError as error:
            # An error with no body, which may be how an engine says "too many".
            if status := status_of(error):
                return EnginePage(url, status, "")
            raise

    async def land(self, url: str) -> str:
        """Where a tab ends up after leaving the host of `url`."""

        async def work(guarded_tab: GuardedTab) -> str:
            landed = (await guarded_tab.location(self._call)).url
            if not landed or endpoint(landed) == endpoint(url):
                outcome = await guarded_tab.settled(self._call)
                place = (
                    outcome
                    if isinstance(outcome, Response)
                    else await guarded_tab.location(self._call)
                )
                landed = place.url
            guarded_tab.is_reusable = False
            return landed or url

        return await self._in_tab(url, work)

    async def _in_tab(self, url: str, work: Callable[[GuardedTab], Awaitable[T]]) -> T:
        """A pinned agent must not search with the shared session's sign-ins."""
        call = self._call
        return await self._web_client.in_tab(call, parse(url), work, session=call.pinned_to)

    async def compute(self, function: Callable[[*Args], T], *args: *Args) -> T:
        return await self._workers.run(function, *args)

    def progress(self, message: str) -> None:
        self._call.progress(message)
