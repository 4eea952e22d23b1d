"""The arguments of the methods that need no open page, and those that all methods share."""

# Annotations stay unevaluated until they are needed, which keeps the import fast.
from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, get_args

from msgspec import Meta

from camoufox_client import wire
from camoufox_client.declaring import Params, about

MAX_GATHERED_PAGES = 1000

Count = Annotated[int, Meta(ge=1)]
Offset = Annotated[int, Meta(ge=0)]
ShortText = Annotated[str, Meta(max_length=2000)]
Patterns = Sequence[ShortText] | ShortText

Url = Annotated[
    str, about("an http or https address; a bare host means https", for_model="", positional=True)
]
Session = Annotated[
    Annotated[str, Meta(min_length=1, max_length=100)] | None,
    about(
        "a name, for separate cookies and cache",
        for_model="Its own sign-in",
        metavar="NAME",
    ),
]
MaxChars = Annotated[
    Count | None,
    about("the most characters to return (default 12000; for gather 6000)", for_model=""),
]
# Four bytes are room for any one character.
MaxBytes = Annotated[
    Annotated[int, Meta(ge=4)] | None, about("the most UTF-8 bytes of text to return", for_model="")
]
Start = Annotated[Offset | None, about("the character to start from", for_model="")]
Find = Annotated[
    ShortText | None,
    about(
        "only the passages that best match this",
        for_model="Only the best passages",
        metavar="WORDS",
    ),
]
WaitFor = Annotated[
    ShortText | None,
    about("CSS to wait for, if content was missing", for_model="CSS", metavar="SELECTOR"),
]
Fresh = Annotated[bool, about("load anew, and replace what is cached", for_model="Skip the cache")]

# Gemini refuses an object that names no properties, so the tool shows an example field.
_STRING = {"type": "string"}
_FIELD = {"type": "object", "properties": {"type": _STRING, "x-ref": _STRING}}
_FIELDS = {"type": _STRING, "properties": {"type": "object", "properties": {"anyName": _FIELD}}}


class Slice(Params, kw_only=True):
    """How much text to return."""

    max_chars: MaxChars = None
    max_bytes: MaxBytes = None


class Part(Slice, kw_only=True):
    """Which part of a loaded page to return."""

    offset: Start = None
    find: Find = None
    outline: Annotated[bool, about("list the headings, with offsets", for_model="")] = False
    depth: Annotated[
        Count | None,
        about("levels in the outline (default: all that fit)", for_model="Of the outline"),
    ] = None
    full: Annotated[
        bool,
        about("the whole page, not only its main content", for_model="Not only the main content"),
    ] = False
    links: Annotated[bool, about("add a list of links", for_model="")] = False
    same_site: Annotated[bool, about("list only links on this site", for_model="For links")] = False
    max_links: Annotated[
        Annotated[int, Meta(ge=1, le=1000)] | None,
        about("the most links to list (default 25)", for_model=""),
    ] = None
    schema: Annotated[
        Mapping[str, Any] | None,
        about(
            "extract fields by ref: a JSON Schema, or @FILE",
            for_model="JSON Schema of fields to extract. x-ref: a ref like e12, from a snapshot",
            json_schema={"properties": _FIELDS},
        ),
    ] = None

    def __post_init__(self) -> None:
        if self.depth is not None:
            self.outline = True
        if self.same_site or self.max_links is not None:
            self.links = True


