"""A tab under the guard: nothing comes out of it until its address has been checked."""

from contextlib import ExitStack, suppress

import trio
from msgspec.structs import replace

from camoufox_client.wire import CamoufoxError, Wire
from camoufoxd.browser.interface import Moved, Place, Tab
from camoufoxd.browser.page import script, scrolling
from camoufoxd.browser.page.capturing import Capture, capture
from camoufoxd.browser.page.page_state import Gaps, PageState
from camoufoxd.browser.page.settling import Settled, look_at, settle
from camoufoxd.browser.raw_page import RawPage, Source, vetted
from camoufoxd.call import Call
from camoufoxd.content.limits import MAX_FILE_BYTES, too_large
from camoufoxd.guard.guard import Guard
from camoufoxd.notes import loading as notes
from camoufoxd.notes.gaps import (
    components_unread,
    data_outstanding,
    did_without,
    parser_stalled,
    script_threw,
)
from camoufoxd.notes.kind import Note
from camoufoxd.web.response import Response
from camoufoxd.web.urls import Destination, as_pages_see_it, endpoint

_REFUSALS = ("private_network", "host_blocked", "blocked_url")
# How often a page that changes during its capture is captured again.
_MAX_RETRIES = 2
_NEARLY_BLANK_CHARS = 200


def _is_plain_name(host: str) -> bool:
    """Whether a host's name is too short to spell a sentence, which a note must not pass on."""
    return len(host) <= 40 and sum(map(host.count, ".-_")) <= 3


class StrangersView(Wire):
    """What a request without cookies was given for the page's address."""

    is_same: bool
    cache_control: str


