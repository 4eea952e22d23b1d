"""What the rest of the daemon may ask of a browser, whichever one it is."""

from collections.abc import Awaitable, Callable
from typing import Any, Literal, Protocol

import trio
from msgspec import Struct, field

from camoufox_client.wire import BrowserStatus, CamoufoxError, Wire
from camoufoxd.browser.page.keys import Chord
from camoufoxd.browser.page.page_state import Messages, PageState
from camoufoxd.browser.page.script import Aim, Scriptable
from camoufoxd.browser.remote import Remote
from camoufoxd.call import Progress
from camoufoxd.config.schema import Config
from camoufoxd.web.cookies import Cookie, Jar
from camoufoxd.web.response import Response
from camoufoxd.web.storage import Storage

# A "read" tab may be reused and loads no media. A "page" stays open to be acted on. A "picture"
# shows files in the browser's viewer instead of handing them over.
TabPurpose = Literal["read", "page", "picture"]

# The longest side of a screenshot.
MAX_PICTURE_PIXELS = 7800
Gesture = Literal["click", "double_click", "right_click", "hover"]
Navigation = Literal["goto", "back", "forward", "reload", "reload_fresh"]
# How much of a request's body, and of its reply, is kept.
MAX_BODY_CHARS = 20_000


class NavigatedAway(Exception):
    """The page navigated in the middle of a call, which can be repeated on the new page."""


class TabLost(CamoufoxError):
    """The tab or the browser died through no fault of the page, so a read may be repeated."""

    retries = 1


class NetworkChanged(TabLost):
    """Chromium drops its requests whenever an interface changes, and changes come in bursts."""

    retries = 3

    def __init__(self) -> None:
        super().__init__("navigation_failed", "This machine's network changed. Try again.")


class Location(Struct):
    """A tab's address and how it got there, as the browser reports it, not the page."""

    url: str | None
    status: int | None = None
    hops: list[str] = []
    # As in a `Response`.
    headers: dict[str, str] = {}
    identified_to: set[str] | None = None
    # The hosts that the session's limits have kept the page from.
    refused_hosts: set[str] = set()


class Activity(Struct):
    """The requests in flight that could still change what the page says."""

    scripts: int = 0
    data: int = 0
    # Requests for data, and the site's own scripts, that are young enough to hold up any page.
    due: int = 0
    # Young requests that say they are for a later page. They count as neither `data` nor `due`.
    prefetches: int = 0
    # Sockets over which a page that is still a shell may yet get its content.
    sockets: int = 0
    # False where the browser lists no requests, so that a zero proves nothing.
    is_seen: bool = False
    # It has asked for data at some time: by fetch, XHR, a socket or an event stream.
    has_asked: bool = False
    # Since the last action began: requests of any kind in flight, and sockets that were written to.
    since_action: int = 0
    # Since the last action began: event streams that are open, and sockets that keep receiving.
    streams: int = 0
    messages: Messages = field(default_factory=Messages)


class Dialog(Struct):
    kind: Literal["alert", "confirm", "prompt"]
    message: str
    accepted: bool


class Events(Struct):
    dialogs: list[Dialog] = []
    # What became of a popup. One that is passed over stayed blank or closed itself.
    popup: Literal["followed", "passed over", "closed", "unknown"] | None = None
    opened_chooser: bool = False

    def __add__(self, later: "Events") -> "Events":
        is_news = later.popup not in (None, "unknown") or self.popup in (None, "unknown")
        return Events(
            self.dialogs + later.dialogs,
            later.popup if is_news else self.popup,
            self.opened_chooser or later.opened_chooser,
        )


class LogLine(Struct):
    # "uncaught", "request", or a level of the console.
    kind: str
    text: str
    # On the clock of `PageState.clock`, where that is known.
    at: float = 0


class Log(Struct):
    lines: list[LogLine]
    has_console: bool = True


