"""Decides when a tab's paused requests may go on.

It limits how many are in flight, and keeps public pages from hosts of `network.allowHosts`.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import ClassVar, NamedTuple
from weakref import WeakSet

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.chromium.devtools import Params
from camoufoxd.guard.guard import Guard
from camoufoxd.guard.policy import public_to_private
from camoufoxd.web.urls import as_pages_see_it, endpoint

# All tabs share the browser's connections to the guard, about 200, and its six to a host.
_CONNECTIONS_TO_A_HOST = 6
_MAX_CONNECTIONS = 24
# Once all tabs together use so many, each gets fewer.
_CROWDED = 96
_MAX_CONNECTIONS_IF_CROWDED = 4
_MAX_DATA_TO_A_HOST = 4
_MAX_IN_FLIGHT = 64
_MAX_QUEUED = 2000
_DATA = ("Fetch", "XHR", "EventSource", "Ping", "Other")
_BLOCKING = ("Script", "Stylesheet")
# A request that is older is waiting on the network, and not on the processor.
_SLOW_SECONDS = 0.15
# How long to wait for a request to be announced: usually, and on a page that has workers.
_ANNOUNCING_SECONDS = 5
_WORKER_SECONDS = 0.1

Endpoint = tuple[str, int] | None


class _Request(NamedTuple):
    url: str
    kind: str
    to: Endpoint
    began: float


class Admission:
    _in_use: ClassVar[WeakSet["Admission"]] = WeakSet()

    def __init__(self, guard: Guard, nursery: trio.Nursery, main_frame: str) -> None:
        self._guard = guard
        self._nursery = nursery
        self._main_frame = main_frame
        # Requests that a Network event has announced. A worker's never are, nor is their end.
        self._announced: dict[str, _Request] = {}
        self._in_flight: dict[str, _Request] = {}
        self._queued: dict[str, tuple[_Request, Callable[[], None]]] = {}
        self._multiplexed: set[Endpoint] = set()
        # What the agent asked for, and whether the tab shows a page of an allowed host.
        self._asked: set[str] = set()
        self.is_inside = False
        self._public_frames: set[str] = set()
        self.given_up: set[str] = set()
        self._has_ended = self.has_workers = False
        self._in_use.add(self)

    def on_event(self, name: str, params: Params) -> None:
        request = params.get("requestId", "")
        if name == "Network.requestWillBeSent" and len(self._announced) < 2 * _MAX_QUEUED:
            url = params["request"]["url"]
            if url.startswith("http"):
                now = trio.current_time()
                self._announced[request] = _Request(url, params.get("type", ""), endpoint(url), now)
        elif name == "Network.responseReceived" and request in self._announced:
            if params["response"].get("protocol") == "h2":
                self._multiplexed.add(self._announced[request].to)
        elif name in ("Network.loadingFinished", "Network.loadingFailed"):
            self.end(request)

    def end(self, request: str) -> None:
        self._announced.pop(request, None)
        self._queued.pop(request, None)
        if self._in_flight.pop(request, None):
            for each in list(self._queued):
                self._resume_if_room(each)

    def forget(self) -> None:
        """A new document has come, and the old one's requests are gone."""
        self._announced = {
            key: each for key, each in self._announced.items() if each.kind == "Document"
        }
        self._in_flight.clear()
        # They may be the new document's, paused before it was announced.
        queued = self._queued
        self._queued = {}
        for _, resume in queued.values():
            resume()

    def allow_navigation(self, url: str) -> None:
        self._asked.add(_without_fragment(url))

    def close(self) -> None:
        self._has_ended = True
        self._queued.clear()
        self._in_use.discard(self)
        self._guard.tabs_on_allowed_hosts.discard(self)

    @property
    def awaits_network(self) -> bool:
        before = trio.current_time() - _SLOW_SECONDS
        return any(each.began < before for each in self._announced.values())

    def stuck(self, seconds: float) -> set[str]:
        """The scripts and stylesheets that have been awaited for that long, without their queries,
        which may differ at each load."""
        before = trio.current_time() - seconds
        late = (r for r in self._announced.values() if r.kind in _BLOCKING and r.began < before)
        return {request.url.partition("?")[0] for request in late}

    def admit(self, paused: Params, resume: Callable[[], None], refuse: Callable[[], None]) -> None:
        address = paused["request"]["url"].partition("?")[0]
        is_given_up = address in self.given_up and paused["resourceType"] in _BLOCKING
        if is_given_up or len(self._queued) >= _MAX_QUEUED:
            refuse()
        elif self._guard.policy.allowed:
            self._nursery.start_soon(self._admit_unless_public_to_private, paused, resume, refuse)
        else:
            self._queue(paused, resume)

    async def _admit_unless_public_to_private(
        self, paused: Params, resume: Callable[[], None], refuse: Callable[[], None]
    ) -> None:
        url = paused["request"]["url"]
        frame = paused.get("frameId", "")
        guard = self._guard
        place = endpoint(url)
        is_private = False
        # What the guard refuses, it refuses again at the socket.
        with suppress(CamoufoxError):
            if place:
                is_private = await guard.needs_allow_hosts(*place)
        is_document = paused["resourceType"] == "Document"
        is_top = is_document and frame == self._main_frame
        is_from_inside = self.is_inside and frame not in self._public_frames
        was_asked = is_top and _without_fragment(url) in self._asked
        if is_private and place and not (is_from_inside or was_asked):
            guard.record_failure(*place, public_to_private())
            return refuse()
        if is_top and is_private and not self._has_ended:
            # So that `back` and `reload` may return here.
            self.allow_navigation(url)
            self.is_inside = True
            guard.tabs_on_allowed_hosts.add(self)
        elif is_top:
            self.is_inside = False
            guard.tabs_on_allowed_hosts.discard(self)
        elif is_document and not is_private:
            self._public_frames.add(frame)
        self._queue(paused, resume)

    def _queue(self, paused: Params, resume: Callable[[], None]) -> None:
        request = paused.get("networkId", "")
        is_top = paused["resourceType"] == "Document" and paused.get("frameId") == self._main_frame
        if is_top or not request or request in self._in_flight:
            return resume()
        url = paused["request"]["url"]
        self._queued[request] = _Request(url, paused["resourceType"], endpoint(url), 0), resume
        self._resume_if_room(request)

    def _resume_if_room(self, request: str) -> None:
        if self._has_room(self._queued[request][0]):
            self._in_flight[request], resume = self._queued.pop(request)
            resume()
            if request not in self._announced:
                self._nursery.start_soon(self._end_unless_announced, request)

    async def _end_unless_announced(self, request: str) -> None:
        """The page may announce a request only after the browser has paused it. A worker never
        does, and its requests end unseen."""
        await trio.sleep(_WORKER_SECONDS if self.has_workers else _ANNOUNCING_SECONDS)
        if request not in self._announced:
            self.end(request)

    def _has_room(self, request: _Request) -> bool:
        in_flight = self._in_flight.values()
        # Scripts and styles are counted apart, or polls that hang could keep a page from starting.
        is_blocking = request.kind in _BLOCKING
        same_class = [each for each in in_flight if (each.kind in _BLOCKING) == is_blocking]
        if len(same_class) >= _MAX_IN_FLIGHT:
            return False
        in_all_tabs = sum(_connections(each._in_flight.values()) for each in self._in_use)
        limit = _MAX_CONNECTIONS_IF_CROWDED if in_all_tabs >= _CROWDED else _MAX_CONNECTIONS
        if _connections(same_class) >= limit:
            return False
        if request.kind not in _DATA or request.to in self._multiplexed:
            return True
        return sum(e.kind in _DATA and e.to == request.to for e in in_flight) < _MAX_DATA_TO_A_HOST


def _connections(requests: Iterable[_Request]) -> int:
    """The most that they can take. The browser queues a host's further requests itself."""
    to_each_host = Counter(request.to for request in requests)
    return sum(min(count, _CONNECTIONS_TO_A_HOST) for count in to_each_host.values())


def _without_fragment(url: str) -> str:
    return as_pages_see_it(url).partition("#")[0]
