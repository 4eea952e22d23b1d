"""Which pages may go to the store, and which of those there may answer."""

import hashlib
import time
from collections import deque
from collections.abc import Callable

from camoufoxd.browser.abilities import abilities_of
from camoufoxd.call import Call
from camoufoxd.content.jobs import Job
from camoufoxd.loading.routes import Wanted
from camoufoxd.notes.loading import unrendered
from camoufoxd.state.sessions import Sessions
from camoufoxd.state.store.database import Kept, Name
from camoufoxd.state.store.store import Store
from camoufoxd.state.stored_page import StoredPage
from camoufoxd.web.addresses import authority
from camoufoxd.web.credentials import has_credentials, settings_for
from camoufoxd.web.sites import site_of

_MAX_CHANGES = 256


class Remembering:
    def __init__(self, store: Store, sessions: Sessions) -> None:
        self._store, self._sessions = store, sessions
        self._changes: deque[tuple[float, Callable[[str], bool]]] = deque(maxlen=_MAX_CHANGES)

    def keep(self, call: Call, wanted: Wanted, page: StoredPage) -> None:
        if not self._is_public(call, wanted):
            return
        name = _name(call, wanted, page.route)
        if any(note.kind is unrendered for note in page.notes):
            name = name._replace(is_complete=False)
        is_public = page.may_be_stored and not page.is_private
        if not is_public or any(self._knows_us(call, s.host, s.port) for s in page.sources):
            self._store.put(name, None)
        elif page.verdict != "unfinished" and not has_credentials(page.url):
            self._store.put(name, Kept(page, time.time()))

    def is_gone(self, call: Call, wanted: Wanted) -> None:
        if self._is_public(call, wanted):
            self._store.put(_name(call, wanted, ""), None)

    async def recall(self, call: Call, wanted: Wanted) -> Kept | None:
        """The stored copy, of any age, if it is what was asked for and may still be shown."""
        if wanted.fresh or wanted.wait_for or not self._is_public(call, wanted):
            return None
        fragment = wanted.destination.fragment
        for route in dict.fromkeys([fragment, ""]):
            name = _name(call, wanted, route)
            kept = await self._store.get(name)
            if kept and kept.page.serves(fragment):
                return kept if self._may_answer(call, wanted, kept) else None
        return None

    def changed(self, matches: Callable[[str], bool]) -> None:
        """An agent has done something there. What was stored before can still be searched."""
        self._changes.append((time.time(), matches))

    def _is_public(self, call: Call, wanted: Wanted) -> bool:
        to = wanted.destination
        is_usual = wanted.job == Job() and not wanted.scroll
        is_anonymous = not wanted.session and not has_credentials(to.url)
        return (
            self._store.is_on
            and is_usual
            and is_anonymous
            and not self._knows_us(call, to.host, to.port)
        )

    def _knows_us(self, call: Call, host: str, port: int) -> bool:
        if settings_for(call.config.sites, f"https://{authority(host, port)}"):
            return True
        signed_in = self._sessions.shared.signed_in
        return bool(signed_in) and site_of(f"https://{authority(host, port)}") in signed_in

    def _may_answer(self, call: Call, wanted: Wanted, kept: Kept) -> bool:
        page = kept.page
        for at, matches in self._changes:
            if at >= kept.loaded_at and (matches(wanted.destination.url) or matches(page.url)):
                return False
        is_known = any(self._knows_us(call, each.host, each.port) for each in page.sources)
        return page.is_allowed(call.policy) and not is_known


def stored_under(call: Call) -> str:
    """A digest of the part of the config that decides what a public page says."""
    settings = f"{call.config.untrusted.redact} {abilities_of(call.config).vantage}"
    return hashlib.sha256(settings.encode()).hexdigest()[:16]


def _name(call: Call, wanted: Wanted, route: str) -> Name:
    address = wanted.destination.url.partition("#")[0] + (f"#{route}" if route else "")
    return Name(address, stored_under(call), wanted.render is not False)
