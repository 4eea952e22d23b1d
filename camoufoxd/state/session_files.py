"""Sessions on disk: read when first asked for, and written after each change."""

import logging
from contextlib import suppress
from pathlib import Path

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.notes import sessions as notes
from camoufoxd.state.private_files import Damaged, Json, PrivateFiles
from camoufoxd.state.session import Session, file_name, validated

log = logging.getLogger(__name__)

# A change outside any call is written after a delay that grows with the time that a write takes,
# so a page that stores all the time keeps the disk busy for a tenth of it at most.
_MIN_DELAY_SECONDS = 0.05
_MAX_DELAY_SECONDS = 2
_DELAY_FACTOR = 9


class SessionFiles:
    def __init__(self, nursery: trio.Nursery, folder: Path) -> None:
        self._nursery = nursery
        self._files = PrivateFiles(folder, validated)
        # By file name.
        self._loaded: dict[str, Session] = {}
        # Each session's `revision` as it was last written.
        self._written: dict[Session, object] = {}
        self._failures: dict[Session, str] = {}
        self._scheduled: set[Session] = set()
        self._delay = _MIN_DELAY_SECONDS
        self._lock = trio.Lock()

    def loaded(self, name: str) -> Session | None:
        return self._loaded.get(file_name(name))

    def load(self, name: str) -> Session | None:
        """Raises `Damaged` or `CamoufoxError` if the session's file cannot be used."""
        return self._load(file_name(name))

    def load_all(self) -> list[Session]:
        """Leaves out the files that `problems` names."""
        for file in self._files.names():
            with suppress(Damaged, CamoufoxError):
                self._load(file)
        return list(self._loaded.values())

    async def problems(self) -> list[str]:
        unusable = await trio.to_thread.run_sync(self._files.problems)
        return [*self._failures.values(), *map(note_for, unusable)]

    async def add(self, session: Session) -> None:
        """Returns once the session is on disk. Later changes to it are written too.

        Of a session that is not kept, only the signed-in sites are saved.
        """
        file = file_name(session.name)
        is_new = self._loaded.get(file) is not session
        if is_new:
            self._files.require_replaceable(file)
            self._track(session)
        self._written.pop(session, None)
        try:
            await self._write(session)
        except CamoufoxError:
            if is_new:
                self._untrack(file)
            raise

    async def remove(self, name: str) -> None:
        with trio.CancelScope(shield=True):
            async with self._lock:
                await trio.to_thread.run_sync(self._files.remove, file_name(name))
                self._untrack(file_name(name))

    async def flush(self, session: Session) -> str | None:
        """Writes the session if it has changed. Returns a note if that failed."""
        if session in self._failures or session.revision() != self._written.get(session):
            with suppress(CamoufoxError):
                await self._write(session)
        return self._failures.get(session)

    async def flush_all(self) -> None:
        for session in list(self._loaded.values()):
            await self.flush(session)

    def _load(self, file: str) -> Session | None:
        if file not in self._loaded:
            content = self._files.read(file)
            if content is None or file_name(content["name"]) != file:
                return None
            session = Session.from_json(content)
            self._track(session)
            self._written[session] = session.revision()
        return self._loaded[file]

    def _track(self, session: Session) -> None:
        self._loaded[file_name(session.name)] = session
        session.on_change = self._schedule

    def _untrack(self, file: str) -> None:
        if session := self._loaded.pop(file, None):
            self._written.pop(session, None)
            self._failures.pop(session, None)

    async def _write(self, session: Session) -> None:
        file = file_name(session.name)
        with trio.CancelScope(shield=True):
            async with self._lock:
                revision = session.revision()
                if self._loaded.get(file) is not session or revision == self._written.get(session):
                    return
                began = trio.current_time()
                content = session.to_json()
                try:
                    await trio.to_thread.run_sync(self._files.write, file, content)
                except CamoufoxError as error:
                    if session not in self._failures:
                        log.warning("%s", error.message)
                    self._written.pop(session, None)
                    is_safe = await trio.to_thread.run_sync(self._erase_ended, file, content)
                    self._failures[session] = notes.not_saved(session.name, error.message, is_safe)
                    raise
                self._written[session] = revision
                self._failures.pop(session, None)
                delay = (trio.current_time() - began) * _DELAY_FACTOR
                self._delay = min(max(delay, _MIN_DELAY_SECONDS), _MAX_DELAY_SECONDS)

    def _erase_ended(self, file: str, current: Json) -> bool:
        """Takes out of the outdated file whatever the session has since changed or deleted.

        Otherwise a restart would undo a sign-out. Returns False if even this failed.
        """
        try:
            saved = self._files.read(file)
            if saved and (still_valid := _unchanged_part(saved, current)) != saved:
                self._files.shrink(file, still_valid)
        except Damaged:
            pass
        except CamoufoxError:
            return False
        return True

    def _schedule(self, session: Session) -> None:
        if session not in self._scheduled:
            self._scheduled.add(session)
            self._nursery.start_soon(self._flush_later, session)

    async def _flush_later(self, session: Session) -> None:
        await trio.sleep(self._delay)
        self._scheduled.remove(session)
        await self.flush(session)


def note_for(problem: Damaged | CamoufoxError) -> str:
    if isinstance(problem, Damaged):
        return notes.damaged(problem.path)
    return notes.not_loaded(problem.message)


def _unchanged_part(old: Json, new: Json) -> Json:
    def identity(cookie: Json) -> tuple[str, ...]:
        return cookie["name"], cookie["domain"], cookie["path"], cookie["value"]

    old_cookies = set(map(identity, old["cookies"]))
    storage = {
        origin: dict(items.items() & new["localStorage"].get(origin, {}).items())
        for origin, items in old["localStorage"].items()
    }
    cookies = [cookie for cookie in new["cookies"] if identity(cookie) in old_cookies]
    kept = old | {"cookies": cookies, "localStorage": storage}
    if "indexedDb" in old:
        kept["indexedDb"] = dict(old["indexedDb"].items() & new["indexedDb"].items())
    return kept
