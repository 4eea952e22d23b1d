"""Whole answers in memory, bounded in bytes. The least recently used go first."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar, cast

from msgspec import Struct

from camoufox_client.wire import CacheStatus
from camoufoxd.state import clock

K = TypeVar("K")
T = TypeVar("T")


class Entry(Struct, Generic[T]):
    value: T
    size: int
    stored_at: float

    @property
    def age_ms(self) -> int:
        return clock.ms_since(self.stored_at)


class Cache:
    def __init__(self, max_bytes: int = 0) -> None:
        self._entries: OrderedDict[Hashable, Entry[object]] = OrderedDict()
        self._bytes = 0
        self._max_bytes = max_bytes
        self.hits = self.misses = 0

    def get(self, key: Hashable, kind: type[T], max_age_ms: int) -> Entry[T] | None:
        """The age limit is the caller's, so that a shorter one applies to what is already here."""
        entry = self._entries.get(key)
        if entry is None or not isinstance(entry.value, kind):
            return None
        if entry.age_ms >= max_age_ms:
            self.discard(key)
            return None
        self._entries.move_to_end(key)
        return cast(Entry[T], entry)

    def put(self, key: Hashable, value: object, size: int) -> None:
        self.discard(key)
        if size <= self._max_bytes:
            self._entries[key] = Entry(value, size, clock.now())
            self._bytes += size
            self.resize(self._max_bytes)

    def resize(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        while self._bytes > max_bytes:
            self.discard(next(iter(self._entries)))

    def discard(self, key: Hashable) -> None:
        if entry := self._entries.pop(key, None):
            self._bytes -= entry.size

    def drop(self, key_type: type[K], matches: Callable[[K], bool]) -> int:
        keys = [key for key in self._entries if isinstance(key, key_type) and matches(key)]
        for key in keys:
            self.discard(key)
        return len(keys)

    def items(self, key_type: type[K], value_type: type[T]) -> list[tuple[K, Entry[T]]]:
        return [
            (key, cast(Entry[T], entry))
            for key, entry in self._entries.items()
            if isinstance(key, key_type) and isinstance(entry.value, value_type)
        ]

    def drop_older_than(self, age_ms: int) -> None:
        """Gives memory back, looking only at the least recently used."""
        while (key := next(iter(self._entries), None)) and self._entries[key].age_ms >= age_ms:
            self.discard(key)

    def status(self, shared_loads: int) -> CacheStatus:
        return CacheStatus(
            len(self._entries), self._bytes, self._max_bytes, self.hits, self.misses, shared_loads
        )
