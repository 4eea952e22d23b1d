"""`maxPages` on a read: follows a page's "next" links, and joins what they lead to.

Nothing joined is kept. A read with an offset walks the same way again through the cache, and gets
the same text, since a later page only ever adds to its end.
"""

from collections import defaultdict

import trio
from msgspec.structs import replace

from camoufox_client.params import ReadParams
from camoufox_client.wire import CamoufoxError
from camoufoxd.call import Call
from camoufoxd.content.document import Document, View
from camoufoxd.content.views.joining import JoinedRecords, JoinedText
from camoufoxd.loading.request import PageRequest, PageResult
from camoufoxd.loading.source import PageSource
from camoufoxd.notes import records as notes
from camoufoxd.notes.content import MAIN_CONTENT_ONLY, has_next_page
from camoufoxd.notes.loading import from_cache, offsets_moved
from camoufoxd.web.sites import site_of
from camoufoxd.web.urls import parse

_MAX_BYTES = 20_000_000


class NextPages:
    def __init__(self, call: Call, params: ReadParams, source: PageSource) -> None:
        """Create it before the first page is loaded: all pages share one time limit."""
        self._call = call
        self._params = params
        self._source = source
        self._deadline = trio.current_time() + call.timeout
        self._joined = JoinedRecords() if params.format == "records" else JoinedText()
        self._results: list[PageResult] = []
        self._next: str | None = None

    async def follow(self, request: PageRequest, first: PageResult) -> PageResult:
        """The first page, with the text of them all."""
        await self._add(first)
        try:
            stop: notes.Stop = "time"
            with trio.move_on_at(self._deadline):
                stop = await self._walk(request)
            ending = notes.pages_read(len(self._results), stop)
            if stop in ("loop", "repeat", "off site"):
                self._next = None
        except CamoufoxError as error:
            ending = notes.next_page_failed(len(self._results), error.code, error.message)
        return self._result(ending)

    async def _walk(self, request: PageRequest) -> notes.Stop:
        first = self._results[0].page
        visited = {request.destination.url, first.url}
        while self._next:
            if self._next in visited:
                return "loop"
            if len(self._results) == self._params.max_pages:
                return "limit"
            if sum(result.page.size() for result in self._results) > _MAX_BYTES:
                return "size"
            self._call.progress(f"Reading page {len(self._results) + 1}")
            options = replace(request.options, known_shapes=self._results[-1].page.document.shapes)
            result = await self._source.get(
                self._call, replace(request, destination=parse(self._next), options=options)
            )
            if site_of(result.page.url) != site_of(first.url):
                return "off site"
            if result.page.url in visited:
                return "loop"
            visited |= {self._next, result.page.url}
            if not await self._add(result):
                return "repeat"
        return "end"

    async def _add(self, result: PageResult) -> bool:
        view = self._view(result.page.document)
        # The page is added whole or not at all, however little time is left.
        with trio.CancelScope(shield=True):
            is_new = await trio.to_thread.run_sync(self._joined.add, view, result.page.url)
        if is_new:
            self._results.append(result)
            self._next = result.page.document.next_page
        return is_new

    def _view(self, document: Document) -> View:
        return document.records or document.view(full=self._params.full)

    def _result(self, ending: str) -> PageResult:
        first = self._results[0].page
        pages = [result.page for result in self._results]
        is_records = first.document.records is not None
        view = self._joined.view()
        view.notes = [ending, *self._notes()]
        if repeats := self._joined.repeats:
            view.notes.append(
                notes.repeats_dropped(repeats, "record" if is_records else "paragraph")
            )
        links = {link.url: link for page in pages for link in page.document.links}
        document = replace(
            first.document,
            full=view,
            main=None,
            records=view if is_records else None,
            links=list(links.values()),
            next_page=self._next,
        )
        is_finished = all(page.verdict != "unfinished" for page in pages)
        verdict = first.verdict if is_finished else "unfinished"
        ages = [result.age_ms for result in self._results if result.age_ms is not None]
        return PageResult(
            replace(first, document=document, notes=[], verdict=verdict),
            [from_cache(max(ages))] if ages else [],
            max(ages, default=None),
        )

    def _notes(self) -> list[str]:
        """Each page's notes, said once for all the pages that share them."""
        numbers: defaultdict[str, list[int]] = defaultdict(list)
        # The starts of the notes to leave out.
        said: tuple[str, ...] = (has_next_page(),)
        size = 0
        for number, result in enumerate(self._results, 1):
            view = self._view(result.page.document)
            of_load = result.notes if result.age_ms is None else []
            for note in (*result.page.notes, *view.notes, *of_load):
                if not note.startswith(said):
                    numbers[note].append(number)
                    # Its figures differ for each page.
                    if note.startswith(MAIN_CONTENT_ONLY):
                        said += (MAIN_CONTENT_ONLY,)
            size += len(view.text)
            if size >= (self._params.offset or 0):
                said += (offsets_moved(),)
        return [notes.on_pages(pages, note) for note, pages in numbers.items()]
