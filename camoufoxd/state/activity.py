"""The activity log: the calls that agents made, in memory and in a private file of JSON lines."""

import logging
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice, takewhile
from pathlib import Path

import msgspec
import trio

from camoufox_client.control import ActivityEntry
from camoufox_client.paths import write_atomically
from camoufox_client.wire import Failure

log = logging.getLogger(__name__)

MAX_ENTRIES = 10_000
MAX_AGE_SECONDS = 7 * 86_400
# A full log is cut to this part of its bounds, so that the file is seldom rewritten.
_KEPT_SHARE = 0.95
_TICKS_PER_SECOND = 1_000_000


class ActivityLog:
    def __init__(self, folder: Path) -> None:
        self.entries: list[ActivityEntry] = []
        self._file = folder / "activity.jsonl"
        self._added = trio.Event()
        self._has_warned = False
        with self._despite_disk_errors(), suppress(FileNotFoundError):
            for line in self._file.read_bytes().splitlines():
                with suppress(ValueError):
                    self.entries.append(msgspec.json.decode(line, type=ActivityEntry))
            # Also drops a line that a crash cut short, which the next one would be joined to.
            self._rewrite()
        self._last_before_start = self._last_id()

    def add(self, entry: ActivityEntry) -> None:
        # Ids are times, so that a follower's last id still holds when the daemon has restarted.
        entry.id = max(_id_at(0), self._last_id() + 1)
        self.entries.append(entry)
        private = partial(os.open, mode=0o600)
        with (
            self._despite_disk_errors(),
            open(self._file, "ab", buffering=0, opener=private) as file,
        ):
            file.write(msgspec.json.encode(entry) + b"\n")
        self.sweep()
        self._added.set()
        self._added = trio.Event()

    def after(self, last_seen: int) -> list[ActivityEntry]:
        """Oldest first."""
        return list(takewhile(lambda entry: entry.id > last_seen, reversed(self.entries)))[::-1]

    async def wait_for_one_after(self, last_seen: int) -> None:
        while self._last_id() <= last_seen:
            await self._added.wait()

    def last_failures(self, count: int) -> list[Failure]:
        """Of this daemon, newest first."""
        now = _id_at(0)
        recent = reversed(self.after(self._last_before_start))
        failed = (each for each in recent if each.outcome not in ("ok", "aborted"))
        return [
            Failure(each.call, each.outcome, max(0, (now - each.id) // 1000))
            for each in islice(failed, count)
        ]

    def sweep(self) -> None:
        is_too_old = self.entries and self.entries[0].id < _id_at(MAX_AGE_SECONDS)
        if is_too_old or len(self.entries) > MAX_ENTRIES:
            young = self.after(_id_at(MAX_AGE_SECONDS * _KEPT_SHARE))
            self.entries = young[-int(MAX_ENTRIES * _KEPT_SHARE) :]
            self._rewrite()

    def _rewrite(self) -> None:
        with self._despite_disk_errors():
            write_atomically(self._file, msgspec.json.Encoder().encode_lines(self.entries))

    @contextmanager
    def _despite_disk_errors(self) -> Iterator[None]:
        """A full disk must not fail an agent's call."""
        try:
            yield
        except OSError as error:
            if not self._has_warned:
                log.warning("The activity log is not being saved: %s", error)
            self._has_warned = True

    def _last_id(self) -> int:
        return self.entries[-1].id if self.entries else 0


def words_of(text: str) -> set[str]:
    """For comparing what was typed with the parts of an address."""
    return set(re.findall(r"[^\W_]+", text.casefold()))


def _id_at(seconds_ago: float) -> int:
    return int((time.time() - seconds_ago) * _TICKS_PER_SECOND)
