"""The result types of the methods that only camoufoxctl calls."""

from typing import Any, Literal

from camoufox_client.wire import Result, Wire

WINDOW_IS_OPEN = "Sign in in the window. Then close it, or press Enter here."
USE_IMPORT = (
    "Sign in with your own browser, export its cookies, and run `camoufoxctl session import NAME "
    "FILE`."
)
IF_REFUSED = f"Google and some others may refuse this browser as not secure. If so: {USE_IMPORT}"


class Setting(Wire):
    key: str
    value: Any
    source: str


class Settings(Result):
    path: str = ""
    settings: list[Setting] = []


class Capture(Result):
    url: str = ""
    body: str = ""


class Check(Wire):
    name: str
    state: Literal["ok", "failed", "skipped"]
    # Of a failure: what is wrong, and how to fix it.
    detail: str
    code: str | None = None


class Checks(Result):
    checks: list[Check] = []


class Session(Wire):
    # Empty for the shared one.
    name: str
    kept: bool
    # None if a gateway holds the cookies.
    cookies: int | None
    sites: list[str]


class Sessions(Result):
    sessions: list[Session] = []


class Exported(Result):
    # Playwright's storage state, as JSON.
    state: str = ""


class Secret(Wire):
    name: str
    site: str
    totp: bool = False


class Secrets(Result):
    secrets: list[Secret] = []


class ActivityEntry(Wire):
    # Ids only grow, also across restarts.
    id: int = 0
    # When the call ended, in ISO 8601, and how long it took.
    time: str = ""
    ms: int = 0
    agent: str = ""
    # Empty for the shared one.
    session: str = ""
    call: str = ""
    actions: list[str] = []
    page_id: str | None = None
    address: str = ""
    led_to: str | None = None
    # "ok", or an error's code.
    outcome: str = "ok"


class Activity(Result):
    entries: list[ActivityEntry] = []


class StoredSite(Wire):
    site: str
    pages: int
    # An estimate, with the site's part of the index.
    bytes: int
    newest_ms: int
    oldest_ms: int


class StoredSites(Result):
    sites: list[StoredSite] = []
