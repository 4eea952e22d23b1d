"""The pages that one `gather` reads, and how far it has come. It may take several calls."""

import logging
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from math import inf

import trio

from camoufox_client.wire import CamoufoxError, Error
from camoufoxd.browser.failures import status_of
from camoufoxd.loading.request import PageResult
from camoufoxd.notes import gather as notes
from camoufoxd.state import clock
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.web.urls import host_of

log = logging.getLogger(__name__)

Load = Callable[["JobPage"], Awaitable[PageResult]]

_MAX_HELD_BYTES = 256 * 2**20
_POLL_SECONDS = 0.25
# One client gets no more of a host's places, and a load that queued would spend its time there.
_MAX_LOADS_ON_A_HOST = 5
# A page that had this share of a call's time would do no better in the next call.
_TIMEOUT_SHARE = 0.7


@dataclass(eq=False)
class JobPage:
    url: str
    # No unrendered copy will do for it.
    must_render: bool = False
    # It is wanted for the links in its source, so no rendered copy will do.
    is_for_source: bool = False
    page: LoadedPage | None = None
    error: Error | None = None
    # Another try would fail in the same way.
    is_dead: bool = False
    from_cache: bool = False
    loaded_at: float = 0
    # Set only while it is loading, and not while it waits for its turn.
    began: float | None = None
    # It turned out to repeat another page, or to lie outside the site.
    is_dropped: bool = False

    @cached_property
    def host(self) -> str:
        return host_of(self.url if "://" in self.url else f"https://{self.url}")

    @property
    def is_done(self) -> bool:
        return bool(self.page or self.error or self.is_dropped)

    def take(self, result: PageResult) -> None:
        self.page = result.page
        self.from_cache = result.age_ms is not None
        self.loaded_at = clock.now() - (result.age_ms or 0) / 1000


class GatherJob:
    """Loads a fixed list of pages. `Crawl` overrides the last three methods to find more."""

    def __init__(
        self, nursery: trio.Nursery, urls: list[str], max_loads: int, asked_pages: int | None = None
    ) -> None:
        self._nursery = nursery
        self.max_loads = max_loads
        # The call's `maxPages`.
        self.asked_pages = asked_pages
        self.items = [JobPage(url) for url in urls[:asked_pages]]
        self.fixed_notes: list[str] = []
        self.held_bytes = 0
        # When it was first found to have nothing left to load.
        self.finished_at: float | None = None
        self._loads: dict[JobPage, trio.CancelScope] = {}
        self._load_ended = trio.lowlevel.ParkingLot()

    @property
    def pending(self) -> int:
        return sum(not item.is_done for item in self.items)

    @property
    def listed(self) -> list[JobPage]:
        """The pages that the answer lists."""
        return self.items

    @property
    def hosts(self) -> set[str]:
        reached = {host_of(item.page.url) for item in self.items if item.page}
        return reached | {item.host for item in self.items}

    def notes(self) -> list[str]:
        return self.fixed_notes

    async def run(self, load: Load, progress: Callable[[str], None]) -> None:
        """Until all is read. If it is cancelled its loads go on, and the next `run` takes over."""
        too_long = (trio.current_effective_deadline() - trio.current_time()) * _TIMEOUT_SHARE
        waiting = [item for item in self.items if not item.is_done and item not in self._loads]
        reported_at = -inf
        try:
            while True:
                self.process_loaded()
                self._start_loads(waiting, load)
                if not self._loads:
                    return
                if trio.current_time() - reported_at >= _POLL_SECONDS:
                    reported_at = trio.current_time()
                    done = sum(item.is_done and not item.is_dropped for item in self.items)
                    progress(f"Read {done} of {done + self.pending} pages")
                with trio.move_on_after(_POLL_SECONDS):
                    await self._load_ended.park()
        finally:
            for item, scope in self._loads.items():
                if item.began is not None and trio.current_time() - item.began >= too_long:
                    item.error = Error("timeout", "The page did not load in time. Try `read`.")
                    scope.cancel()

    def stop(self) -> None:
        """Ends the loads under way. Their pages are pending again."""
        for scope in self._loads.values():
            scope.cancel()

    def _start_loads(self, waiting: list[JobPage], load: Load) -> None:
        while len(self._loads) < self.max_loads:
            if self.held_bytes > _MAX_HELD_BYTES:
                self.give_up(waiting)
            busy = Counter(item.host for item in self._loads)
            item = next((each for each in waiting if busy[each.host] < _MAX_LOADS_ON_A_HOST), None)
            if item:
                waiting.remove(item)
            elif not (item := self.discover()):
                return
            item.began = trio.current_time()
            self._loads[item] = trio.CancelScope()
            self._nursery.start_soon(self._run_load, item, load)

    async def _run_load(self, item: JobPage, load: Load) -> None:
        try:
            with self._loads[item]:
                await self._load_until_done(item, load)
        except Exception:  # It would end the daemon.
            log.exception("A page could not be gathered")
            item.error = Error("internal_error", "A fault in camoufoxd. Try `read`.")
        finally:
            item.began = None
            del self._loads[item]
            self._load_ended.unpark_all()

    async def _load_until_done(self, item: JobPage, load: Load) -> None:
        while not item.is_done:
            try:
                result = await load(item)
            except CamoufoxError as error:
                if error.code == "busy":
                    await trio.sleep(_POLL_SECONDS)
                else:
                    item.error = Error(error.code, error.message)
                    item.is_dead = _is_lasting(error)
                continue
            item.take(result)
            self.held_bytes += result.page.size()

    def process_loaded(self) -> None:
        """Called whenever more pages may have loaded."""

    def discover(self) -> JobPage | None:
        """Adds a further page to `items`, if there is one to load now."""
        return None

    def give_up(self, waiting: list[JobPage]) -> None:
        """Called when the job holds too much text to load any more."""
        while waiting:
            waiting.pop().error = Error("too_large", notes.too_much_text())


def _is_lasting(error: CamoufoxError) -> bool:
    status = status_of(error) or 0
    if error.code == "http_error":
        return status < 500 and status not in (408, 429)
    return error.code in ("unreadable_content", "too_large", "empty_page")
