"""Keeps one context's IndexedDB in step with its session's.

DevTools tells only that an origin's databases have changed. They are then read whole.
"""

from math import inf

import trio

from camoufox_client.wire import Wire
from camoufoxd.browser.chromium.storage.blank_pages import BlankPages
from camoufoxd.browser.interface import SessionData
from camoufoxd.browser.page import script
from camoufoxd.web.storage import LeftOut

# Between calls, an application that writes all the time is read no more often than this.
_BACKGROUND_SECONDS = 3


class _Dump(Wire):
    text: str
    left_out: set[LeftOut]


class IndexedDb:
    def __init__(self, nursery: trio.Nursery, pages: BlankPages, profile: SessionData) -> None:
        self._nursery = nursery
        self._pages = pages
        self._profile = profile
        self._saved = profile.storage.databases
        # What the session had of each origin when the two were last the same.
        self._known: dict[str, str] = {}
        self._changed: set[str] = set()
        self._lock = trio.Lock()
        self._saved_at = -inf

    def on_change(self, origin: str) -> None:
        self._changed.add(origin)
        if not self._profile.is_kept and self._known.get(origin):
            # Nothing will bring the copy up to date, and after a crash it would undo a sign-out.
            self._saved.put(origin, "", set())
            del self._known[origin]

    def is_out_of_date(self, origin: str) -> bool:
        return self._known.get(origin, "") != self._saved.origins.get(origin, "")

    async def fill(self, origin: str) -> None:
        async with self._lock:
            if self.is_out_of_date(origin):
                text = self._saved.origins.get(origin, "")
                done = await self._pages.run(
                    origin, lambda page: script.run(page, "databases.replaceAll", bool, text=text)
                )
                self._known[origin] = text
                if not done:
                    self._saved.report(origin, {"not_restored"})

    def save_now_and_then(self) -> None:
        if self._changed and trio.current_time() - self._saved_at > _BACKGROUND_SECONDS:
            self._saved_at = inf
            self._nursery.start_soon(self._save, trio.Event())

    async def save(self) -> None:
        """The work goes on if the caller stops waiting."""
        if (self._changed or self._lock.locked()) and not self._nursery.cancel_scope.cancel_called:
            done = trio.Event()
            self._nursery.start_soon(self._save, done)
            await done.wait()

    async def _save(self, done: trio.Event) -> None:
        try:
            async with self._lock:
                for origin in list(self._changed):
                    self._changed.discard(origin)
                    await self._save_origin(origin)
        finally:
            self._saved_at = trio.current_time()
            done.set()

    async def _save_origin(self, origin: str) -> None:
        dump = await self._pages.run(
            origin, lambda page: script.run(page, "databases.readAll", _Dump)
        )
        # What another browser saved meanwhile, as after a `login`, is newer.
        if self.is_out_of_date(origin):
            return
        if dump is None:
            self._saved.report(origin, {"not_read"})
            return
        self._saved.put(origin, dump.text, dump.left_out)
        self._known[origin] = self._saved.origins.get(origin, "")
        self._profile.changed()
