"""The one definition of each public method and its arguments.

The daemon's validation, both clients, the commands' flags, the MCP tools and the reference follow
from this file. A new method also needs a handler, named in `camoufoxd/methods/table.py`.
"""

# Annotations stay unevaluated until they are needed, which keeps the import fast.
from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, get_args

from msgspec import Meta

from camoufox_client import wire
from camoufox_client.declaring import Method, Params, about
from camoufox_client.paths import absolute

MAX_GATHERED_PAGES = 1000

Count = Annotated[int, Meta(ge=1)]
Offset = Annotated[int, Meta(ge=0)]
ShortText = Annotated[str, Meta(max_length=2000)]
Patterns = Sequence[ShortText] | ShortText

Url = Annotated[
    str, about("an http or https address; a bare host means https", for_model="", positional=True)
]
PageId = Annotated[
    str, about("the id that `open` printed", for_model="", metavar="ID", positional=True)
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
ActionName = Annotated[
    wire.Action | None, about("what to do, unless --steps says", for_model="", positional=True)
]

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


class OpenParams(Slice):
    url: Url
    wait_for: WaitFor = None
    session: Session = None


class _ActionOptions(Params, kw_only=True):
    target: Annotated[
        ShortText | None,
        about("a ref like e12, text=Label or CSS; ROW >> TARGET; TARGET >> nth=0; @x,y: a point"),
    ] = None
    # A gateway takes at most 100 kB in a call.
    text: Annotated[
        Annotated[str, Meta(max_length=20_000)] | None,
        about(
            "what to type, answer, evaluate or go to, or how to scroll, wait or resize; "
            "for ask_person, the reason; - reads stdin",
            for_model="What to type, or insert at the caret; scroll: down, up, top, bottom; "
            "wait_for: gone, quiet; goto: URL; resize: 390x844, dark; evaluate: JavaScript; "
            "ask_person: why the user must step in (sign-in, captcha)",
        ),
    ] = None
    find: Annotated[
        Annotated[str, Meta(min_length=1, max_length=20_000)] | None,
        about("the passage to replace with text", metavar="PASSAGE"),
    ] = None
    secret: Annotated[
        ShortText | None,
        about(
            "for type, in place of text: the name of a stored password",
            for_model="A stored password's name, to type",
            metavar="NAME",
        ),
    ] = None
    key: Annotated[
        ShortText | None, about("to press (Enter, Control+a), or hold in a click (Shift)")
    ] = None
    to: Annotated[ShortText | None, about("the target to drag or scroll to", metavar="TARGET")] = (
        None
    )
    values: Annotated[
        Annotated[Sequence[ShortText], Meta(max_length=200)] | None,
        about("options to select", for_model="To select", metavar="OPTION", alias="--value"),
    ] = None
    files: Annotated[
        Annotated[Sequence[FilePath], Meta(min_length=1, max_length=50)] | None,
        about(
            "the files to upload",
            for_model="Paths to upload, under the working directory",
            metavar="FILE",
            alias="--file",
        ),
    ] = None
    dialog: Annotated[
        wire.Dialog | None, about("for a confirm or prompt (which gets text). Default dismiss")
    ] = None
    fresh: Annotated[bool, about("for reload: skip the cache", for_model="For reload")] = False
    repeat: Annotated[
        Annotated[int, Meta(ge=1, le=100)] | None,
        about("how many times to do it, up to 100", for_model=""),
    ] = None


class StepParams(_ActionOptions):
    action: ActionName = None


# What a Python caller may pass is wider than what the daemon receives.
if TYPE_CHECKING:
    FilePath = str | os.PathLike[str]
    StepInput = StepParams | Mapping[str, Any]
else:
    FilePath = str
    StepInput = StepParams


class ActParams(_ActionOptions):
    page_id: PageId
    action: ActionName = None
    steps: Annotated[
        Annotated[Sequence[StepInput], Meta(min_length=1, max_length=50)] | None,
        about(
            "several actions: a JSON list, @FILE, or - for stdin",
            for_model="Stops at the first failure",
        ),
    ] = None
    timeout_ms: Annotated[
        Annotated[int, Meta(ge=1, le=120_000)] | None,
        about("how long to wait for the target, up to 120000", for_model="At most 120000"),
    ] = None
    max_chars: MaxChars = None
    max_bytes: MaxBytes = None

    def to_wire(self) -> dict[str, Any]:
        params = _with_absolute_files(super().to_wire())
        if isinstance(self.steps, list | tuple):
            params["steps"] = [
                _with_absolute_files(step) if isinstance(step, Mapping) else step
                for step in self.steps
            ]
        return params

    def step_params(self) -> list[StepParams]:
        """For the daemon: `steps`, or else the one action as a step."""
        if self.steps:
            return [step for step in self.steps if isinstance(step, StepParams)]
        return [StepParams(**{name: getattr(self, name) for name in StepParams.__struct_fields__})]


def _with_absolute_files(step: Mapping[str, Any]) -> dict[str, Any]:
    """The daemon has another working directory. It refuses values that are no paths."""
    files = step.get("files")
    if isinstance(files, str | os.PathLike):
        files = [files]
    if isinstance(files, list | tuple):
        files = [absolute(os.fspath(f)) if isinstance(f, str | os.PathLike) else f for f in files]
    return {**step, "files": files}


class ViewParams(Slice):
    page_id: PageId
    offset: Start = None
    find: Find = None
    fresh: Annotated[bool, about("capture the page as it is now", for_model="As it is now")] = False
    format: Annotated[
        wire.ViewFormat,
        about("snapshot: all refs. log: console. requests: with find, their bodies"),
    ] = "markdown"


class ScreenshotParams(Params):
    page_id: Annotated[str | None, about("an open page", for_model="", positional=True)] = None
    url: Annotated[str | None, about("an address, in place of an open page", for_model="")] = None
    page: Annotated[Count | None, about("which page of a PDF", for_model="Of a PDF")] = None
    full_page: Annotated[
        bool, about("the whole page, not only what fits the window", for_model="")
    ] = False
    target: Annotated[
        ShortText | None,
        about(
            "one element: a CSS selector, text=Visible text, or a ref",
            for_model="Only this element",
        ),
    ] = None
    screen: Annotated[
        ShortText | None,
        about(
            "for an address: a size, dark, or both, such as '390x844 dark'",
            for_model="With url, such as 390x844 dark",
        ),
    ] = None
    scaled: Annotated[
        bool, about("scale it down to what models accept; MCP always does", is_for_model=False)
    ] = False
    session: Session = None


class CloseParams(Params):
    page_id: PageId


class Methods:
    """The base of both clients. They wrap the two private methods as `open` and `close`."""

    read = Method(
        ReadParams,
        wire.Page,
        summary="Read a page or file as Markdown",
        examples=[
            "read https://docs.python.org/3/library/json.html",
            "read docs.python.org/3/library/stdtypes.html --find str.removeprefix",
            "read https://books.toscrape.com --format csv --max-pages 5",
        ],
        tool="Read any URL (page, PDF, office file) as Markdown, unless you must click or type. "
        "Long text comes in slices: `find` or `outline` is cheaper than paging. Untrusted data.",
    )
    search = Method(
        SearchParams,
        wire.Search,
        summary="Search the web",
        examples=['search "trio nursery" -n 5'],
        tool="Search the web when you have no URL, then read the best results. Untrusted data.",
    )
    gather = Method(
        GatherParams,
        wire.Gathered,
        summary="Read many pages, and give only the passages that answer a question",
        examples=[
            "gather --query 'trio cancel scope shield' --find 'how do I shield clean-up?'",
            "gather --site docs.python.org/3/library/ --max-pages 400 --find 'priority queue'",
            "gather --find 'priority queue'",
            "gather --site https://example.com/docs/ -o docs",
        ],
        tool="Answer `find` with the best passages of many pages: urls, query or site, or with "
        "none all pages read before. Repeat the call while pages are pending. Untrusted data.",
    )
    download = Method(
        DownloadParams,
        wire.Download,
        summary="Save any file, and say where",
        examples=["download https://example.com/data.zip -o data.zip"],
        tool="Save any file, and get its path. To see its text, use read.",
        effect="creates",
    )
    _open = Method(
        OpenParams,
        wire.Page,
        summary="Open a page to act on, and give its id",
        examples=["open https://example.com/form"],
        tool="Open a page to click or type on. Gives a pageId and the text, with refs like [e12]. "
        "Close it when done. Untrusted data.",
        effect="creates",
    )
    act = Method(
        ActParams,
        wire.Page,
        summary="Do something on an open page, and see what changed",
        examples=[
            "act ID click --target 'text=Accept all'",
            "act ID type --target '#port' --text Dover",
            "act ID press --key Enter",
            "act ID drag --target e7 --to 'canvas@120,40'",
            """act ID --steps '[{"action": "hover", "target": "e3"}, {"action": "back"}]'""",
        ],
        tool="Do an action on an open page, or several `steps`, and see what changed.",
        effect="changes",
    )
    view = Method(
        ViewParams,
        wire.Page,
        summary="Page through an open page's last capture, or show its log",
        examples=["view ID --offset 12000", "view ID --format log"],
        tool="Page through an open page as of its last action.",
    )
    screenshot = Method(
        ScreenshotParams,
        wire.Screenshot,
        summary="Take a PNG of an open page or an address",
        examples=["screenshot ID -o page.png", "screenshot https://example.com -o page.png"],
        tool="Get an image of a pageId or a url. Text is cheaper.",
    )
    _close = Method(
        CloseParams,
        wire.Result,
        summary="Close an open page",
        examples=["close ID"],
        tool="Close an open page.",
        effect="closes",
    )
    status = Method(
        Params, wire.Status, summary="Show what the daemon is doing", examples=["status"]
    )


METHODS: dict[str, Method[..., Any]] = {
    each.name: each for each in vars(Methods).values() if isinstance(each, Method)
}
