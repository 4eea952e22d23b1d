"""Which sessions exist, which are kept, and when each is dropped."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import trio
from cachetools import LRUCache

from camoufox_client.wire import CamoufoxError
from camoufoxd.notes import sessions as notes
from camoufoxd.state import clock
from camoufoxd.state.private_files import Damaged, NewerFormat
from camoufoxd.state.session import Session as Session
from camoufoxd.state.session_files import SessionFiles, note_for

# Those with an open page or a running call do not count, so they never keep another out.
MAX_SESSIONS = 8


class Sessions:
    def __init__(
        self,
        nursery: trio.Nursery,
        forget: Callable[[Session], Awaitable[bool]],
        folder: Path,
    ) -> None:
        """`forget` drops a session from browser and cache."""
        self._forget = forget
        self._losses: LRUCache[str, list[str]] = LRUCache(1000)
        self.files = SessionFiles(nursery, folder / "sessions")
        self._named: dict[str, Session] = {}
        self._holds: Counter[str] = Counter()
        self._lock = trio.Lock()
        try:
            self.shared = self._load("") or Session("")
        except CamoufoxError as error:
            self.shared = Session("")
            self._report("", note_for(error))

    @property
    def all(self) -> list[Session]:
        """The sessions that are in use, which a browser may have a copy of."""
        return [self.shared, *self._named.values()]

    def known(self) -> list[Session]:
        """`all`, and the kept sessions that are only on disk."""
        return list(dict.fromkeys([*self.all, *self.files.load_all()]))

    def find(self, name: str) -> Session | None:
        return (self._named.get(name) or self._load(name)) if name else self.shared

    def _load(self, name: str) -> Session | None:
        try:
            return self.files.load(name)
        except (Damaged, NewerFormat) as problem:
            self._report(name, note_for(problem))
            return None

    def hold(self, name: str) -> None:
        """Protects the session of that name from eviction until `release`. It need not exist."""
        self._holds[name] += 1

    def release(self, name: str) -> None:
        self._holds -= Counter([name])
        if session := self._named.get(name) if name else self.shared:
            session.last_used = clock.now()
            session.changed()

    @contextmanager
    def holding(self, name: str) -> Iterator[None]:
        self.hold(name)
        try:
            yield
        finally:
            self.release(name)

    async def get(self, name: str) -> Session:
        """Creating a session may evict another, so call this after checking the request."""
        if not name:
            return self.shared
        async with self._lock:
            if name not in self._named:
                session = self._load(name) or Session(name)
                if len(idle := self._idle()) >= MAX_SESSIONS:
                    # Evict a kept session first, since it loses nothing.
                    first = min(idle, key=lambda each: (not each.is_kept, each.last_used))
                    await self._drop(first, notes.evicted(MAX_SESSIONS))
                session.last_used = clock.now()
                self._named[name] = session
            return self._named[name]

    async def keep(self, session: Session) -> None:
        """Marks the session as kept, and returns once it is on disk."""
        was_kept = session.is_kept
        session.is_kept = True
        try:
            await self.files.add(session)
        except CamoufoxError:
            session.is_kept = was_kept
            raise
        self._losses.pop(session.name, None)

    async def remove(self, name: str) -> bool:
        """Drops a session from disk, browser and cache. False if a gateway kept its copy."""
        async with self._lock:
            session = self.find(name) or Session(name)
            await self.files.remove(name)
            session.is_kept = False
            self._named.pop(name, None)
            self._losses.pop(name, None)
            if not name:
                self.shared = Session("")
            return await self._forget(session)

    async def sweep(self, idle_ms: int) -> None:
        async with self._lock:
            while stale := [s for s in self._idle() if clock.ms_since(s.last_used) >= idle_ms]:
                await self._drop(stale[0], notes.swept(idle_ms))

    async def reset(self) -> None:
        """Drops every session that is not kept. The browser must have forgotten them first."""
        self._named = {}
        if not self.shared.is_kept:
            self.shared = Session("")
            if self.files.loaded(""):
                await self.files.remove("")

    def take_losses(self, name: str) -> list[str]:
        """Notes on why that session lost its sign-ins. Each is returned once."""
        return self._losses.pop(name, [])

    def _report(self, name: str, loss: str) -> None:
        if loss not in (losses := self._losses.setdefault(name, [])):
            losses.append(loss)

    def _idle(self) -> list[Session]:
        return [session for name, session in self._named.items() if not self._holds[name]]

    async def _drop(self, session: Session, loss: str) -> None:
        del self._named[session.name]
        if not session.is_kept:
            self._report(session.name, loss)
        with trio.move_on_after(5, shield=True):
            await self._forget(session)
