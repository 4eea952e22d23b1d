"""A session's cookies and storage, and the format of its file."""

import hashlib
import re
from collections.abc import Callable
from typing import Any

import msgspec

from camoufoxd.notes import sessions as notes
from camoufoxd.state import clock
from camoufoxd.web.cookies import Jar, jar_of
from camoufoxd.web.sites import site_of_host
from camoufoxd.web.storage import Storage
from camoufoxd.web.urls import host_of


class _Cookie(msgspec.Struct, rename="camel"):
    name: str
    value: str
    domain: str
    path: str
    expires: float
    partition_key: dict[str, str | bool] | None = None


class _Saved(msgspec.Struct, rename="camel"):
    name: str
    kept: bool
    cookies: list[_Cookie]
    local_storage: dict[str, dict[str, str]]
    signed_in: list[str]
    indexed_db: dict[str, str] = {}


class Session:
    """Browsers borrow its cookies and storage, so they outlive any one browser."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.on_change: Callable[[Session], None] = lambda _: None
        self.cookies: Jar = {}
        self.storage = Storage()
        # What its pages last copied, by media type. It is never saved.
        self.clipboard: dict[str, str] = {}
        # The sites whose pages may be private: typed into, or given cookies by the person.
        self.signed_in: set[str] = set()
        self.is_kept = False
        self.last_used = clock.now()
        self._is_new = bool(name)

    def changed(self) -> None:
        """Call this whenever the cookies or the storage may have changed."""
        self.on_change(self)

    def take_news(self) -> list[str]:
        """The notes about this session that no answer has carried yet."""
        is_new, self._is_new = self._is_new, False
        return [notes.is_new()] if is_new and not self.is_kept else []

    def take_storage_notes(self) -> list[str]:
        """What of its IndexedDB could not be kept. Each note is returned once."""
        databases = self.storage.databases
        news, databases.unreported = databases.unreported, set()
        return [notes.database_left_out(host_of(origin), why) for origin, why in sorted(news)]

    @property
    def origins(self) -> set[str]:
        """Those that have stored something."""
        return {*self.storage.origins, *self.storage.databases.origins}

    def revision(self) -> object:
        """Equal for as long as there is nothing new to write."""
        databases = dict(self.storage.databases.origins)
        return (
            dict(self.cookies),
            self.storage.changes,
            databases,
            set(self.signed_in),
            self.is_kept,
        )

    def to_json(self) -> dict[str, Any]:
        """A copy, which a thread may read. Only a kept session's has cookies and storage."""
        origins = self.storage.origins if self.is_kept else {}
        return {
            "name": self.name,
            "kept": self.is_kept,
            "cookies": list(self.cookies.values()) if self.is_kept else [],
            "localStorage": {origin: dict(items) for origin, items in origins.items()},
            "indexedDb": dict(self.storage.databases.origins) if self.is_kept else {},
            "signedIn": sorted(self.signed_in),
        }

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Session":
        saved = msgspec.convert(content, _Saved)
        session = cls(saved.name)
        session.is_kept = saved.kept
        # Version 0.1 wrote the whole host where the suffix is not public, as in wiki.corp.internal.
        session.signed_in = set(map(site_of_host, saved.signed_in))
        session.cookies = jar_of(content["cookies"])
        session.storage = Storage(saved.local_storage)
        session.storage.databases.origins = saved.indexed_db
        return session


def validated(content: dict[str, Any]) -> dict[str, Any]:
    """Raises `ValueError` unless this is the content of a session's file."""
    msgspec.convert(content, _Saved)
    return content


def file_name(name: str) -> str:
    """A safe and unique file name for any name, also on a file system that ignores case."""
    digest = hashlib.sha256(name.encode()).hexdigest()[:16]
    return f"{re.sub('[^A-Za-z0-9]', '_', name)[:40]}-{digest}" if name else "shared"
