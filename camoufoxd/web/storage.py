"""A session's `localStorage` and IndexedDB."""

from collections.abc import Mapping
from typing import Literal

# For each of the two.
MAX_CHARS = 16 * 2**20

LeftOut = Literal["unexportable", "too_large", "not_read", "not_restored"]


class Databases:
    """Each origin's IndexedDB, as the text that databases.js makes of it."""

    def __init__(self) -> None:
        self.origins: dict[str, str] = {}
        # By origin, why something is missing, and what of that no answer has said yet.
        self.left_out: dict[str, set[LeftOut]] = {}
        self.unreported: set[tuple[str, LeftOut]] = set()

    def put(self, origin: str, text: str, left_out: set[LeftOut]) -> None:
        """Past the limit, the largest go, since sign-ins are small."""
        self.report(origin, left_out)
        self.origins[origin] = text
        if not text:
            del self.origins[origin]
        while sum(map(len, self.origins.values())) > MAX_CHARS:
            largest = max(self.origins, key=lambda each: len(self.origins[each]))
            del self.origins[largest]
            self.report(largest, {"too_large"})

    def report(self, origin: str, left_out: set[LeftOut]) -> None:
        self.unreported |= {(origin, why) for why in left_out - self.left_out.pop(origin, set())}
        if left_out:
            self.left_out[origin] = left_out

    def report_again(self) -> None:
        self.unreported |= {(each, why) for each, whys in self.left_out.items() for why in whys}


class Storage:
    """Past its limit, the origin that was changed longest ago goes."""

    def __init__(self, origins: Mapping[str, Mapping[str, str]] | None = None) -> None:
        self.origins: dict[str, dict[str, str]] = {}
        self.databases = Databases()
        self._chars = 0
        # Counts every change, and those that a running browser has not seen.
        self.changes = self.edition = 0
        self.merge(origins or {})

    def merge(self, origins: Mapping[str, Mapping[str, str]]) -> None:
        for origin, items in origins.items():
            for key, value in items.items():
                self.put(origin, key, value)
        self.edition += 1

    def put(self, origin: str, key: str, value: str | None) -> None:
        """None removes the item."""
        items = self.origins.pop(origin, {})
        if key in items:
            self._chars -= len(key) + len(items.pop(key))
        if value is not None:
            items[key] = value
            self._chars += len(key) + len(value)
        if items:
            self.origins[origin] = items
        self.changes += 1
        while self._chars > MAX_CHARS:
            self.clear(next(iter(self.origins)))

    def clear(self, origin: str) -> None:
        items = self.origins.pop(origin, {})
        self._chars -= sum(len(key) + len(value) for key, value in items.items())
        self.changes += 1
