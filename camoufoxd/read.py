"""The `read` method: from the cache if it may be, else by one load for all who ask."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote

from msgspec.structs import replace

from camoufox_client.wire import CamoufoxError, Page
from camoufoxd import answers, params
from camoufoxd.browser.interface import NoBrowser, Progress
from camoufoxd.browser.script import Look
from camoufoxd.cache import Cache, Entry
from camoufoxd.call import Call
from camoufoxd.content import extraction, views
from camoufoxd.content.document import View
from camoufoxd.content.jobs import Job
from camoufoxd.guard.urls import Destination, parse
from camoufoxd.loader import Loader
from camoufoxd.reading import Reading, convert, read_past_challenge, require_content
from camoufoxd.sessions import Sessions
from camoufoxd.sharing import SharedLoads
from camoufoxd.visit import Contents, Visit
from camoufoxd.workers import Workers

_SHORT_PAGE_MS = 30_000


class Key(NamedTuple):
    address: str
    route: str
    session: str
    format: str
    render: bool
    # The config under which the stored text was made.
    redact: bool
    gateway: str | None


class Reader:
    def __init__(
        self,
        cache: Cache,
        loads: SharedLoads[Key, tuple[Reading, list[str]]],
        loader: Loader,
        sessions: Sessions,
        workers: Workers,
    ) -> None:
        self._cache, self._loads, self._loader = cache, loads, loader
        self._sessions, self._workers = sessions, workers

    async def read(self, call: Call, asked: params.Read) -> Page:
        _check(asked, call)
        destination = parse(asked.url)
        call.policy.check(destination.host, destination.port)
        address, _, fragment = destination.url.partition("#")
        # After ":~:" comes text to highlight, which the page never sees.
        fragment = fragment.partition(":~:")[0]
        key = Key(
            address, "", asked.session or "", asked.format, asked.render, call.redact,
            call.config.gateway_url,
        )  # fmt: skip
        if entry := self._cached(call, key, fragment, asked):
            self._cache.hits += 1
            reading, notes = entry.value, [answers.cached_note(entry.age_ms)]
        else:
            self._cache.misses += 1
            reading, notes = await self._load_shared(call, destination, key, fragment, asked)
            # A shared load may have begun under a looser policy.
            reading.check(call.policy)
            if asked.offset:
                notes = [*notes, "The page had to be loaded anew, so offsets may have moved."]
        page = await self._answer(call, reading, fragment, asked)
        page.notes += notes
        page.from_cache, page.age_ms = bool(entry), entry.age_ms if entry else 0
        return page

    def forget(self, matches: Callable[[Key, str], bool]) -> None:
        """Drops pages, stored or loading. `matches` gets the key, and each address involved."""

        def is_stale(key: Hashable, entry: Entry[object]) -> bool:
            if not isinstance(key, Key) or not isinstance(entry.value, Reading):
                return False
            return matches(key, key.address) or matches(key, entry.value.url)

        self._cache.drop(is_stale)
        self._loads.disown(lambda key: matches(key, key.address))

    def _cached(
        self, call: Call, key: Key, fragment: str, asked: params.Read
    ) -> Entry[Reading] | None:
        if asked.fresh or asked.wait_for or asked.schema:
            return None
        for route in dict.fromkeys([fragment, ""]):
            entry = self._cache.get(key._replace(route=route), Reading, call.config.cache.page_ms)
            if entry is None or not _serves(entry.value, fragment):
                continue
            reading = entry.value
            is_old = reading.verdict == "short" and entry.age_ms >= _SHORT_PAGE_MS
            # Such pages are kept only so that a reader can go on where it stopped.
            if not asked.offset and (
                is_old or reading.verdict == "unfinished" or reading.is_private
            ):
                return None
            try:
                reading.check(call.policy)
            except CamoufoxError:
                # It may be only a frame that is refused now, and a load finds out.
                return None
            return entry
        return None

    async def _load_shared(
        self, call: Call, destination: Destination, key: Key, fragment: str, asked: params.Read
    ) -> tuple[Reading, list[str]]:
        async def load(progress: Progress) -> tuple[Reading, list[str]]:
            notes = await self._sessions.hold(key.session)
            try:
                reading = await self._load(
                    replace(call, progress=progress), destination, asked, notes
                )
            finally:
                self._sessions.release(key.session)
            if fragment and _anchor(reading.document.full, fragment) is None:
                reading.route = fragment
            return reading, notes

        def store(loaded: tuple[Reading, list[str]]) -> None:
            reading = loaded[0]
            self._cache.put(key._replace(route=reading.route), reading, reading.size())

        own_key = key._replace(route=fragment)
        if asked.fresh:
            self._loads.disown(lambda other: other in (key, own_key))
            if stale := self._cached(call, key, fragment, params.Read(asked.url, offset=1)):
                self._cache.discard(key._replace(route=stale.value.route))
        get = partial(self._loads.get, load=load, store=store, progress=call.progress)
        is_shared = not (asked.wait_for or asked.schema)
        # Whether a fragment names an element shows only once the page has loaded.
        loaded = await get(own_key if fragment.startswith(("/", "!")) else key, shared=is_shared)
        while not _serves(loaded[0], fragment):
            loaded = await get(own_key)
        return loaded

    async def _load(
        self, call: Call, destination: Destination, asked: params.Read, notes: list[str]
    ) -> Reading:
        """Adds to `notes` what is true of this load, and not of the stored page."""
        job = Job(snapshot=asked.format == "snapshot", refs=bool(asked.schema))
        self._workers.warm()
        looks: list[Look] = []

        async def work(visit: Visit) -> Reading:
            async def take() -> Contents:
                contents = await visit.contents(call, selector=asked.wait_for)
                looks.extend(filter(None, [contents.look]))
                # So much text is no challenge, so the tab can be parked during the conversion.
                if looks and looks[-1].prose > max(call.rules.min_chars - 1, 1499):
                    visit.release(clean=contents.verdict != "unfinished")
                return contents

            async def take_unless_released() -> Contents:
                if visit.is_released:
                    raise CamoufoxError("challenge", "The site shows a bot check. Try another.")
                return await take()

            reading = await read_past_challenge(
                self._workers, call, take_unless_released, destination.url, job
            )
            visit.release(clean=reading.verdict != "unfinished" and not reading.document.challenge)
            return reading

        unrendered = "The page was not rendered, so what its scripts would add is missing."
        reading = None
        if asked.render:
            try:
                reading = await self._loader.in_tab(
                    call, destination, work, session=asked.session or "", fresh=asked.fresh
                )
            except NoBrowser as error:
                unrendered += f" {error.message}"
        if reading is None:
            with call.time_limit():
                contents = await self._loader.unrendered(call, destination)
                contents.notes.append(unrendered)
                reading = await convert(self._workers, call, contents, destination.url, job)
        require_content(reading)
        if asked.wait_for:
            notes += _selector_notes(looks[-1] if looks else None, call)
        return reading

    async def _answer(
        self, call: Call, reading: Reading, fragment: str, asked: params.Read
    ) -> Page:
        document, config = reading.document, call.config
        view = document.full if asked.full else document.main or document.full
        page = answers.frame(reading, view)
        if not reading.route and (fragment or "#" in page.url) and _anchor_of(reading) is not None:
            page.url = page.url.partition("#")[0] + (f"#{fragment}" if fragment else "")
        if asked.find:
            limit = answers.char_limit(asked, config)
            with call.time_limit():
                found = await self._workers.run(
                    views.find, view, asked.find, limit, asked.max_bytes
                )
            page.text, page.sections, page.truncated = found.text, found.sections, True
            page.notes += ["Only the passages that match `find` are shown.", *found.notes]
        elif asked.outline:
            outline = views.outline(view)
            answers.add_slice(page, outline.text, asked.offset or 0, asked, config)
            first = outline.text.count("\n", 0, page.offset)
            page.sections = outline.sections[first : first + len(page.text.splitlines())]
            page.notes += outline.notes or ["This is the outline; read a part by its offset."]
        else:
            start = asked.offset
            if start is None and fragment and not reading.route:
                start = _anchor(view, fragment)
                page.notes.append(
                    "The URL's #anchor is outside the main content; `full` starts there."
                    if start is None
                    else f"Starts at the URL's #anchor, offset {start}; offset 0 is the top."
                )
            answers.add_slice(page, view.text, start or 0, asked, config)
            if page.has_more and not asked.offset and len(view.sections) > 1:
                page.notes.append("`outline` lists the headings, and `find` gets just a passage.")
        if asked.links:
            answers.add_links(page, reading, config)
        if asked.schema:
            page.extracted, notes = extraction.extract(asked.schema, reading.refs)
            page.notes += notes
        return page


def _check(asked: params.Read, call: Call) -> None:
    if asked.schema is not None:
        extraction.check(asked.schema)
    for name, value in (("find", asked.find), ("waitFor", asked.wait_for)):
        if value is not None and not value.strip():
            raise params.refusal(f"{name} is empty")
    if asked.find and (asked.outline or asked.offset):
        raise params.refusal("find searches the whole page, so it takes no outline or offset")
    if not asked.render and not call.config.allows_plain_http:
        raise params.refusal("render: false would bypass the gateway, which carries every request")


def _anchor(view: View, fragment: str) -> int | None:
    return view.anchors.get(fragment, view.anchors.get(unquote(fragment)))


def _anchor_of(reading: Reading) -> int | None:
    """Where the address that was loaded points, unless the site itself chose a route."""
    fragment = reading.url.partition("#")[2]
    return _anchor(reading.document.full, fragment) if fragment else 0


def _serves(reading: Reading, fragment: str) -> bool:
    if reading.route or not fragment:
        return reading.route == fragment
    return _anchor(reading.document.full, fragment) is not None


def _selector_notes(look: Look | None, call: Call) -> list[str]:
    if look is None or not look.is_html:
        return ["`waitFor` could not be checked, as no page was rendered."]
    if look.selector == "invalid":
        return ["`waitFor` could not be checked: it is not a valid CSS selector."]
    if look.selector == "absent":
        return [
            f"The `waitFor` selector did not appear within {call.config.read.wait_for_timeout_ms} "
            "ms (read.waitForTimeoutMs). This is the page without it."
        ]
    return []
