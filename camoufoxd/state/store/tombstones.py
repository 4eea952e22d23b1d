"""Deletions that the database could not take, kept as empty files so that they outlast the daemon.

An empty file can usually be made even on a full disk. Its name holds the page's number.
"""

import sqlite3
from collections.abc import Set
from contextlib import suppress
from pathlib import Path

from camoufoxd.state.store.database import Database, NewerFormat
from camoufoxd.state.store.reader import DamagedPage, StoreKey

_PREFIX = "deleted-"


def write(database: Database, keys: Set[StoreKey]) -> None:
    with suppress(sqlite3.Error, OSError, NewerFormat), database.reading() as reader:
        for key in keys:
            if reader and (number := reader.number_of(key)):
                database.path.with_name(f"{_PREFIX}{number}").touch(0o600)


def read(database: Database) -> set[StoreKey]:
    keys = set()
    for file in _files(database):
        errors = sqlite3.Error, OSError, ValueError, NewerFormat, DamagedPage
        with suppress(*errors), database.reading() as reader:
            if reader:
                keys.add(reader.key(int(file.name.removeprefix(_PREFIX))))
    return keys


def clear(database: Database) -> None:
    for file in _files(database):
        with suppress(OSError):
            file.unlink()


def _files(database: Database) -> list[Path]:
    with suppress(OSError):
        return list(database.path.parent.glob(f"{_PREFIX}*"))
    return []
