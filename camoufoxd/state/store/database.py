"""The store's SQLite file: making, changing and repairing it. Everything here blocks."""

import os
import sqlite3
import time
from collections.abc import Iterator, Mapping, Set
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from camoufoxd.config import schema
from camoufoxd.content.retrieval import index
from camoufoxd.content.spelling import fold_scripts
from camoufoxd.state.store import encoding
from camoufoxd.state.store.reader import WHERE_KEY, Reader, Record, StoreKey, site_digest

FORMAT = 2
_SCHEMA = f"""
BEGIN;
CREATE TABLE pages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, address TEXT, made_under TEXT, is_complete INTEGER,
    digest BLOB, loaded_at REAL, bytes INTEGER, passages INTEGER, sources BLOB,
    UNIQUE (address, made_under, is_complete));
CREATE INDEX by_digest ON pages (digest);
CREATE INDEX by_age ON pages (loaded_at, bytes, passages);
CREATE TABLE documents (id INTEGER PRIMARY KEY, data BLOB);
{index.SCHEMA};
PRAGMA user_version = {FORMAT};
COMMIT;
"""
# Format 1 indexed Greek, Hebrew and Arabic with their accents. It can be read as it is.
_FROM_FORMAT_1 = """
BEGIN;
UPDATE passages SET name = fold(name), context = fold(context), body = fold(body)
    WHERE name || ' ' || context || ' ' || body != fold(name || ' ' || context || ' ' || body);
PRAGMA user_version = 2;
COMMIT;
"""
_INVALIDATIONS = "CREATE TABLE IF NOT EXISTS invalidations (site BLOB PRIMARY KEY, at REAL)"
_OPTIMIZE_INDEX = "INSERT INTO passages (passages) VALUES ('optimize')"
# A full store is cut back to this share of its limit, so that not every new page compacts it.
_LOW_WATER = 0.75


class NewerFormat(Exception):
    pass


class Database:
    """One thread at a time may change it, while any number read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._files = [Path(f"{path}{end}") for end in ("", "-wal", "-shm", "-journal")]
        self._writer: sqlite3.Connection | None = None
        self._writer_inode = 0

    def size(self) -> int:
        total = 0
        for file in self._files:
            with suppress(OSError):
                total += file.stat().st_size
        return total

    @contextmanager
    def reading(self, deleted: Set[StoreKey] = frozenset()) -> Iterator[Reader | None]:
        if not os.path.exists(self.path):
            yield None
            return
        with closing(self._open_for_reading()) as db:
            db.execute("BEGIN")
            yield Reader(db, deleted) if _has_schema(db) else None

    def save(self, records: Mapping[StoreKey, Record], limits: schema.Store) -> None:
        """Also removes the pages that are then past the limits."""
        if not records and not os.path.exists(self.path):
            return
        with self._transaction() as db:
            for key, record in records.items():
                _save(db, key, record)
            since = time.time() - limits.keep_ms / 1000
            expired = db.execute("SELECT id FROM pages WHERE loaded_at <= ?", [since]).fetchall()
            for (number,) in expired:
                _remove(db, number)
            db.execute("DELETE FROM invalidations WHERE at <= ?", [since])
            while (used := _used_bytes(db)) > limits.max_bytes:
                if not _evict_oldest(db, limits.max_bytes / used):
                    break

    def remove(self, keys: Set[StoreKey], *, scrub: bool) -> None:
        """The index keeps a removed page's words for a while, unless it is scrubbed."""
        if not (keys or scrub) or not os.path.exists(self.path):
            return
        with self._transaction() as db:
            for key in keys:
                if number := Reader(db).number_of(key):
                    _remove(db, number)
            if scrub:
                db.execute(_OPTIMIZE_INDEX)

    def remove_row(self, number: int) -> bool:
        """Returns False if the file is too damaged for that."""
        try:
            with self._transaction() as db:
                _remove(db, number)
        except sqlite3.Error as error:
            if is_disk_error(error):
                raise
            return False
        return True

    def invalidate(self, times: Mapping[str, float]) -> None:
        if times and os.path.exists(self.path):
            rows = [(site_digest(site), at) for site, at in times.items()]
            with self._transaction() as db:
                db.executemany("REPLACE INTO invalidations VALUES (?, ?)", rows)

    def is_damaged(self) -> bool:
        try:
            with self._transaction() as db:
                db.execute("SELECT * FROM pages JOIN documents USING (id) LIMIT 1")
                db.execute("INSERT INTO passages (passages) VALUES ('integrity-check')")
                return bool(db.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok")
        except sqlite3.Error as error:
            if is_disk_error(error):
                raise
            return True

    def rebuild(self) -> int:
        """Replaces the file by one with the pages that can still be read, and counts them."""
        rebuilt = Database(self.path.with_suffix(".rebuilding"))
        rebuilt.delete()
        count = 0
        try:
            with rebuilt._transaction() as db:
                for key, record in self._salvage(db):
                    _save(db, key, record)
                    count += 1
            rebuilt.close()
            self.delete()
            rebuilt.path.rename(self.path)
        finally:
            rebuilt.delete()
        return count

    def _salvage(self, into: sqlite3.Connection) -> Iterator[tuple[StoreKey, Record]]:
        with suppress(sqlite3.DatabaseError), closing(self._open_for_reading()) as db:
            # Without this, SQLite reads nothing from a file that has lost its end.
            db.execute("PRAGMA writable_schema = ON")
            yield from Reader(db).records()
            rows = db.execute("SELECT site, at FROM invalidations")
            into.executemany("REPLACE INTO invalidations VALUES (?, ?)", rows)

    def _open_for_reading(self) -> sqlite3.Connection:
        return sqlite3.connect(f"{self.path.as_uri()}?mode=rw", uri=True, timeout=2)

    def close(self) -> None:
        if self._writer:
            with suppress(sqlite3.Error):
                self._writer.close()
        self._writer = None

    def delete(self) -> None:
        self.close()
        for file in self._files:
            with suppress(FileNotFoundError, NotADirectoryError):
                file.unlink()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        db = self._connect()
        with db:
            yield db
        # Removed text must leave the file and the write-ahead log too.
        db.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)")

    def _connect(self) -> sqlite3.Connection:
        # People empty their cache folders at any time.
        if not os.path.exists(self.path):
            self.delete()
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # SQLite gives its other files the mode of this one.
            self.path.touch(0o600)
        inode = self.path.stat().st_ino
        if self._writer and self._writer_inode == inode:
            _has_schema(self._writer)
            return self._writer
        self.close()
        db = sqlite3.connect(self.path, timeout=2, check_same_thread=False)
        try:
            _prepare(db)
        except Exception:
            db.close()
            raise
        self._writer = db
        self._writer_inode = inode
        return db