class ReadParams(Part):
    url: Url
    target: Annotated[
        ShortText | None,
        about(
            "a CSS selector: read only that part",
            for_model="CSS: only that part",
            metavar="SELECTOR",
        ),
    ] = None
    scroll: Annotated[
        bool,
        about(
            "get all rows of a list that loads on scrolling", for_model="Load all of a long list"
        ),
    ] = False
    images: Annotated[bool, about("keep the pictures' URLs", for_model="Their URLs")] = False
    wait_for: WaitFor = None
    format: Annotated[
        wire.Format,
        about(
            "records is JSON Lines; snapshot is the accessibility tree, with refs",
            for_model="records: products, tables, lists as JSON. snapshot has refs",
        ),
    ] = "markdown"
    max_pages: Annotated[
        Annotated[int, Meta(ge=1, le=100)] | None,
        about("follow next links, up to this many pages in all", for_model="Follow next links"),
    ] = None
    fresh: Fresh = False
    changes: Annotated[
        bool,
        about(
            "load anew, and give only what differs from the stored copy",
            for_model="Only what differs from the last read",
        ),
    ] = False
    max_age_ms: Annotated[Offset | None, about("accept a stored copy this old", for_model="")] = (
        None
    )
    render: Annotated[
        bool | None,
        about(
            "with a browser, or by plain HTTP",
            for_model="Use the browser",
        ),
    ] = None
    session: Session = None


class SearchParams(Params):
    query: Annotated[
        str, Meta(max_length=8192), about("the words to search for", for_model="", positional=True)
    ]
    n: Annotated[
        Count | None, about("how many results, up to 10", for_model="Up to 10", alias="-n")
    ] = None
    engine: Annotated[
        str | None, about("only this one, such as duckduckgo", for_model="", metavar="NAME")
    ] = None
    site: Annotated[ShortText | None, about("only this host", for_model="", metavar="HOST")] = None
    since: Annotated[
        ShortText | None, about("only recent results", for_model="", choices=get_args(wire.Since))
    ] = None
    language: Annotated[ShortText | None, about("such as de", metavar="CODE")] = None
    region: Annotated[
        ShortText | None, about("a country, such as CH", for_model="such as CH", metavar="CODE")
    ] = None
    resolve: Annotated[
        bool, about("follow redirect links; slower", for_model="Follow redirect links")
    ] = False
    fresh: Fresh = False


class GatherParams(Slice):
    urls: Annotated[
        Annotated[Sequence[str], Meta(max_length=MAX_GATHERED_PAGES)] | None,
        about(
            "the pages; with no source, all that have been read",
            for_model="Pages to read",
            metavar="URL",
            positional=True,
        ),
    ] = None
    query: Annotated[
        ShortText | None,
        about(
            "read the results of this search",
            for_model="Read this search's results",
            metavar="WORDS",
        ),
    ] = None
    site: Annotated[
        str | None,
        about("read the pages under this address", for_model="Crawl under this URL", metavar="URL"),
    ] = None
    find: Annotated[
        ShortText | None,
        about(
            "the question; without one, the pages are listed",
            for_model="The question; omit to list pages",
            metavar="WORDS",
        ),
    ] = None
    max_pages: Annotated[
        Annotated[int, Meta(ge=1, le=MAX_GATHERED_PAGES)] | None,
        about(
            "up to 1000 (default: 5 results, or 100 pages of a site)",
            for_model="Default 5 results, 100 of a site",
        ),
    ] = None
    max_age_ms: Annotated[
        Offset | None,
        about("accept a stored copy this old (default: a day)", for_model="Default a day"),
    ] = None
    include: Annotated[
        Patterns | None,
        about(
            "only addresses like these, such as /api/* or *.pdf",
            for_model="URL globs, like /api/*",
            metavar="GLOB",
        ),
    ] = None
    exclude: Annotated[
        Patterns | None, about("no addresses like these", for_model="URL globs", metavar="GLOB")
    ] = None
    render: Annotated[
        bool | None,
        about(
            "render every page of a site, or none (default: those that need it or are quoted)",
            for_model="Render every page; slow",
        ),
    ] = None
    records: Annotated[
        bool, about("cache each page's records, for `read` to give", is_for_model=False)
    ] = False
    session: Session = None

    def to_wire(self) -> dict[str, Any]:
        urls = [self.urls] if isinstance(self.urls, str) else self.urls
        return super().to_wire() | {"urls": urls}


class DownloadParams(Params):
    url: Url
    session: Session = None
