"""The open pages: each belongs to whoever holds its id."""

import secrets
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import NamedTuple

import trio
from cachetools import LRUCache
from msgspec.structs import replace

from camoufox_client.prose import duration
from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.guarded_tab import GuardedTab
from camoufoxd.browser.page.page_state import PageState
from camoufoxd.browser.raw_page import RawPage
from camoufoxd.call import Call
from camoufoxd.notes.pages import modal_open
from camoufoxd.state import clock
from camoufoxd.state.help_requests import HelpRequest
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.state.sessions import Sessions
from camoufoxd.web.credentials import without_credentials

MAX_PAGES = 16
# A program may appear as many clients, as when it starts a shell for each command.
_MAX_PAGES_OF_A_PROGRAM = 13
# So that a call on a closed page can be told why it closed.
_MAX_CLOSE_REASONS = 1000


def is_covered(shown: LoadedPage) -> bool:
    """Whether a modal is open, whose text is then the main content."""
    return modal_open() in shown.document.full.notes


def _address_of(raw: RawPage, shown: LoadedPage) -> str:
    return without_credentials(raw.response.url) if raw.response.url else shown.url


class Owner(NamedTuple):
    """Whose share an open page counts against."""

    session: str
    client: str
    agent: str


class OpenPage:
    def __init__(
        self, guarded_tab: GuardedTab, owner: Owner, raw: RawPage, shown: LoadedPage
    ) -> None:
        self.id = f"p_{secrets.token_hex(12)}"
        self.guarded_tab = guarded_tab
        self.owner = owner
        self.session = owner.session
        self.agent = owner.agent
        # The last capture, which may be of a file that an action led to.
        self.raw = raw
        self.latest = shown
        # The last capture of the page itself, which an action's result is compared with.
        self.baseline = shown
        # Its address. Those of the captures are masked, and so may not be addresses at all.
        self.url = _address_of(raw, shown)
        # False while a modal has covered this document in every answer.
        self.was_shown_whole = not is_covered(shown)
        self.document = raw.state.document if raw.state else None
        # Refs go on counting across navigations, so that a stale one never finds a new element.
        self.next_ref = raw.next_ref or 1
        # For refs from before a reload, the refs that the same controls have now.
        self.successors: dict[str, str] = {}
        self.lock = trio.StrictFIFOLock()
        self.last_used = clock.now()
        # Set while an action runs, and left set if it fails: the last capture may be stale.
        self.is_outdated = False
        # The values that its answers mask, even if the secret is forgotten meanwhile.
        self.hidden: set[str] = set()
        # Those of them that a person typed.
        self.typed_by_person: set[str] = set()
        # By their ids, the documents into which a secret was typed, or in which `evaluate` ran.
        self.documents_with_secret: set[float] = set()
        self.documents_with_script: set[float] = set()
        self.has_popups = False
        # What was typed into password fields, to be masked in the bodies of requests.
        self.passwords: set[str] = set()
        # The words that were typed, to be left out of its addresses in the activity log.
        self.typed_words: set[str] = set()
        # By document, how much its last screenshot was scaled. Points are given in those pixels.
        self.picture_scale: dict[float, float] = {}
        # A person has taken it over, or is waiting to.
        self.is_held = False
        # It stays after the person has answered, until the agent has been told.
        self.help_request: HelpRequest | None = None
        self.help_reason = ""
        # Notes for its next capture.
        self.news: list[str] = []

    @property
    def open_request(self) -> HelpRequest | None:
        return self.help_request if self.help_request and not self.help_request.outcome else None

    async def capture(self, call: Call, state_before: PageState | None = None) -> RawPage:
        raw = await self.guarded_tab.capture(
            call, first_ref=self.next_ref, state_before=state_before
        )
        self.next_ref = max(self.next_ref, raw.next_ref)
        raw.notes += self.news
        return raw

    async def recapture(self, call: Call) -> RawPage:
        await self.guarded_tab.location(call)
        # With no fingerprint, settling waits neither for a change nor for more text.
        return await self.capture(
            call, self.raw.state and replace(self.raw.state, fingerprint=None)
        )

    def save_capture(self, raw: RawPage, shown: LoadedPage) -> None:
        self.raw = raw
        self.latest = shown
        self.is_outdated = False
        self.news = []
        if raw.state:
            self.baseline = shown
            self.url = _address_of(raw, shown)
            was_shown = self.was_shown_whole and self.document == raw.state.document
            self.was_shown_whole = was_shown or not is_covered(shown)
            self.document = raw.state.document

    async def is_only_a_file(self) -> bool:
        """A file is intercepted before the tab shows it, which leaves a new tab blank."""
        return (
            self.raw.state is None and (await self.guarded_tab.tab.location()).url == "about:blank"
        )


