"""The store as the daemon uses it: in threads, writing behind, and outliving disk errors."""

import logging
import sqlite3
import time
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from math import inf
from pathlib import Path
from typing import TypeVar

import trio

from camoufox_client.wire import StoreStatus
from camoufoxd.config import schema
from camoufoxd.notes import store as notes
from camoufoxd.state import clock
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.state.store import tombstones
from camoufoxd.state.store.database import Database, NewerFormat, is_disk_error
from camoufoxd.state.store.reader import DamagedPage, Reader, Record, StoreKey

log = logging.getLogger(__name__)

T = TypeVar("T")

# Indexing would slow a load, so a write waits until no page is loading, but no longer than this.
_LONGEST_WAIT_SECONDS = 10
_POLL_SECONDS = 0.15
_BATCH_PAGES = 32
_MAX_UNSAVED_PAGES = 512
# After a disk error, no page is saved for this long.
_BACKOFF_SECONDS = 30
# How long `status` goes on showing a problem that is over.
_PROBLEM_SECONDS = 600
_EXPIRY_INTERVAL_SECONDS = 600
# A query is run again after each repair.
_MAX_REPAIRS = 100
_STORE_ERRORS = (sqlite3.Error, OSError, DamagedPage, NewerFormat)


class Store:
    def __init__(self, nursery: trio.Nursery, folder: Path) -> None:
        self._nursery = nursery
        self._database = Database(folder / "store" / "pages.sqlite")
        self._limits = schema.Store(enabled=False)
        # Changes that are not on disk yet. A page may be given up, but the others never are.
        self._unsaved: dict[StoreKey, Record] = {}
        self._deletions = tombstones.read(self._database)
        self._invalidations: dict[str, float] = {}
        self._must_scrub = False
        self._write_lock = trio.Lock()
        # Thread limiters of their own, so that DNS lookups and long searches hold up no page.
        self._threads = trio.CapacityLimiter(inf)
        self._search_threads = trio.CapacityLimiter(2)
        self._is_writer_running = False
        self.is_loading: Callable[[], bool] = lambda: False
        self._expired_at = self._failed_at = self._backoff_until = -inf
        self._problem: str | None = None
        self._is_unusable = False
        self._news: list[str] = []

    @property
    def is_on(self) -> bool:
        return self._limits.enabled

    @property
    def trouble(self) -> list[str]:
        is_current = self._is_unusable or clock.now() - self._failed_at < _PROBLEM_SECONDS
        return [self._problem] if self._problem and is_current else []

    def take_news(self) -> list[str]:
        """The trouble that no answer has reported yet."""
        news, self._news = self._news, []
        return news

    def configure(self, limits: schema.Store) -> None:
        if limits != self._limits:
            self._limits = limits
            self._expired_at = -inf

    def tidy(self) -> None:
        """Removes expired pages now and then, and retries the changes that failed."""
        interval = min(_EXPIRY_INTERVAL_SECONDS, self._limits.keep_ms / 1000)
        if clock.now() - self._expired_at > interval or self._deletions or self._invalidations:
            self._expired_at = clock.now()
            self._write_soon()

    def put(self, key: StoreKey, record: Record) -> None:
        has_room = len(self._unsaved) < _MAX_UNSAVED_PAGES
        if self.is_on and has_room and clock.now() >= self._backoff_until:
            self._unsaved[key] = record
            self._write_soon()

    def delete(self, key: StoreKey) -> None:
        if self.is_on:
            self._unsaved.pop(key, None)
            self._deletions.add(key)
            self._write_soon()

    def invalidate(self, sites: Iterable[str]) -> None:
        """Their pages stay searchable, but `get` no longer gives them."""
        if self.is_on:
            self._invalidations |= dict.fromkeys(sites, time.time())
            self._write_soon()

    async def purge(self, matches: Callable[[StoreKey, LoadedPage], bool]) -> int | None:
        """Removes the pages without trace, and counts them. None if that could not be done yet."""

        def find(reader: Reader) -> set[StoreKey]:
            return {key for key, record in reader.records() if matches(key, record.page)}

        self._unsaved = {
            key: each for key, each in self._unsaved.items() if not matches(key, each.page)
        }
        began = clock.now()
        await self._write()
        keys = await self._read(find, self._search_threads) or set()
        self._deletions |= keys
        # Even with no match: the index may still have the words of a page that was replaced.
        self._must_scrub = True
        await self._write()
        return None if self._failed_at >= began else len({key.address for key in keys})

    async def get(self, key: StoreKey, sites_of: Callable[[Record], set[str]]) -> Record | None:
        """None also for a page that has expired, or if one of its sites was invalidated since."""
        unsaved = self._unsaved.get(key)
        if not unsaved and key in self._deletions:
            return None
        invalidations = dict(self._invalidations)

        def find(reader: Reader | None) -> Record | None:
            record = unsaved or (reader.find(key) if reader else None)
            if record is None or record.age_ms >= self._limits.keep_ms:
                return None
            for site in sites_of(record):
                written = reader.invalidated_at(site) if reader else 0
                if invalidations.get(site, written) >= record.loaded_at:
                    return None
            return record

        return await self._read_or_do_without(find, self._threads)

    async def search(self, query: Callable[[Reader | None], T]) -> T:
        """Runs `query` in a thread on all that has been put, or on None if there is no store."""
        await self.flush()
        return await self._read_or_do_without(query, self._search_threads)

    async def flush(self) -> None:
        if self._deletions or self._invalidations:
            await self._write()
        for _ in range(0, len(self._unsaved), _BATCH_PAGES):
            await self._write()

    async def clear(self) -> list[str]:
        """Deletes the file. Returns a note if it could not."""
        self._unsaved.clear()
        async with self._write_lock:
            try:
                await self._in_thread(self._database.delete)
                await self._in_thread(partial(tombstones.clear, self._database))
            except OSError as error:
                return [notes.not_cleared(error.strerror or "")]
        self._deletions.clear()
        self._invalidations.clear()
        self._backoff_until = -inf
        self._problem = None
        self._is_unusable = False
        return []

    async def status(self) -> StoreStatus | None:
        if not self.is_on:
            return None
        pages = 0
        with trio.move_on_after(1):
            await self.flush()
        with trio.move_on_after(1):
            pages, _ = await self._read(Reader.counts, self._threads) or (0, 0)
        size = await self._in_thread(self._database.size)
        return StoreStatus(str(self._database.path), pages, size, self._limits.max_bytes)

    async def _in_thread(self, work: Callable[[], T]) -> T:
        return await trio.to_thread.run_sync(work, limiter=self._threads)

    async def _read_or_do_without(
        self, query: Callable[[Reader | None], T], threads: trio.CapacityLimiter
    ) -> T:
        if results := await self._read(lambda reader: [query(reader)], threads):
            return results[0]
        return await trio.to_thread.run_sync(query, None, limiter=threads, abandon_on_cancel=True)

    async def _read(self, query: Callable[[Reader], T], threads: trio.CapacityLimiter) -> T | None:
        """None if there is no file, or it cannot be used."""

        def run(database: Database, deleted: set[StoreKey]) -> T | None:
            with database.reading(deleted) as reader:
                return query(reader) if reader else None

        for _ in range(_MAX_REPAIRS):
            if not self.is_on:
                break
            try:
                work = partial(run, self._database, set(self._deletions))
                return await trio.to_thread.run_sync(work, limiter=threads, abandon_on_cancel=True)
            except _STORE_ERRORS as error:
                async with self._write_lock:
                    if not await self._repair(self._database, error):
                        break
        return None

    def _write_soon(self) -> None:
        if not self._is_writer_running:
            self._is_writer_running = True
            self._nursery.start_soon(self._write_behind)

    async def _write_behind(self) -> None:
        try:
            while True:
                await self._wait_for_quiet()
                await (self._write() if self.is_on else self.clear())
                if not self._unsaved:
                    break
        finally:
            # The daemon may be stopping.
            with trio.move_on_after(2, shield=True):
                await self.flush()
            self._is_writer_running = False

    async def _wait_for_quiet(self) -> None:
        with trio.move_on_after(_LONGEST_WAIT_SECONDS):
            while len(self._unsaved) < _BATCH_PAGES:
                await trio.sleep(_POLL_SECONDS)
                if self._deletions or self._invalidations or not self.is_loading():
                    break

    async def _write(self) -> None:
        async with self._write_lock:
            batch = dict(islice(self._unsaved.items(), _BATCH_PAGES))
            # A second attempt follows a repair.
            for _ in range(2):
                if not self.is_on:
                    break
                try:
                    await self._apply(self._database, batch)
                    break
                except Exception as error:  # A fault here must not end the daemon.
                    if not await self._repair(self._database, error):
                        break
            for key, record in batch.items():
                if self._unsaved.get(key) is record:
                    del self._unsaved[key]

    async def _apply(self, database: Database, batch: dict[StoreKey, Record]) -> None:
        """Deletions go first, in a transaction of their own that needs the least space."""
        deletions = set(self._deletions)
        scrub = self._must_scrub
        try:
            await self._in_thread(partial(database.remove, deletions, scrub=scrub))
        except (sqlite3.Error, OSError):
            await self._in_thread(partial(tombstones.write, database, deletions))
            raise
        if deletions:
            await self._in_thread(partial(tombstones.clear, database))
        self._deletions -= deletions
        if scrub and not self._deletions:
            self._must_scrub = False
        current = {key: record for key, record in batch.items() if key in self._unsaved}
        await self._in_thread(partial(database.save, current, self._limits))
        if current and self._is_unusable:
            self._problem = None
            self._is_unusable = False
        # Saving may have made the file. Pages that are still unsaved may yet make it.
        invalidations = dict(self._invalidations)
        await self._in_thread(partial(database.invalidate, invalidations))
        if self._unsaved.keys() <= batch.keys():
            self._invalidations = dict(self._invalidations.items() - invalidations.items())

    async def _repair(self, database: Database, error: Exception) -> bool:
        """Removes only what is damaged. Returns whether another attempt may succeed."""
        try:
            if isinstance(error, NewerFormat) or is_disk_error(error):
                raise error
            if isinstance(error, DamagedPage) and await self._in_thread(
                partial(database.remove_row, error.number)
            ):
                self._report(notes.page_damaged())
            elif await self._in_thread(database.is_damaged):
                self._report(notes.rebuilt(await self._in_thread(database.rebuild)))
            else:
                log.error("A query failed on a sound store", exc_info=error)
                self._report(notes.query_failed())
                return False
            return True
        except NewerFormat:
            self._report(notes.newer_format())
        except (sqlite3.Error, OSError) as cause:
            reason = getattr(cause, "strerror", None) or str(cause)
            self._report(notes.unwritable(str(database.path.parent), reason))
        self._is_unusable = True
        self._backoff_until = clock.now() + _BACKOFF_SECONDS
        await self._in_thread(database.close)
        return False

    def _report(self, problem: str) -> None:
        if problem not in self.trouble:
            log.warning("%s", problem)
            self._news = [problem]
        self._problem = problem
        self._failed_at = clock.now()
