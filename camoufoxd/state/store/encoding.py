"""A page as bytes on disk. A new field needs a default; any other change, a new `FORMAT`."""

import hashlib
import zlib

import msgspec
from msgspec import Struct

from camoufox_client.wire import Link, Section
from camoufoxd.browser.page.readiness import Verdict
from camoufoxd.browser.raw_page import Source
from camoufoxd.content.document import Document, View
from camoufoxd.notes.loading import unrendered
from camoufoxd.state.load_facts import LoadFacts
from camoufoxd.state.loaded_page import LoadedPage

# Version 0.1 stored some pages unrendered, with a note that claimed that nothing was missing.
_SKIPPED_BROWSER = "Read without the browser"


class _View(Struct):
    text: str
    sections: list[Section]
    anchors: dict[str, int]
    notes: list[str]


class _Page(Struct):
    url: str
    title: str
    full: _View
    main: _View | None
    links: list[Link]
    published: str | None
    author: str | None
    status: int | None
    served_by: str
    verdict: Verdict
    settled_in_ms: int
    sources: list[Source]
    notes: list[str]
    route: str
    validators: dict[str, str]
    converter: str = ""
    next_page: str | None = None
    # Without it, whatever came by plain HTTP counts as unrendered.
    is_unrendered: bool | None = None
    is_shell: bool = False


_decoder = msgspec.json.Decoder(_Page)


def encode(page: LoadedPage) -> bytes:
    def view_of(view: View) -> _View:
        return _View(view.text, view.sections, view.anchors, view.notes)

    document = page.document
    record = _Page(
        url=page.url,
        title=document.title,
        full=view_of(document.full),
        main=view_of(document.main) if document.main else None,
        links=document.links,
        published=document.published,
        author=document.author,
        next_page=document.next_page,
        status=page.status,
        served_by=page.served_by,
        verdict=page.verdict,
        settled_in_ms=page.settled_in_ms,
        sources=page.facts.sources,
        notes=page.notes,
        route=page.route,
        validators=page.facts.validators,
        converter=page.facts.converter,
        is_unrendered=page.facts.is_unrendered,
        is_shell=document.is_shell,
    )
    return zlib.compress(msgspec.json.encode(record), 1)


def decode(data: bytes) -> LoadedPage:
    def view_of(view: _View) -> View:
        return View(view.text, view.sections, view.anchors, view.notes)

    record = _decoder.decode(zlib.decompress(data))
    is_unrendered = record.is_unrendered
    if is_unrendered is None:
        is_unrendered = record.served_by == "http"
    return LoadedPage(
        document=Document(
            title=record.title,
            full=view_of(record.full),
            main=view_of(record.main) if record.main else None,
            links=record.links,
            published=record.published,
            author=record.author,
            next_page=record.next_page,
            is_shell=record.is_shell,
        ),
        url=record.url,
        status=record.status,
        served_by=record.served_by,
        verdict=record.verdict,
        settled_in_ms=record.settled_in_ms,
        notes=[
            unrendered() if note.startswith(_SKIPPED_BROWSER) else note for note in record.notes
        ],
        route=record.route,
        facts=LoadFacts(
            sources=record.sources,
            validators=record.validators,
            is_unrendered=is_unrendered,
            converter=record.converter,
        ),
    )


def digest(page: LoadedPage) -> bytes:
    """Equal for two pages that have the same passages."""
    indexed = f"{page.url}\n{page.document.title}\n{page.view.text}"
    if page.document.main:
        indexed += f"\n{page.document.full.text}"
    return hashlib.sha256(indexed.encode(errors="replace")).digest()[:16]