class OpenPages:
    def __init__(self, sessions: Sessions) -> None:
        self._sessions = sessions
        self._open: dict[str, OpenPage] = {}
        self._opening: list[Owner] = []
        self._close_reasons: LRUCache[str, str] = LRUCache(_MAX_CLOSE_REASONS)

    def __len__(self) -> int:
        return len(self._open)

    def __iter__(self) -> Iterator[OpenPage]:
        return iter(list(self._open.values()))

    @contextmanager
    def room_for_one(self, owner: Owner, session_limit: int) -> Iterator[None]:
        """Reserves a place for a page while it is being opened."""
        owners = self._owners()
        free = MAX_PAGES - len(owners)
        in_session = [each.agent for each in owners if each.session == owner.session]
        if free <= 0 or len(in_session) >= session_limit:
            raise _busy(f"at most {session_limit} in a session, {MAX_PAGES} in all")
        # Whoever holds as many as are left has had a fair share. So the last go to those with none.
        of_client = sum(each.client == owner.client for each in owners)
        of_program = sum(each.agent == owner.agent for each in owners)
        if of_client >= free or of_program >= _MAX_PAGES_OF_A_PROGRAM:
            raise _busy(f"you have your share of the {MAX_PAGES}, and the rest are for others")
        if in_session.count(owner.agent) >= session_limit - 1:
            raise _busy(f"the last of this session's {session_limit} is for another agent")
        self._opening.append(owner)
        try:
            yield
        finally:
            self._opening.remove(owner)

    def _owners(self) -> list[Owner]:
        return [*self._opening, *(page.owner for page in self)]

    def add(self, page: OpenPage) -> None:
        """Takes over the page's tab, and keeps its session from expiring."""
        self._sessions.hold(page.session)
        page.guarded_tab.owner = page.guarded_tab.owner.pop_all()
        self._open[page.id] = page

    def any_in(self, session: str) -> bool:
        return any(owner.session == session for owner in self._owners())

    def find(self, page_id: str) -> OpenPage | None:
        return self._open.get(page_id.strip())

    def named_in(self, arguments: dict[str, object]) -> OpenPage | None:
        """The page of a call, whose arguments may not have been checked yet."""
        return self.find(str(arguments.get("pageId")))

    def get(self, page_id: str) -> OpenPage:
        if page := self.find(page_id):
            return page
        reason = self._close_reasons.get(page_id.strip())
        raise _gone(reason) if reason else unknown_page()

    @asynccontextmanager
    async def use(self, page_id: str, *, by_person: bool = False) -> AsyncIterator[OpenPage]:
        """One call at a time, in the order they came."""
        # Not queued: the call was meant for the page as it was before the person changed it.
        if self.get(page_id).is_held and not by_person:
            raise CamoufoxError(
                "busy",
                "The user has taken this page over. Try again later, or wait for them to hand it "
                "back with the `ask_person` action.",
            )
        async with self.get(page_id).lock:
            page = self.get(page_id)
            try:
                yield page
            except CamoufoxError as error:
                if error.code not in ("tab_not_found", "browser_unavailable"):
                    raise
                self.end(page, "its tab or the browser crashed")
                raise _gone(self._close_reasons[page.id]) from None
            finally:
                page.last_used = clock.now()

    def end(self, page: OpenPage, reason: str) -> None:
        if self._open.pop(page.id, None):
            page.guarded_tab.owner.close()
            self._sessions.release(page.session)
            self._close_reasons[page.id] = reason

    def end_all(self, reason: str) -> None:
        for page in self:
            self.end(page, reason)

    def end_session(self, session: str, reason: str) -> None:
        for page in self:
            if page.session == session:
                self.end(page, reason)

    def sweep(self, idle_ms: int) -> None:
        for page in self:
            if page.help_request and page.help_request.keeps_pages_open:
                continue
            if not page.lock.locked() and clock.ms_since(page.last_used) >= idle_ms:
                self.end(page, f"it was swept after {duration(idle_ms)} idle (pages.idleMs)")


def unknown_page() -> CamoufoxError:
    return _gone("the id is not known here, or is from before the daemon restarted")


def _busy(limit: str) -> CamoufoxError:
    return CamoufoxError(
        "busy",
        f"Too many pages are open ({limit}). Close one that you have finished with, or use `read`.",
    )


def _gone(reason: str) -> CamoufoxError:
    return CamoufoxError("tab_not_found", f"The page is gone: {reason}. Open it again.")
