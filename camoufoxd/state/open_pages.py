"""The open pages: each belongs to whoever holds its id."""

import secrets
from collections import Counter, OrderedDict
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import trio

from camoufox_client.prose import duration
from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.guarded_tab import GuardedTab
from camoufoxd.browser.page.script import Look
from camoufoxd.browser.raw_page import RawPage
from camoufoxd.call import Call
from camoufoxd.state import clock
from camoufoxd.state.sessions import Sessions
from camoufoxd.state.stored_page import StoredPage

MAX_PAGES = 16
_REMEMBERED_ENDS = 1000


class OpenPage:
    def __init__(self, visit: GuardedTab, session: str, raw: RawPage, shown: StoredPage) -> None:
        self.id = f"p_{secrets.token_hex(12)}"
        self.visit, self.session = visit, session
        # The last capture, which may be of a file that an action led to.
        self.raw, self.shown = raw, shown
        # The last capture of the page itself, against which an action's changes are told.
        self.baseline, self.document = shown, raw.look and raw.look.document
        # Refs go on counting across navigations, so that a stale one never finds a new element.
        self.next_ref = raw.next_ref or 1
        self.turn = trio.StrictFIFOLock()
        self.last_used = clock.now()
        # After an action that failed, the last capture may be why, or may no longer be true.
        self.is_outdated = False
        # What its answers mask, for as long as it is open.
        self.hidden: set[str] = set()
        # The documents that got a "secret" or a "script". With popups, each can reach the others.
        self.marks: set[tuple[str, float]] = set()
        self.has_popups = False

    async def take(self, call: Call, acted_on: Look | None = None) -> RawPage:
        raw = await self.visit.take(call, first_ref=self.next_ref, acted_on=acted_on)
        self.next_ref = max(self.next_ref, raw.next_ref)
        return raw

    def keep(self, raw: RawPage, shown: StoredPage) -> None:
        self.raw, self.shown, self.is_outdated = raw, shown, False
        if raw.look:
            self.baseline, self.document = shown, raw.look.document

    async def is_only_a_file(self) -> bool:
        """A file is taken on its way in, which leaves a new tab blank."""
        return self.raw.look is None and (await self.visit.tab.place()).url == "about:blank"


class OpenPages:
    def __init__(self, sessions: Sessions) -> None:
        self._sessions = sessions
        self._open: dict[str, OpenPage] = {}
        self._opening: Counter[str] = Counter()
        self._ends: OrderedDict[str, str] = OrderedDict()

    def __len__(self) -> int:
        return len(self._open)

    @contextmanager
    def room_for_one(self, session: str, session_limit: int) -> Iterator[None]:
        counts = self._opening + Counter(page.session for page in self._open.values())
        if counts.total() >= MAX_PAGES or counts[session] >= session_limit:
            raise CamoufoxError(
                "busy",
                f"Too many pages are open (at most {session_limit} in a session, {MAX_PAGES} in "
                "all). Close one that you have finished with, or use `read`.",
            )
        self._opening[session] += 1
        try:
            yield
        finally:
            self._opening -= Counter([session])

    def add(self, page: OpenPage) -> None:
        """Takes over its tab, and holds its session."""
        self._sessions.hold(page.session)
        page.visit.owner = page.visit.owner.pop_all()
        self._open[page.id] = page

    def any_in(self, session: str) -> bool:
        return bool(self._opening[session]) or any(
            p.session == session for p in self._open.values()
        )

    def find(self, page_id: str) -> OpenPage | None:
        return self._open.get(page_id.strip())

    def get(self, page_id: str) -> OpenPage:
        if page := self.find(page_id):
            return page
        unknown = "the id is not known here, or is from before the daemon restarted"
        raise _gone(self._ends.get(page_id.strip(), unknown))

    @asynccontextmanager
    async def use(self, page_id: str) -> AsyncIterator[OpenPage]:
        """One call at a time, in the order they came."""
        async with self.get(page_id).turn:
            page = self.get(page_id)
            try:
                yield page
            except CamoufoxError as error:
                if error.code not in ("tab_not_found", "browser_unavailable"):
                    raise
                self.end(page, "its tab or the browser crashed")
                raise _gone(self._ends[page.id]) from None
            finally:
                page.last_used = clock.now()

    def end(self, page: OpenPage, reason: str) -> None:
        if self._open.pop(page.id, None):
            page.visit.owner.close()
            self._sessions.release(page.session)
            self._ends[page.id] = reason
            if len(self._ends) > _REMEMBERED_ENDS:
                self._ends.popitem(last=False)

    def end_all(self, reason: str) -> None:
        for page in list(self._open.values()):
            self.end(page, reason)

    def end_session(self, session: str, reason: str) -> None:
        for page in [page for page in self._open.values() if page.session == session]:
            self.end(page, reason)

    def sweep(self, idle_ms: int) -> None:
        for page in list(self._open.values()):
            if not page.turn.locked() and clock.ms_since(page.last_used) >= idle_ms:
                self.end(page, f"it was swept after {duration(idle_ms)} idle (pages.idleMs)")


def _gone(reason: str) -> CamoufoxError:
    return CamoufoxError("tab_not_found", f"The page is gone: {reason}. Open it again.")
