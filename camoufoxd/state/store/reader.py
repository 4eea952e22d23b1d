"""Queries on the store's SQLite file. Everything here blocks."""

import hashlib
import sqlite3
import time
import zlib
from collections.abc import Iterator, Set
from contextlib import contextmanager, suppress
from typing import NamedTuple

import msgspec

from camoufoxd.browser.raw_page import Source
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.state.store import encoding

WHERE_KEY = "address = ? AND made_under = ? AND is_complete = ?"


class StoreKey(NamedTuple):
    address: str
    # A digest of the settings that decide what a page says.
    config_key: str
    # False for a page that was read by plain HTTP.
    is_rendered: bool


class Record(NamedTuple):
    page: LoadedPage
    # By the wall clock, the only one that outlives the daemon.
    loaded_at: float

    @property
    def age_ms(self) -> int:
        # A time in the future shows a clock that was set back, and is no proof of freshness.
        return round(abs(time.time() - self.loaded_at) * 1000)


class Listed(NamedTuple):
    key: StoreKey
    # Roughly what it takes on disk, with its part of the index.
    size: int
    loaded_at: float


class DamagedPage(Exception):
    def __init__(self, number: int) -> None:
        self.number = number


class Reader:
    """The store as it was at one moment. A page's number is its row id."""

    def __init__(self, db: sqlite3.Connection, deleted: Set[StoreKey] = frozenset()) -> None:
        """`deleted` are pages whose deletion has not been written yet."""
        self.db = db
        self._deleted = deleted

    def number_of(self, key: StoreKey) -> int | None:
        row = self.db.execute(f"SELECT id FROM pages WHERE {WHERE_KEY}", key).fetchone()
        return row[0] if row else None

    def find(self, key: StoreKey) -> Record | None:
        number = self.number_of(key)
        return self.page(number) if number else None

    def page(self, number: int) -> Record:
        query = (
            "SELECT CAST(data AS BLOB), loaded_at FROM pages JOIN documents USING (id) WHERE id = ?"
        )
        with _decoding(number):
            data, loaded_at = self.db.execute(query, [number]).fetchone()
            return Record(encoding.decode(data), float(loaded_at))

    def key(self, number: int) -> StoreKey:
        query = "SELECT address, made_under, is_complete FROM pages WHERE id = ?"
        with _decoding(number):
            address, config_key, is_rendered = self.db.execute(query, [number]).fetchone()
            return StoreKey(address, config_key, bool(is_rendered))

    def records(self) -> Iterator[tuple[StoreKey, Record]]:
        """Every page that can still be read, even from a damaged file."""
        numbers: set[int] = set()
        # The table and each of its indexes list the pages, and one of them may be whole.
        for source in ("NOT INDEXED", "INDEXED BY by_digest", "INDEXED BY by_age"):
            with suppress(sqlite3.DatabaseError):
                for (number,) in self.db.execute(f"SELECT id FROM pages {source}"):
                    numbers.add(number)
        for number in sorted(numbers):
            with suppress(DamagedPage, sqlite3.DatabaseError):
                yield self.key(number), self.page(number)

    def indexed(self, page: LoadedPage) -> tuple[int, int] | None:
        """The number of a stored page with just this text, and how many passages it has."""
        query = "SELECT id, passages FROM pages WHERE digest = ?"
        row = self.db.execute(query, [encoding.digest(page)]).fetchone()
        if row is None:
            return None
        with _decoding(row[0]):
            return row[0], int(row[1])

    def sources(self, number: int, config_key: str, since: float) -> list[Source] | None:
        """None if the page is older, was made under other settings, or has been deleted."""
        query = "SELECT sources FROM pages WHERE id = ? AND made_under = ? AND loaded_at > ?"
        row = self.db.execute(query, [number, config_key, since]).fetchone()
        if row is None or (self._deleted and self.key(number) in self._deleted):
            return None
        with _decoding(number):
            return msgspec.json.decode(row[0], type=list[Source])

    def invalidated_at(self, site: str) -> float:
        # The table is made at the first write, so a file of version 0.1 may lack it.
        if not self.db.execute("PRAGMA table_info(invalidations)").fetchone():
            return 0
        query = "SELECT total(at) FROM invalidations WHERE site = ?"
        return float(self.db.execute(query, [site_digest(site)]).fetchone()[0])

    def listing(self) -> list[Listed]:
        query = "SELECT id, address, made_under, is_complete, bytes, loaded_at FROM pages"
        listed = []
        for number, address, config_key, is_rendered, size, loaded_at in self.db.execute(query):
            with _decoding(number):
                key = StoreKey(address, config_key, bool(is_rendered))
                listed.append(Listed(key, int(size), float(loaded_at)))
        return [each for each in listed if each.key not in self._deleted]

    def counts(self) -> tuple[int, int]:
        """Of pages, and of passages."""
        pages, passages = self.db.execute("SELECT count(*), total(passages) FROM pages").fetchone()
        return pages, int(passages)


def site_digest(site: str) -> bytes:
    """The file should not list the sites that agents have acted on."""
    return hashlib.sha256(site.encode()).digest()[:16]


@contextmanager
def _decoding(number: int) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError, zlib.error, msgspec.MsgspecError):
        raise DamagedPage(number) from None
