"""Hosts that answered 429 or 503 with `Retry-After`, and are left alone for that long."""

import math
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar

import trio
from cachetools import LRUCache
from msgspec import Struct

from camoufox_client.prose import duration
from camoufox_client.wire import CamoufoxError, Page
from camoufoxd.browser.failures import status_of
from camoufoxd.call import Call, queue_seconds
from camoufoxd.state import clock
from camoufoxd.web.response import parse_date
from camoufoxd.web.urls import host_of

T = TypeVar("T")

# A call waits out a pause of up to this long, and fails at once on a longer one.
_LONGEST_WAIT_SECONDS = 10
_LONGEST_PAUSE_SECONDS = 3600
_STATUSES = (429, 503)


class HostPaused(CamoufoxError):
    def __init__(self, status: int, seconds: float) -> None:
        left = duration(math.ceil(seconds) * 1000)
        super().__init__(
            "http_error",
            f"The site answered HTTP {status} and asked for a pause, so nothing is sent to it for "
            f"another {left}. Try again then, or use another source.",
            Page(http_status=status),
        )
        self.seconds = seconds

    @property
    def is_short(self) -> bool:
        return self.seconds <= min(_LONGEST_WAIT_SECONDS, queue_seconds())


class Pause(Struct):
    # The status that asked for it, and the time at which it ends.
    status: int
    until: float
    # It came with a bot check, which a person may pass in an open page.
    is_challenge: bool = False

    @property
    def seconds(self) -> float:
        return self.until - clock.now()


class HostBackoff:
    def __init__(self) -> None:
        self._pauses: LRUCache[str, Pause] = LRUCache(1024)

    def pause_for(self, url: str) -> Pause | None:
        pause = self._pauses.get(host_of(url))
        return pause if pause and pause.seconds > 0 else None

    def check(self, url: str, *, is_open_page: bool = False) -> None:
        pause = self.pause_for(url)
        if pause and not (is_open_page and pause.is_challenge):
            raise HostPaused(pause.status, pause.seconds)

    def record(self, url: str, status: int | None, headers: Mapping[str, str]) -> HostPaused | None:
        """Begins the pause that a response asks for, if it does."""
        if status not in _STATUSES or (seconds := _retry_after(headers)) <= 0:
            return None
        until = clock.now() + min(seconds, _LONGEST_PAUSE_SECONDS)
        earlier = self.pause_for(url) or Pause(status, until)
        pause = Pause(status, max(until, earlier.until), earlier.is_challenge)
        self._pauses[host_of(url)] = pause
        return HostPaused(pause.status, pause.seconds)

    def explain(self, error: CamoufoxError, url: str) -> None:
        """Makes the error for a response that began a pause say how long that is."""
        pause = self.pause_for(url)
        if pause and error.code == "http_error" and status_of(error) in _STATUSES:
            error.message = HostPaused(pause.status, pause.seconds).message
        elif error.code == "challenge":
            self.note_challenge(url)

    def note_challenge(self, url: str) -> None:
        if pause := self.pause_for(url):
            pause.is_challenge = True

    def lift_challenge(self, url: str) -> None:
        """After a person has been there. A pause that came with no bot check stays."""
        if (pause := self.pause_for(url)) and pause.is_challenge:
            del self._pauses[host_of(url)]

    def clear(self) -> None:
        self._pauses.clear()


async def retry_after_short_pause(call: Call, attempt: Callable[[bool], Awaitable[T]]) -> T:
    """Waits out one short pause. `attempt` is told whether it may still raise for one."""
    try:
        return await attempt(True)
    except HostPaused as pause:
        if not pause.is_short:
            raise
        call.progress("Waiting, as the site asked")
        # A little longer, so that no clock finds the pause not quite over.
        await trio.sleep(pause.seconds + 0.01)
    return await attempt(False)


def _retry_after(headers: Mapping[str, str]) -> float:
    value = headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    # A date is by the site's own clock, which may differ from ours.
    then = parse_date(value)
    now = parse_date(headers.get("date", "")) or time.time()
    return then - now if then else 0