class GuardedTab:
    def __init__(self, tab: Tab, guard: Guard, served_by: str, owner: ExitStack) -> None:
        """`owner` releases the tab when it exits, unless it has been handed on by `pop_all`."""
        self.tab = tab
        self.served_by = served_by
        self.owner = owner
        # False once its page may be stuck, so that the tab is closed and not used again.
        self.is_reusable = True
        # Every address that the tab has been seen at, or has passed through.
        self.visited: set[str] = set()
        self._guard = guard
        self._since = trio.current_time()
        owner.push(self._release)

    def _release(self, error_type: type[BaseException] | None, *_: object) -> None:
        self.tab.release(clean=self.is_reusable and error_type is None)

    async def place(self, call: Call) -> Place:
        """Where the browser says that the tab is. Raises if that is refused, or is nowhere."""
        place = await self.tab.place()
        if place.url and not place.url.startswith(("http://", "https://")):
            look = await look_at(self.tab, call.rules)
            if look.error:
                raise self.tab.failure(look)
        await self._vet(call, place.url, place.hops)
        return place

    async def vet(self, call: Call, destination: Destination) -> None:
        """Before a page that is already open is sent there."""
        call.policy.check(destination.host, destination.port)
        await self._guard.vet(destination.host, destination.port)

    async def _vet(self, call: Call, url: str | None, others: list[str]) -> list[Source]:
        self.visited.update([url or "", *others])
        if url is None and not call.policy.is_off:
            raise CamoufoxError(
                "destination_unreported",
                "The browser would not say where the tab ended up, so its content was withheld. "
                "Try again, or update the gateway.",
            )
        if url is not None and not url.startswith(("http://", "https://")):
            raise CamoufoxError(
                "blocked_url", "The page left for an address that is not http or https."
            )
        return await vetted(
            self._guard, call, [url or "", *others], was_dialled_here=self.tab.dials_through_guard
        )

    async def settled(
        self,
        call: Call,
        *,
        selector: str | None = None,
        selector_suffices: bool = False,
        stops_at_error: bool = False,
        acted_on: PageState | None = None,
    ) -> Settled | Response:
        async def arrived() -> int | None:
            return (await self.place(call)).status

        return await settle(
            self.tab,
            call.rules,
            call.progress,
            arrived,
            selector=selector,
            selector_suffices=selector_suffices,
            stops_at_error=stops_at_error,
            acted_on=acted_on,
        )

    async def take(
        self,
        call: Call,
        *,
        selector: str | None = None,
        plain: bool = False,
        scroll: bool = False,
        first_ref: int = 0,
        acted_on: PageState | None = None,
    ) -> RawPage:
        """Waits for the page to finish, and captures it.

        `plain` gives the DOM's own HTML, for a parser. With a `first_ref`, controls get refs from
        that number on. `acted_on` is the state of the page before an action.
        """
        began = trio.current_time()
        attempts = 0
        while True:
            attempts += 1
            outcome = await self.settled(
                call,
                selector=selector,
                selector_suffices=plain,
                stops_at_error=not (plain or first_ref),
                acted_on=acted_on,
            )
            if isinstance(outcome, Response):
                return await self.vetted_file(call, outcome)
            with suppress(Moved):
                found_notes = await self._scroll_or_note_gaps(
                    call, outcome, scroll, is_open=bool(first_ref or plain)
                )
                outcome.seconds = trio.current_time() - began
                raw = await self._take(call, outcome, plain, first_ref, attempts > _MAX_RETRIES)
                if attempts <= _MAX_RETRIES and not scroll and await self._has_new_grid(call, raw):
                    continue
                activity = self.tab.activity()
                # The page asked for more just as it was captured, such as on its load event.
                has_time = outcome.seconds < call.rules.budget and attempts <= _MAX_RETRIES
                if not (activity.due and has_time) or scroll or plain or acted_on:
                    raw.notes += found_notes
                    if activity.data and raw.verdict == "finished" and not acted_on:
                        raw.notes.append(data_outstanding())
                    return raw

    async def _has_new_grid(self, call: Call, raw: RawPage) -> bool:
        """A grid that was drawn after the page's state was read would lack its note on size."""
        was_seen = raw.look and raw.look.gaps and raw.look.gaps.stated_rows
        if was_seen or "aria-rowcount" not in (raw.html or ""):
            return False
        gaps = (await look_at(self.tab, call.rules)).gaps
        return bool(gaps and gaps.stated_rows)

    async def vetted_file(self, call: Call, file: Response) -> RawPage:
        place = await self.tab.place()
        sources = await self._vet(call, file.url, place.hops)
        file.identified_to = place.identified_to
        return RawPage(file, self.served_by, sources)

    async def _scroll_or_note_gaps(
        self, call: Call, settled: Settled, scroll: bool, *, is_open: bool
    ) -> list[Note]:
        """Scrolls if asked to, and tells what the page still holds back."""
        if settled.is_stalled or settled.given_up:
            return [parser_stalled() if settled.is_stalled else did_without(settled.given_up)]
        if scroll and settled.look.is_html:
            stopped = await scrolling.scroll_through(self.tab, call.progress)
            look = await look_at(self.tab, call.rules)
            if look.document != settled.look.document:
                raise Moved
            settled.look = look
            if settled.verdict == "short" and look.chars >= _NEARLY_BLANK_CHARS:
                settled.verdict = "finished"
            return [stopped] if stopped else scrolling.notes_on(look.gaps or Gaps(), "scrolled")
        is_blank = settled.verdict != "finished" and settled.look.chars < _NEARLY_BLANK_CHARS
        if is_blank and any(line.kind == "uncaught" for line in (await self.tab.log()).lines):
            return [script_threw()]
        gaps = settled.look.gaps or Gaps()
        if gaps.may_load_more and not is_open and not (gaps.recycles or gaps.stated_rows):
            gaps.may_load_more = await scrolling.loads_more(self.tab)
        return scrolling.notes_on(gaps, "open" if is_open else "read")

    async def _take(
        self, call: Call, settled: Settled, plain: bool, first_ref: int, is_last_attempt: bool
    ) -> RawPage:
        look = settled.look
        captured = Capture(next_ref=first_ref, sources=[look.location])
        response = Response(None, None, {}, b"")
        is_rendered = look.is_html and not settled.is_stalled
        if is_rendered:
            if first_ref:
                await self.tab.find_listeners()
            captured = await capture(self.tab, look.document, plain=plain, first_ref=first_ref)
        else:
            response = await self.shown_file()
        place = await self.tab.place()
        address = captured.sources[0]
        # A navigation just now would put one page's text under another's address.
        if place.url and len(set(map(as_pages_see_it, [place.url, address, look.location]))) > 1:
            if not is_last_attempt or endpoint(place.url) != endpoint(address):
                await self.place(call)
                raise Moved
            place = replace(place, url=address, status=None)
        response.url = place.url
        response.status = place.status or look.status
        response.headers = place.headers | response.headers
        response.hops = place.hops
        response.identified_to = place.identified_to
        sources = await self._vet(call, place.url, [*place.hops, *captured.sources])
        return RawPage(
            response,
            self.served_by,
            sources,
            html=captured.html if is_rendered else None,
            verdict=settled.verdict,
            seconds=settled.seconds,
            notes=self._notes(captured),
            look=look,
            next_ref=captured.next_ref,
        )

    async def ask_as_stranger(self) -> StrangersView:
        with suppress(Moved, CamoufoxError):
            return await script.run(self.tab, "stranger", StrangersView)
        return StrangersView(is_same=False, cache_control="")

    async def wait_for_pictures(self, call: Call, settled: Settled) -> list[Note]:
        """Gives images the time that a read would not, and returns notes on what is missing."""
        look = settled.look
        with trio.move_on_after(call.rules.budget):
            while not look.complete:
                await self.tab.pause(0.1)
                look = await look_at(self.tab, call.rules)
        found_notes = [notes.error_status(status)] if (status := look.status or 0) >= 400 else []
        if settled.verdict == "unfinished" or not look.complete:
            found_notes.append(notes.picture_unfinished())
        return found_notes

    async def shown_file(self) -> Response:
        fetched = await script.run(self.tab, "file", script.Fetched, maxBytes=MAX_FILE_BYTES)
        if fetched.too_large:
            raise too_large("file", MAX_FILE_BYTES)
        if fetched.is_arriving:
            raise Moved
        if fetched.body is None:
            if file := await self.tab.file_in_viewer():
                return file
            raise CamoufoxError(
                "unreadable_content",
                "The browser shows this file in a viewer, and the site would not hand it over. "
                "Use another source.",
            )
        return Response(None, None, {"content-type": fetched.content_type}, fetched.body)

    def _was_refused(self, url: str) -> bool:
        place = endpoint(url)
        failure = place and self._guard.failure(*place, self._since)
        return bool(failure and failure.code in _REFUSALS)

    def _notes(self, captured: Capture) -> list[Note]:
        found_notes = []
        if refused := sum(map(self._was_refused, {*self.tab.requested(), *captured.requested})):
            found_notes.append(notes.requests_refused(refused))
        if frames := [url for url in captured.unread_frames if not self._was_refused(url)]:
            places = filter(None, map(endpoint, frames))
            hosts = dict.fromkeys(host for host, _ in places if _is_plain_name(host))
            found_notes.append(notes.frames_unread(len(frames), list(hosts)[:3]))
        if captured.unread_components:
            found_notes.append(components_unread(captured.unread_components))
        if captured.is_scriptless:
            found_notes.append(notes.noscript_version())
        if self.tab.lacks_cookies:
            found_notes.append(notes.without_cookies())
        return found_notes