class Request(Wire):
    """One request of an open page. All its text is the page's, and has not been masked."""

    id: str
    # Empty where the browser does not tell.
    method: str
    url: str
    # A script, style sheet, picture or the like, and not a document or a request for data.
    is_asset: bool = False
    status: int | None = None
    # The browser's reason, if the request got no answer.
    error: str = ""
    # None while it is in flight.
    milliseconds: float | None = None
    # When its status or error arrived, on the clock of `PageState.clock`.
    answered_at: float = 0

    @property
    def has_failed(self) -> bool:
        return (self.status or 0) >= 400 or bool(self.error)


def failure_lines(requests: list[Request]) -> list[LogLine]:
    lines = []
    for each in requests:
        if each.has_failed:
            outcome = each.error or f"HTTP {each.status}"
            text = f"{outcome} for {each.method} {each.url}"
            lines.append(LogLine("request", text, each.answered_at))
    return lines


class Bodies(Wire):
    """What a request sent and received. None is what the browser does not have as text."""

    sent: str | None = None
    received: str | None = None


class RequestLog(Wire):
    requests: list[Request] = []
    # The values of the cookies and authorization that the browser saw, so that they can be masked.
    credentials: list[str] = []
    # False where the browser tells little of the requests from before the first action.
    is_complete: bool = True


class Screen(Struct, frozen=True):
    """How a page is shown. None leaves that part as it is."""

    size: tuple[int, int] | None = None
    color_scheme: str | None = None


class Area(Struct):
    """In the page's own pixels, from its top left corner."""

    x: float
    y: float
    width: int
    height: int


class SessionData(Protocol):
    """What a browser borrows of a session. A new session under an old name is another one."""

    name: str
    cookies: Jar
    storage: Storage
    signed_in: set[str]
    is_kept: bool

    def changed(self) -> None:
        """Called when the session's cookies or storage may have changed."""


class Frame(Scriptable, Protocol):
    sees_into_frames: bool

    async def frame(self, index: int) -> "Frame | None":
        """A frame of another origin, by its index in the list that the last script made."""

    def is_blocked(self, url: str) -> bool:
        """Whether the page's requests to that address were blocked as ads or trackers."""

    async def expose_closed_roots(self) -> bool:
        """Shows our scripts the closed shadow roots of the last capture's hosts. False if none."""