def is_disk_error(error: Exception) -> bool:
    """Whether the fault lies with the disk or another process, so that the file may be sound."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return isinstance(error, OSError) or code in (
        sqlite3.SQLITE_FULL,
        sqlite3.SQLITE_IOERR,
        sqlite3.SQLITE_CANTOPEN,
        sqlite3.SQLITE_READONLY,
        sqlite3.SQLITE_PERM,
        sqlite3.SQLITE_BUSY,
        sqlite3.SQLITE_LOCKED,
        sqlite3.SQLITE_NOMEM,
        sqlite3.SQLITE_PROTOCOL,
    )


def _prepare(db: sqlite3.Connection) -> None:
    has_schema = _has_schema(db)
    db.executescript(
        "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;"
        "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;"
    )
    if not has_schema:
        db.executescript(_SCHEMA)
    db.execute(_INVALIDATIONS)
    if db.execute("PRAGMA user_version").fetchone()[0] == 1:
        db.create_function("fold", 1, fold_scripts, deterministic=True)
        db.executescript(_FROM_FORMAT_1)


def _has_schema(db: sqlite3.Connection) -> bool:
    version = db.execute("PRAGMA user_version").fetchone()[0]
    if not 0 <= version <= FORMAT:
        raise NewerFormat
    return bool(version)


def _save(db: sqlite3.Connection, key: StoreKey, record: Record) -> None:
    page = record.page
    data = encoding.encode(page)
    digest = encoding.digest(page)
    old = db.execute(f"SELECT id, digest FROM pages WHERE {WHERE_KEY}", key).fetchone()
    if old and old[1] == digest:
        # The passages are the same, so they need not be indexed again.
        number = old[0]
    else:
        if old:
            _remove(db, old[0])
        rows = index.rows_of(page.document.title, page.view, page.document.full)
        number = db.execute(
            "INSERT INTO pages (address, made_under, is_complete, digest, bytes, passages) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            [*key, digest, len(data) + 2 * len(page.document.full.text), len(rows)],
        ).lastrowid
        index.add(db, number or 0, rows)
    db.execute(
        "UPDATE pages SET loaded_at = ?, sources = ? WHERE id = ?",
        [record.loaded_at, msgspec.json.encode(page.facts.sources), number],
    )
    db.execute("REPLACE INTO documents VALUES (?, ?)", [number, data])


def _remove(db: sqlite3.Connection, number: int) -> None:
    db.execute("DELETE FROM pages WHERE id = ?", [number])
    db.execute("DELETE FROM documents WHERE id = ?", [number])
    index.remove(db, number)


def _used_bytes(db: sqlite3.Connection) -> int:
    names = ("page_count", "freelist_count", "page_size")
    pages, free, size = (int(db.execute(f"PRAGMA {name}").fetchone()[0]) for name in names)
    return (pages - free) * size


def _evict_oldest(db: sqlite3.Connection, share_that_fits: float) -> bool:
    """Returns False if there were no pages to remove."""
    query = "SELECT id, max(CAST(coalesce(bytes, 0) AS INTEGER), 1) FROM pages ORDER BY loaded_at"
    pages = db.execute(query).fetchall()
    excess = sum(size for _, size in pages) * (1 - share_that_fits * _LOW_WATER)
    for number, size in pages:
        if excess > 0:
            _remove(db, number)
            excess -= size
    db.execute(_OPTIMIZE_INDEX)
    return bool(pages)
