"""Which of a page's requests may yet bring it content, judged by how they behave on that page."""

import re
import time
from collections import Counter
from math import inf
from typing import NamedTuple

import trio

from camoufoxd.browser.chromium.devtools import Params
from camoufoxd.browser.interface import Activity
from camoufoxd.browser.page.page_state import Messages
from camoufoxd.web.response import header_dict
from camoufoxd.web.sites import site_of

# A long poll looks like slow data, so no request holds up a full page for longer than this.
_DUE_SECONDS = 2
# Time for the page to draw data that has just arrived.
_DRAWING_SECONDS = 0.06
# The browser never reports the end of a `no-store` answer that the page leaves unread.
_UNREAD_SECONDS = 0.4
_MAX_TRACKED = 2000
# A socket that has received this many messages since an action is streaming an answer.
_STREAM_MESSAGES = 3
_DATA = ("Fetch", "XHR")
_LONG_NUMBER = re.compile(r"0\.\d{10,}|\d{10,}")


class _Request(NamedTuple):
    kind: str
    # Equal for requests that ask for the same thing.
    signature: int
    began: float
    is_same_site: bool
    is_prefetch: bool


class Pending:
    def __init__(self) -> None:
        self._requests: dict[str, _Request] = {}
        # When each WebSocket last received a message.
        self._sockets: dict[str, float] = {}
        # Those that have ever received one, and those that only send, as for analytics.
        self._two_way: set[str] = set()
        self._one_way: set[str] = set()
        self._times_asked: Counter[int] = Counter()
        self._polled: set[int] = set()
        # Requests whose answers the page cannot read as data.
        self._opaque: set[str] = set()
        # When data last came, for the answers whose end may never be reported.
        self._last_data: dict[str, float] = {}
        self._data_came_at = -inf
        self._has_asked = False
        # Since `forget`: the requests in flight, the sockets that were written to, the event
        # streams that are open, and how many messages each socket has received.
        self._recent: set[str] = set()
        self._streams: set[str] = set()
        self._messages: Counter[str] = Counter()
        # When each socket was first written to since then.
        self._written_at: dict[str, float] = {}

    def on_event(self, name: str, params: Params) -> None:
        request = params.get("requestId", "")
        if name == "Network.requestWillBeSent":
            self._begin(request, params)
        elif name == "Network.webSocketCreated":
            self._has_asked = True
            self._recent.add(request)
            self._sockets[request] = trio.current_time()
        elif name == "Network.webSocketFrameReceived" and request in self._sockets:
            self._sockets[request] = trio.current_time()
            self._messages[request] += 1
            self._two_way.add(request)
            self._one_way.discard(request)
        elif name == "Network.webSocketFrameSent":
            self._recent.add(request)
            if request not in self._one_way:
                self._written_at.setdefault(request, trio.current_time())
        elif name == "Network.webSocketClosed":
            self._messages.pop(request, None)
            self._sockets.pop(request, None)
            self._written_at.pop(request, None)
            self._two_way.discard(request)
            self._one_way.discard(request)
        elif name == "Network.requestWillBeSentExtraInfo":
            # This event may come before the request's first, or after it.
            modes = (v for k, v in params["headers"].items() if k.lower() == "sec-fetch-mode")
            if "no-cors" in modes and len(self._opaque) < _MAX_TRACKED:
                self._opaque.add(request)
        elif name == "Network.responseReceived":
            if params["response"].get("mimeType") == "text/event-stream":
                self._requests.pop(request, None)
                self._streams.add(request)
            elif request in self._requests and _is_whole(params["response"]):
                self._last_data[request] = inf
        elif name == "Network.dataReceived" and request in self._last_data:
            self._last_data[request] = trio.current_time()
        elif name in ("Network.loadingFinished", "Network.loadingFailed"):
            self.end(request)

    def forget(self) -> None:
        """What is still in flight is no longer worth waiting for."""
        self._requests.clear()
        self._times_asked.clear()
        self._polled.clear()
        self._last_data.clear()
        self._recent.clear()
        self._streams.clear()
        self._messages.clear()
        self._one_way |= self._written_at.keys() - self._two_way
        self._written_at.clear()

    @property
    def is_idle(self) -> bool:
        return not self._recent

    def activity(self) -> Activity:
        now = trio.current_time()
        sockets = sum(now - heard < _DUE_SECONDS for heard in self._sockets.values())
        found = Activity(sockets=sockets, is_seen=True, has_asked=self._has_asked)
        found.since_action = len(self._recent)
        found.streams = len(self._streams)
        found.streams += sum(count >= _STREAM_MESSAGES for count in self._messages.values())
        waits = [now - at for socket, at in self._written_at.items() if not self._messages[socket]]
        found.messages = Messages(
            sent=len(self._written_at),
            unanswered=len(waits),
            due=sum(seconds < _DUE_SECONDS for seconds in waits),
        )
        if now - self._data_came_at < _DRAWING_SECONDS:
            found.due += 1
        for key, request in self._requests.items():
            if request.kind in _DATA and now - self._last_data.get(key, now) > _UNREAD_SECONDS:
                continue
            is_young = now - request.began < _DUE_SECONDS
            if request.is_prefetch:
                found.prefetches += is_young
            elif request.kind == "Script":
                found.scripts += 1
                if request.is_same_site and is_young:
                    found.due += 1
                elif request.is_same_site:
                    found.data += 1
            elif request.signature not in self._polled and key not in self._opaque:
                found.data += 1
                if is_young:
                    found.due += 1
        return found

    def _begin(self, request: str, params: Params) -> None:
        kind = params.get("type", "")
        sent = params["request"]
        if len(self._recent) < _MAX_TRACKED:
            self._recent.add(request)
        if kind in (*_DATA, "EventSource"):
            self._has_asked = True
        if kind not in (*_DATA, "Script") or len(self._requests) >= _MAX_TRACKED:
            return
        asked = sent["url"][:2000] + sent.get("postData", "")[:2000]
        signature = hash(_LONG_NUMBER.sub(_unless_cache_buster, asked))
        is_redirect = request in self._requests
        if kind in _DATA and not is_redirect and len(self._times_asked) < _MAX_TRACKED:
            self._times_asked[signature] += 1
            # A request is a poll if it is repeated after its answer, or sent a third time. Two
            # copies at once are only a careless page.
            has_twin = any(other.signature == signature for other in self._requests.values())
            if self._times_asked[signature] > (2 if has_twin else 1):
                self._polled.add(signature)
        is_same_site = site_of(sent["url"]) == site_of(params.get("documentURL", ""))
        self._requests[request] = _Request(
            kind, signature, trio.current_time(), is_same_site, _is_prefetch(sent)
        )

    def end(self, request: str) -> None:
        self._last_data.pop(request, None)
        self._recent.discard(request)
        self._streams.discard(request)
        ended = self._requests.pop(request, None)
        is_data = ended and ended.kind in _DATA and not ended.is_prefetch
        if request in self._opaque:
            self._opaque.remove(request)
        elif ended and is_data and ended.signature not in self._polled:
            self._data_came_at = trio.current_time()


def _is_prefetch(request: Params) -> bool:
    """Whether it says that it is for a later page: `Purpose: prefetch`, `Next-Router-Prefetch`."""
    headers = header_dict(request.get("headers", {}).items())
    purposes = (value for name, value in headers.items() if name.endswith("purpose"))
    return any("prefetch" in word for word in (*headers, *purposes))


def _is_whole(response: Params) -> bool:
    """Whether it is a `no-store` answer whose body should have come with its headers."""
    headers = header_dict(response.get("headers", {}).items())
    is_at_once = "content-length" in headers or response.get("status", 0) >= 400
    return is_at_once and "no-store" in headers.get("cache-control", "")


def _unless_cache_buster(number: re.Match[str]) -> str:
    """Drops a `Math.random()` or the present time. Any other number may name what is asked for."""
    value = float(number[0])
    is_now = any(abs(seconds - time.time()) < 60 for seconds in (value, value / 1000))
    return "" if 0 < value < 1 or is_now else number[0]
