"""What calls answer with. New fields get defaults; old ones never change."""

from typing import Any, Literal, cast

from msgspec import Struct, json

VERSION = "0.2.0"
# No host name looks like this, so one argument can take a page id or a URL.
PAGE_ID = r"p_[0-9a-f]+"

# docs/using/protocol.md gives each code's meaning, which never changes.
Code = Literal[
    "unsupported",
    "config_error",
    "timeout",
    "aborted",
    "busy",
    "internal_error",
    "daemon_unreachable",
    "blocked_url",
    "host_blocked",
    "not_allowed",
    "private_network",
    "destination_unreported",
    "gateway_unreachable",
    "gateway_unauthorized",
    "gateway_error",
    "browser_unavailable",
    "tab_not_found",
    "navigation_failed",
    "http_error",
    "challenge",
    "empty_page",
    "unreadable_content",
    "too_large",
    "extraction_empty",
    "action_failed",
    "consent_wall",
    "empty_results",
    "parse_error",
    "pending",
]
Format = Literal["markdown", "records", "snapshot", "html"]
ViewFormat = Literal["markdown", "snapshot", "html", "log", "requests"]
Since = Literal["day", "week", "month", "year"]
Dialog = Literal["accept", "dismiss"]
Action = Literal[
    "click",
    "type",
    "replace",
    "insert",
    "press",
    "scroll",
    "wait_for",
    "hover",
    "double_click",
    "right_click",
    "drag",
    "select",
    "upload",
    "goto",
    "back",
    "forward",
    "reload",
    "resize",
    "evaluate",
    "ask_person",
]


class Wire(Struct, rename="camel"):
    """camelCase on the wire, snake_case in Python."""


class Error(Wire):
    # Not `Code`: a client must be able to read the codes of a newer daemon.
    code: str
    message: str

    def as_exception(self, result: "Result | None" = None) -> "CamoufoxError":
        return CamoufoxError(cast(Code, self.code), self.message, result)


class Result(Wire):
    """What every answer has. Notes and errors hold only our own words, never a page's."""

    notes: list[str] = []
    error: Error | None = None
    gateway_health: dict[str, Any] | None = None


class Link(Wire):
    text: str
    url: str


class Control(Wire):
    ref: str
    role: str
    name: str
    state: str = ""


class Section(Wire):
    """A heading with all that stands under it, or a passage that `find` chose."""

    title: str
    level: int
    offset: int
    chars: int
    # The passage is outside the main content, so its offset is for a read with `full`.
    full: bool = False


class Page(Result):
    url: str = ""
    title: str = ""
    http_status: int | None = None
    text: str = ""
    offset: int = 0
    truncated: bool = False
    has_more: bool = False
    total_chars: int = 0
    next_offset: int | None = None
    capped_at: int | None = None
    refs_count: int = 0
    links: list[Link] = []
    controls: list[Control] = []
    sections: list[Section] = []
    extracted: dict[str, Any] | None = None
    settled: bool = False
    settled_in_ms: int | None = None
    served_by: str = ""
    from_cache: bool = False
    age_ms: int = 0
    error_body: str | None = None
    page_id: str | None = None
    # As the page states them; the date in ISO 8601.
    published: str | None = None
    author: str | None = None
    # The address that the page gives for its next page or chapter.
    next_page: str | None = None
    # Of a read with `changes`: when the earlier copy was loaded, in ISO 8601, if there is one.
    compared_with: str | None = None
    # Of an action: the elements it was done to, what it changed, and a script's result. It has
    # `text` only where it led to a new page.
    acted_on: list[Control] = []
    changes: str | None = None
    value: Any = None
    is_new_page: bool = False
    # Of a download that an action started.
    saved_to: str | None = None
    size: int | None = None
    content_type: str | None = None

    @property
    def records(self) -> list[dict[str, Any]]:
        """Those in `text`, after a read with `format="records"`."""
        return [json.decode(line) for line in self.text.splitlines()]


class Download(Result):
    url: str = ""
    saved_to: str = ""
    size: int = 0
    content_type: str = ""
    served_by: str = ""


class Hit(Wire):
    title: str
    url: str
    snippet: str = ""
    # The site that the engine displays, where `url` is the engine's own wrapper.
    site: str | None = None


class Attempt(Wire):
    engine: str
    code: str
    message: str


class Search(Result):
    query: str = ""
    engine: str | None = None
    engine_verified: bool = False
    results: list[Hit] = []
    tried: list[Attempt] = []
    page_carried: int = 0
    from_cache: bool = False
    age_ms: int = 0


class GatheredPage(Wire):
    url: str
    title: str = ""
    total_chars: int = 0
    from_cache: bool = False
    age_ms: int = 0
    error: Error | None = None
    # The address that was asked for, where it led to another.
    asked: str | None = None
    # What `read` would say about this page, such as that hidden text was left out.
    notes: list[str] = []


class Passage(Wire):
    """`text` is what `read` gives from `offset` on, with `full` as it is here."""

    url: str
    title: str
    heading: str
    offset: int
    text: str
    full: bool = False


class Gathered(Result):
    pages: list[GatheredPage] = []
    passages: list[Passage] = []
    # Pages that the deadline left unread. The same call goes on with them.
    pending: int = 0


class Screenshot(Result):
    url: str = ""
    png: bytes = b""
    served_by: str = ""


class BrowserStatus(Wire):
    kind: str = ""
    health: str = ""
    address: str | None = None
    version: str | None = None
    pid: int | None = None


class CacheStatus(Wire):
    entries: int = 0
    bytes: int = 0
    max_bytes: int = 0
    hits: int = 0
    misses: int = 0
    shared_loads: int = 0


class StoreStatus(Wire):
    path: str = ""
    pages: int = 0
    bytes: int = 0
    max_bytes: int = 0


class TabStatus(Wire):
    reading: int = 0
    limit: int = 0
    queued: int = 0
    pages: int = 0
    spare: int = 0


class PageStatus(Wire):
    page_id: str
    agent: str
    # Empty for the shared one.
    session: str
    address: str
    idle_ms: int
    is_taken_over: bool = False
    # The reason that its agent gave, while it waits for the person.
    asks_person: str | None = None


class Failure(Wire):
    method: str
    code: str
    age_ms: int


class Status(Result):
    version: str = ""
    pid: int = 0
    uptime_ms: int = 0
    clients: int = 0
    browser: BrowserStatus | None = None
    cache: CacheStatus | None = None
    tabs: TabStatus | None = None
    # Engine name to the time, in ISO 8601, until which it is not asked.
    resting: dict[str, str] = {}
    recent_failures: list[Failure] = []
    build: str = ""
    # None where the store is turned off.
    store: StoreStatus | None = None
    socket: str = ""
    open_pages: list[PageStatus] = []


class CamoufoxError(Exception):
    """A failed call. `result` is the answer in its usual shape, where there was one."""

    def __init__(self, code: Code, message: str, result: Result | None = None) -> None:
        super().__init__(code, message, result)
        self.code = code
        self.message = message
        self.result = result

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"
