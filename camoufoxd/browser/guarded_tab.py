"""A tab under the guard: nothing comes out of it until its address has been checked."""

from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress

import trio
from msgspec.structs import replace

from camoufox_client.wire import CamoufoxError, Wire
from camoufoxd.browser.interface import Location, NavigatedAway, Tab
from camoufoxd.browser.page import script, scrolling
from camoufoxd.browser.page.capturing import Capture, capture
from camoufoxd.browser.page.page_state import Gaps, PageState
from camoufoxd.browser.page.settling import Settled, read_state, settle
from camoufoxd.browser.raw_page import RawPage, Source, checked_sources
from camoufoxd.call import Call
from camoufoxd.content.limits import MAX_FILE_BYTES, too_large
from camoufoxd.guard.guard import Guard
from camoufoxd.notes import loading as notes
from camoufoxd.notes.gaps import (
    components_unread,
    data_outstanding,
    did_without,
    loads_more,
    parser_stalled,
    script_threw,
)
from camoufoxd.web.response import Response
from camoufoxd.web.urls import Destination, as_pages_see_it, endpoint

_REFUSALS = ("private_network", "host_blocked", "blocked_url")
# How often a page that changes during its capture is captured again.
_MAX_RETRIES = 2
_NEARLY_BLANK_CHARS = 200
# Capturing a larger page twice could cost more than its wait.
_MAX_PREVIEW_BYTES = 2**20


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

    async def location(self, call: Call) -> Location:
        """Where the browser says that the tab is. Raises if that is refused, or is nowhere."""
        location = await self.tab.location()
        if location.url and not location.url.startswith(("http://", "https://")):
            state = await read_state(self.tab, call.settle_limits)
            if state.error:
                raise self.tab.failure(state)
        await self._check_addresses(call, location.url, location.hops)
        return location

    async def check_allowed(self, call: Call, destination: Destination) -> None:
        """Before a page that is already open is sent there."""
        call.policy.check(destination.host, destination.port)
        await self._guard.check_allowed(destination.host, destination.port)

    async def _check_addresses(
        self, call: Call, url: str | None, others: list[str]
    ) -> list[Source]:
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
        return await checked_sources(
            self._guard, call, [url or "", *others], was_dialled_here=self.tab.dials_through_guard
        )

    async def settled(
        self,
        call: Call,
        *,
        selector: str | None = None,
        selector_suffices: bool = False,
        stops_at_error: bool = False,
        state_before: PageState | None = None,
        meanwhile: Callable[[PageState], Awaitable[None]] | None = None,
    ) -> Settled | Response:
        async def arrived() -> int | None:
            return (await self.location(call)).status

        return await settle(
            self.tab,
            call.settle_limits,
            call.progress,
            arrived,
            selector=selector,
            selector_suffices=selector_suffices,
            stops_at_error=stops_at_error,
            state_before=state_before,
            meanwhile=meanwhile,
        )

    async def capture(
        self,
        call: Call,
        *,
        selector: str | None = None,
        plain: bool = False,
        scroll: bool = False,
        for_records: bool = False,
        first_ref: int = 0,
        state_before: PageState | None = None,
        on_preview: Callable[[str, str], None] | None = None,
    ) -> RawPage:
        """Waits for the page to finish, and captures it.

        `plain` gives the DOM's own HTML, for a parser. With a `first_ref`, controls get refs from
        that number on. `state_before` is the state of the page before an action.
        `on_preview` is given the HTML and the address of a page that has its text but must still
        be waited for.
        """

        async def preview(state: PageState) -> None:
            # A frame that is still loading would hold up the capture.
            if not on_preview or scroll or state.frames or state.bytes > _MAX_PREVIEW_BYTES:
                return
            with suppress(NavigatedAway, CamoufoxError):
                early = await capture(
                    self.tab, state.document, plain=plain, first_ref=0, for_records=for_records
                )
                on_preview(early.html, state.location)

        began = trio.current_time()
        attempts = 0
        while True:
            attempts += 1
            outcome = await self.settled(
                call,
                selector=selector,
                selector_suffices=plain,
                stops_at_error=not (plain or first_ref),
                state_before=state_before,
                meanwhile=preview if on_preview and attempts == 1 else None,
            )
            if isinstance(outcome, Response):
                return await self.checked_file(call, outcome)
            with suppress(NavigatedAway):
                found_notes = await self._scroll_or_note_gaps(
                    call, outcome, scroll, is_open=bool(first_ref or plain)
                )
                outcome.seconds = trio.current_time() - began
                raw = await self._capture_once(
                    call, outcome, plain, for_records, first_ref, attempts > _MAX_RETRIES
                )
                if attempts <= _MAX_RETRIES and not scroll and await self._has_new_grid(call, raw):
                    continue
                activity = self.tab.activity()
                has_time = outcome.seconds < call.settle_limits.budget and attempts <= _MAX_RETRIES
                is_ordinary_read = not (scroll or plain or state_before)
                # A list that grew when we scrolled it goes on asking for rows.
                is_growing = loads_more() in found_notes
                if activity.due and has_time and is_ordinary_read and not is_growing:
                    # The page asked for more just as it was captured, such as on its load event.
                    if on_preview and raw.html:
                        on_preview(raw.html, outcome.state.location)
                    continue
                raw.notes += found_notes
                if activity.data and raw.verdict == "finished" and not state_before:
                    raw.notes.append(data_outstanding())
                return raw

    async def _has_new_grid(self, call: Call, raw: RawPage) -> bool:
        """A grid that was drawn after the page's state was read would lack its note on size."""
        was_seen = raw.state and raw.state.gaps and raw.state.gaps.stated_rows
        if was_seen or "aria-rowcount" not in (raw.html or ""):
            return False
        gaps = (await read_state(self.tab, call.settle_limits)).gaps
        return bool(gaps and gaps.stated_rows)

    async def checked_file(self, call: Call, file: Response) -> RawPage:
        location = await self.tab.location()
        sources = await self._check_addresses(call, file.url, location.hops)
        file.identified_to = location.identified_to
        return RawPage(file, self.served_by, sources)

    async def _scroll_or_note_gaps(
        self, call: Call, settled: Settled, scroll: bool, *, is_open: bool
    ) -> list[str]:
        """Scrolls if asked to, and tells what the page still holds back."""
        if settled.is_stalled or settled.given_up:
            return [parser_stalled() if settled.is_stalled else did_without(settled.given_up)]
        if scroll and settled.state.is_html:
            stopped = await scrolling.scroll_through(self.tab, call.progress)
            state = await read_state(self.tab, call.settle_limits)
            if state.document != settled.state.document:
                raise NavigatedAway
            settled.state = state
            if settled.verdict == "short" and state.chars >= _NEARLY_BLANK_CHARS:
                settled.verdict = "finished"
            return [stopped] if stopped else scrolling.notes_on(state.gaps or Gaps(), "scrolled")
        is_blank = settled.verdict != "finished" and settled.state.chars < _NEARLY_BLANK_CHARS
        if is_blank and any(line.kind == "uncaught" for line in (await self.tab.log()).lines):
            return [script_threw()]
        gaps = settled.state.gaps or Gaps()
        if gaps.may_load_more and not is_open and not (gaps.recycles or gaps.stated_rows):
            gaps.may_load_more = await scrolling.loads_more(self.tab)
        return scrolling.notes_on(gaps, "open" if is_open else "read")

    async def _capture_once(
        self,
        call: Call,
        settled: Settled,
        plain: bool,
        for_records: bool,
        first_ref: int,
        is_last_attempt: bool,
    ) -> RawPage:
        state = settled.state
        captured = Capture(next_ref=first_ref, sources=[state.location])
        response = Response(None, None, {}, b"")
        is_rendered = state.is_html and not settled.is_stalled
        if is_rendered:
            if first_ref:
                await self.tab.find_listeners()
            captured = await capture(
                self.tab, state.document, plain=plain, first_ref=first_ref, for_records=for_records
            )
        else:
            response = await self.shown_file()
        location = await self.tab.location()
        address = captured.sources[0]
        # A navigation just now would put one page's text under another's address.
        if (
            location.url
            and len(set(map(as_pages_see_it, [location.url, address, state.location]))) > 1
        ):
            if not is_last_attempt or endpoint(location.url) != endpoint(address):
                await self.location(call)
                raise NavigatedAway
            location = replace(location, url=address, status=None)
        response.url = location.url
        response.status = location.status or state.status
        response.headers = location.headers | response.headers
        response.hops = location.hops
        response.identified_to = location.identified_to
        sources = await self._check_addresses(
            call, location.url, [*location.hops, *captured.sources]
        )
        return RawPage(
            response,
            self.served_by,
            sources,
            html=captured.html if is_rendered else None,
            verdict=settled.verdict,
            seconds=settled.seconds,
            notes=self._notes(captured),
            state=state,
            next_ref=captured.next_ref,
        )

    async def ask_as_stranger(self) -> StrangersView:
        with suppress(NavigatedAway, CamoufoxError):
            return await script.run(self.tab, "stranger", StrangersView)
        return StrangersView(is_same=False, cache_control="")

    async def wait_for_pictures(self, call: Call, settled: Settled) -> list[str]:
        """Gives images the time that a read would not, and returns notes on what is missing."""
        state = settled.state
        with trio.move_on_after(call.settle_limits.budget):
            while not state.complete:
                await self.tab.pause(0.1)
                state = await read_state(self.tab, call.settle_limits)
        found_notes = [notes.error_status(status)] if (status := state.status or 0) >= 400 else []
        if settled.verdict == "unfinished" or not state.complete:
            found_notes.append(notes.picture_unfinished())
        return found_notes

    async def shown_file(self) -> Response:
        fetched = await script.run(self.tab, "file", script.Fetched, maxBytes=MAX_FILE_BYTES)
        if fetched.too_large:
            raise too_large("file", MAX_FILE_BYTES)
        if fetched.is_arriving:
            raise NavigatedAway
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
        location = endpoint(url)
        failure = location and self._guard.failure(*location, self._since)
        return bool(failure and failure.code in _REFUSALS)

    def _notes(self, captured: Capture) -> list[str]:
        found_notes = []
        if refused := sum(map(self._was_refused, {*self.tab.requested(), *captured.requested})):
            found_notes.append(notes.requests_refused(refused))
        if outside := self.tab.last_navigation().refused_hosts:
            named = sorted(filter(_is_plain_name, outside))[:3]
            found_notes.append(notes.kept_from_hosts(len(outside), named))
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
