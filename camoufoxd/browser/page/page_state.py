"""What scripts/settling/look.js reports about a page."""

from typing import Literal

from msgspec import field

from camoufox_client.wire import Wire
from camoufoxd.web.response import is_html

# Less main text than this may be a skeleton, however still it holds.
THIN_CHARS = 200


class Gaps(Wire):
    """What a page holds back until it is scrolled or clicked, or has yet to get."""

    # Of the grid or list that lacks the most of what it says it has.
    rows: int = 0
    stated_rows: int = 0
    columns: int = 0
    stated_columns: int = 0
    unloaded_tabs: int = 0
    recycles: bool = False
    may_load_more: bool = False
    # "Loading…" stands amid the text.
    placeholder: bool = False
    # Set by settling: the wait ended while timers were changing the text, or may have been.
    timers_running: bool = False


class Timers(Wire):
    """The page's timeouts, intervals and animation frames that have yet to run."""

    pending: int = 0
    # Those that run soon and are not clocks or tickers: the site's own, and other sites' scripts'.
    # A gateway's hooks count the requests that are due here too.
    due: int = 0
    due_third_party: int = 0
    # Those of `due` whose code has not run before.
    never_run: int = 0
    # Quick repeating ones that began a moment ago, which may be counting up to a figure.
    animating: int = 0
    # Those that run soon and were set since the last action began, and other work of the action
    # whose end cannot be seen.
    since_action: int = 0
    # Those of `since_action` whose code has run before.
    repeating: int = 0
    # Those that wait for the page to be painted.
    need_frame: int = 0
    # The time until the last of those that are due has run.
    due_in_ms: int = 0
    # The browser cannot list them, and knows only that the page has just set some.
    are_unknown: bool = False


class Messages(Wire):
    """Counts the WebSockets that the page has written to since the last action began."""

    sent: int = 0
    # Those on which nothing has come in. Not every message gets a reply, so one is `due` only for
    # as long as a request is.
    unanswered: int = 0
    due: int = 0


class Effects(Wire):
    """What else is under way after an action."""

    animations: int = 0
    # The requests and event streams that it began, where only the page can list them.
    requests: int = 0
    streams: int = 0
    messages: Messages | None = None


class PageState(Wire):
    # Identifies the document: it changes at each navigation.
    document: float
    # The URL that was asked for, which is all that an error page still knows, and the present one.
    address: str
    location: str
    content_type: str
    parsed: bool
    # The load event has fired.
    complete: bool
    # The style sheets have arrived.
    styled: bool
    status: int | None = None
    # The code on the browser's own error page.
    error: str | None = None
    selector: Literal["found", "absent", "invalid"] | None = None
    # The browser's time, in milliseconds since 1970.
    clock: float = 0
    # The size of the HTML once it has all arrived, and the length of its text until it is parsed.
    bytes: int = 0
    size: int = 0
    has_arrived: bool = False
    # It has too many elements to render.
    is_vast: bool = False
    # How much HTML its scripts have added. Measured only where the status is 404.
    added_chars: int = 0

    # The rest describes the main area, and is measured once the page is parsed and styled.
    chars: int = 0
    # The characters that are neither digits nor in links.
    prose: int = 0
    frames: int = 0
    scripted: bool = False
    # It has a script that is able to ask for data, and no hooks would tell.
    can_request: bool = False
    # It says so by `aria-busy`, or its deferred scripts have yet to run.
    busy: bool = False
    # It shows a spinner, a skeleton or "Loading…".
    waiting: bool = False
    has_fields: bool = False
    timers: Timers = field(default_factory=Timers)
    effects: Effects = field(default_factory=Effects)
    gaps: Gaps | None = None
    # Seconds until a meta refresh redirects it.
    leaves_in: float | None = None
    # Changes with the text, digits aside.
    fingerprint: int | None = None
    # Changes with the digits too. Measured only while timers are pending.
    text_hash: int | None = None
    # Set by settling: what was still going on when the wait after an action ended.
    unfinished_work: Literal["text", "request"] | None = None

    @property
    def is_html(self) -> bool:
        return is_html(self.content_type)

    @property
    def is_drawn_by_script(self) -> bool:
        """Whether it has real content, and its scripts added enough to account for all of it."""
        return THIN_CHARS <= self.chars <= self.added_chars