class Tab(Frame, Remote, Protocol):
    # False where the browser may make its own connections.
    dials_through_guard: bool

    @property
    def lacks_cookies(self) -> bool:
        """Whether the tab had to be opened without its session's cookies."""

    async def goto(self, url: str, *, fresh: bool) -> None:
        """Returns once a document has begun to arrive, or a file has arrived."""

    async def reload_without_stuck_resources(self, seconds: float) -> int:
        """Reloads without the scripts and stylesheets that took that long. Returns their count."""

    async def reload_without_blocking(self) -> bool:
        """Reloads with ads and trackers. False if none was blocked, and so nothing was done."""

    async def pause(self, seconds: float, *, paints: bool = True) -> None:
        """Waits that long, or less if the page is seen to move on.

        A read's page may get no animation frames until the first pause that `paints`.
        """

    async def location(self) -> Location: ...

    def last_navigation(self) -> Location:
        """Like `location`, but without asking the browser. It is empty on a gateway."""

    async def has_site_database(self) -> bool:
        """Whether the page's origin may keep data in IndexedDB or for a service worker."""

    async def take_file(self) -> Response | None:
        """The file that the last navigation led to instead of a document, once."""

    async def file_in_viewer(self) -> Response | None:
        """The file on show, where the viewer keeps it from scripts and the browser has it."""

    def failure(self, state: PageState) -> CamoufoxError:
        """Why the tab shows the browser's own error page."""

    def watch_requests(self, document: float) -> None:
        """Makes `activity` cover this document's requests, where that costs the browser time."""

    def activity(self) -> Activity: ...

    def requested(self) -> list[str]:
        """The addresses that the page asked for, where the browser tells."""

    async def log(self) -> Log:
        """What the present document has logged, thrown and failed to fetch."""

    async def request_log(self) -> RequestLog:
        """An open page's latest requests, the oldest first."""

    async def bodies(self, request: Request) -> Bodies: ...

    async def set_screen(self, screen: Screen) -> None: ...

    async def find_listeners(self) -> None:
        """Marks the elements that listen for the mouse, where the browser can list them."""

    async def before_action(self, *, accept: bool = False, text: str | None = None) -> None:
        """Starts to watch for what an action will set off, and sets how dialogs are answered."""

    def forget_requests(self) -> None:
        """Leaves the requests that are now in flight out of `activity`."""

    async def move_mouse(self, aim: Aim) -> bool:
        """Moves the mouse there. False where the browser finds the element anew by itself."""

    async def point(
        self, gesture: Gesture, aim: Aim, *, is_exact: bool, modifiers: tuple[str, ...] = ()
    ) -> bool:
        """`is_exact` if the caller chose the point. False if the click missed and did nothing."""

    async def drag(self, start: Aim, find_end: Callable[[], Awaitable[Aim]]) -> None:
        """`find_end` may scroll the page."""

    async def type_key(self, character: str) -> None: ...

    async def press(self, chord: Chord) -> None: ...

    async def upload(self, where: Frame, aim: Aim, files: list[str]) -> str | None:
        """Clicks unless the aim is a file input. Gives the problem, if there is one."""

    async def navigate(self, way: Navigation, url: str) -> bool:
        """Returns False if the history has no entry in that direction."""

    def page_world(self) -> Scriptable:
        """Where a script sees the page's own variables."""

    async def take_events(self) -> Events:
        """The dialogs and popups since the last call. Switches to a new popup, or back."""

    async def screenshot(self, area: Area | Literal["page"] | None = None) -> bytes: ...

    def release(self, *, clean: bool) -> None:
        """Gives the tab back. The browser closes it when that is safe, or reuses a clean one."""


class Browser(Protocol):
    name: str
    max_reads: int
    max_pages_per_session: int
    # How many pages one client can load together without their queueing for long.
    max_loads_per_client: int
    # It keeps the cookies and storage itself, where we can neither list nor export them.
    keeps_sessions: bool

    async def prepare(self, progress: Progress) -> None:
        """Does what must not count against a call's time. Raises where it cannot serve."""

    async def open(self, session: SessionData, purpose: TabPurpose, url: str = "") -> Tab:
        """A blank tab. `url` is where it will go, for a browser that can prepare for that."""

    async def forget(self, session: SessionData) -> bool:
        """Closes a session, and drops its cookies unless it is kept. False where it could not."""

    async def save(self, session: SessionData, imported: list[Cookie]) -> None:
        """Saves the session's state. A browser that `keeps_sessions` also adds `imported`."""

    async def collect(self, session: SessionData) -> None:
        """Copies the browser's cookies into the session, unless it `keeps_sessions`."""

    def require_window(self) -> None:
        """Raises if `show` cannot work."""

    def how_to_confine(self, config: Config) -> str | None:
        """Advice for a user whose browser bypasses the guard. None if there is no remedy."""

    async def show(
        self,
        session: SessionData,
        url: str,
        display: dict[str, str],
        on_open: Callable[[], None],
        end: trio.Event,
    ) -> None:
        """Lets a person use the session in a window, until they close it or `end` is set."""

    async def diagnose(self) -> tuple[str, dict[str, Any] | None] | None:
        """A line on its health, and the facts behind it, to add to a failure."""

    async def status(self) -> BrowserStatus: ...

    def spare_tabs(self) -> int: ...

    async def aclose(self) -> None: ...


class NoBrowser(CamoufoxError):
    """None is installed and none can be downloaded, which leaves plain HTTP."""
