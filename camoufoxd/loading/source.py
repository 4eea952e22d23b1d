"""Where a page comes from: the repository if it may, or else one load for all who ask."""

from collections.abc import Awaitable, Callable, Set
from typing import NamedTuple

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.failures import status_of
from camoufoxd.call import Call
from camoufoxd.loading.client_choice import ClientChoice
from camoufoxd.loading.page_loader import PageLoader
from camoufoxd.loading.plain_client import NeedsBrowser
from camoufoxd.loading.repository import PageKey, PageRepository, page_key
from camoufoxd.loading.request import PageRequest, PageResult
from camoufoxd.loading.single_flight import SingleFlight
from camoufoxd.notes.loading import offsets_moved
from camoufoxd.web.response import GONE
from camoufoxd.web.sites import site_of
from camoufoxd.web.urls import is_route


class LoadKey(NamedTuple):
    page: PageKey
    # Only callers who would accept the same answers may share a plain attempt.
    is_attempt: bool
    accepts_unrendered: bool


class PageSource:
    def __init__(
        self, pages: PageRepository, loads: SingleFlight[LoadKey, PageResult], loader: PageLoader
    ) -> None:
        self._pages = pages
        self._loader = loader
        self._client_choice = ClientChoice()
        self.loads = loads

    async def get(
        self, call: Call, request: PageRequest, pace: Callable[[], Awaitable[None]] | None = None
    ) -> PageResult:
        """`pace` is awaited before the site is asked."""
        call.policy.check(request.destination.host, request.destination.port)
        if result := await self._pages.lookup(call, request):
            return result
        if pace:
            await pace()
        # Another caller may have loaded it meanwhile.
        if result := self._pages.lookup_in_memory(call, request):
            return result
        with call.time_limit() as limit:
            result = await self._try_plain_request(call, request)
            if result is None:
                call = await self._loader.prepare(call, request, limit)
                result = await self._load_once(call, request, is_attempt=False)
        self._client_choice.record_kind(request, is_file=result.page.facts.is_file)
        # A shared load may have begun under a looser policy.
        result.page.check(call.policy)
        if request.is_continuation:
            return PageResult(result.page, [*result.notes, offsets_moved()])
        return result

    def invalidate(self, session: str, sites: Set[str] | None) -> None:
        """Also keeps the loads under way from being joined or saved."""
        self._pages.invalidate(session, sites)
        self.loads.disown(
            lambda key: (
                key.page.session == session
                and (sites is None or site_of(key.page.address) in sites)
            )
        )

    async def _try_plain_request(self, call: Call, request: PageRequest) -> PageResult | None:
        """None if it is the browser's turn."""
        if not self._client_choice.is_plain(call, request):
            return None
        try:
            result = await self._load_once(call, request, is_attempt=True)
        except NeedsBrowser:
            result = None
        self._client_choice.record(request, needed_browser=result is None)
        return result

    async def _load_once(self, call: Call, request: PageRequest, *, is_attempt: bool) -> PageResult:
        async def load(shared: Call) -> PageResult:
            old_copy = await self._pages.copy_to_revalidate(shared, request)
            try:
                return await self._loader.load(shared, request, old_copy, is_attempt=is_attempt)
            except CamoufoxError as error:
                if status_of(error) in GONE:
                    self._pages.remove_gone(shared, request)
                raise

        def save(result: PageResult) -> None:
            self._pages.save(call, request, result.page)

        fragment = request.destination.fragment
        plain_page = page_key(call, request, "")
        route_page = page_key(call, request, fragment)
        plain_key = LoadKey(plain_page, is_attempt, is_attempt and request.is_for_index)
        route_key = plain_key._replace(page=route_page)
        if request.fresh:
            self.loads.disown(lambda key: key.page in (plain_page, route_page))
            self._pages.discard_from_memory(call, request)
        # Whether any other fragment is a route shows only once the page has loaded.
        key = route_key if is_route(fragment) else plain_key
        is_shared = not (request.wait_for or request.options.refs)
        result = await self.loads.get(key, load, save, call, shared=is_shared)
        while not result.page.serves(fragment):
            result = await self.loads.get(route_key, load, save, call)
        return result
