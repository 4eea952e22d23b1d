"""Hosts that answered 429 or 503 with `Retry-After`, and are left alone for that long."""

import math
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import TypeVar

import trio

from camoufox_client.prose import duration
from camoufox_client.wire import CamoufoxError, Page
from camoufoxd.browser.failures import status_of
from camoufoxd.call import Call, queue_seconds
from camoufoxd.state import clock
from camoufoxd.web.urls import host_of

T = TypeVar("T")

# A call waits out a pause of up to this long, and fails at once on a longer one.
_LONGEST_WAIT_SECONDS = 10
_LONGEST_PAUSE_SECONDS = 3600
_MAX_HOSTS = 1024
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


class HostBackoff:
    def __init__(self) -> None:
        # By host, the status that asked for the pause and the time at which it ends.
        self._pauses: dict[str, tuple[int, float]] = {}
        # The hosts whose pause came with a bot check, which a person may pass in an open page.
        self._challenged: set[str] = set()

    def pause_for(self, url: str) -> HostPaused | None:
        status, until = self._pauses.get(host_of(url), (0, -math.inf))
        left = until - clock.now()
        return HostPaused(status, left) if left > 0 else None

    def check(self, url: str, *, is_open_page: bool = False) -> None:
        if is_open_page and host_of(url) in self._challenged:
            return
        if pause := self.pause_for(url):
            raise pause

    def record(self, url: str, status: int | None, headers: Mapping[str, str]) -> HostPaused | None:
        """Begins the pause that a response asks for, if it does."""
        if status not in _STATUSES or (seconds := _retry_after(headers)) <= 0:
            return None
        host = host_of(url)
        until = clock.now() + min(seconds, _LONGEST_PAUSE_SECONDS)
        _, earlier = self._pauses.pop(host, (status, until))
        self._pauses[host] = status, max(until, earlier)
        if len(self._pauses) > _MAX_HOSTS:
            del self._pauses[next(iter(self._pauses))]
        return self.pause_for(url)

    def explain(self, error: CamoufoxError, url: str) -> None:
        """Makes the error for a response that began a pause say how long that is."""
        pause = self.pause_for(url)
        if pause and error.code == "http_error" and status_of(error) in _STATUSES:
            error.message = pause.message
        elif error.code == "challenge":
            self.note_challenge(url)

    def note_challenge(self, url: str) -> None:
        if self.pause_for(url):
            self._challenged = {host_of(url), *filter(self._pauses.get, self._challenged)}

    def lift_challenge(self, url: str) -> None:
        """After a person has been there. A pause that came with no bot check stays."""
        if (host := host_of(url)) in self._challenged:
            self._challenged.remove(host)
            self._pauses.pop(host, None)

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
    then = _timestamp(value)
    now = _timestamp(headers.get("date", "")) or time.time()
    return then - now if then else 0


def _timestamp(http_date: str) -> float | None:
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(http_date):
            return mktime_tz(date)
    return None
