"""The activity log: the calls that agents made. It stays in memory, as private addresses do."""

import time
from collections import deque
from itertools import islice, takewhile

import trio

from camoufox_client.control import ActivityEntry
from camoufox_client.wire import Failure

MAX_ENTRIES = 10_000
MAX_AGE_SECONDS = 7 * 86_400
_TICKS_PER_SECOND = 1_000_000


class ActivityLog:
    def __init__(self) -> None:
        self.entries: deque[ActivityEntry] = deque(maxlen=MAX_ENTRIES)
        self._added = trio.Event()

    def add(self, entry: ActivityEntry) -> None:
        # Ids are times, so that a follower's last id still holds when the daemon has restarted.
        entry.id = max(int(time.time() * _TICKS_PER_SECOND), self._last_id() + 1)
        self.entries.append(entry)
        self._added.set()
        self._added = trio.Event()

    def after(self, last_seen: int) -> list[ActivityEntry]:
        """Oldest first."""
        return list(takewhile(lambda entry: entry.id > last_seen, reversed(self.entries)))[::-1]

    async def wait_for_one_after(self, last_seen: int) -> None:
        while self._last_id() <= last_seen:
            await self._added.wait()

    def last_failures(self, count: int) -> list[Failure]:
        """Newest first."""
        now = time.time() * _TICKS_PER_SECOND
        failed = (each for each in reversed(self.entries) if each.outcome not in ("ok", "aborted"))
        return [
            Failure(each.call, each.outcome, max(0, int((now - each.id) / 1000)))
            for each in islice(failed, count)
        ]

    def sweep(self) -> None:
        oldest = (time.time() - MAX_AGE_SECONDS) * _TICKS_PER_SECOND
        while self.entries and self.entries[0].id < oldest:
            self.entries.popleft()

    def _last_id(self) -> int:
        return self.entries[-1].id if self.entries else 0
