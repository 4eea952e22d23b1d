"""A browser with no process behind it, and the daemon's parts on it, for trio's mock clock."""

import json
from dataclasses import dataclass

import trio

from camoufox_client.wire import BrowserStatus
from camoufoxd.browser.interface import Activity, Events, Location, RequestLog
from camoufoxd.config.settings import Settings
from camoufoxd.guard.guard import Guard
from camoufoxd.guard.policy import Policy
from camoufoxd.methods.services import Services
from camoufoxd.rpc.caller import Caller
from camoufoxd.rpc.dispatch import Dispatcher
from camoufoxd.state.folders import Folders
from tests.support.web import article

# An address needs no lookup, which would take a thread. Nothing is ever sent to it.
SITE = "http://93.184.215.14"
# The mock clock would jump while a thread works.
_WITHOUT_THREADS = {"store": {"enabled": False}, "ranking": {"model": "off"}}


@dataclass
class FakePage:
    html: str = article()
    seconds: float = 1
    # Where the tab goes just after its text has been taken.
    moves_to: str | None = None


class FakeTab:
    """Stands at the seam of `Tab`, so it answers the in-page scripts itself."""

    sees_into_frames = lacks_cookies = False
    dials_through_guard = True

    def __init__(self, browser, session):
        self.browser, self.session, self.url = browser, session, "about:blank"

    async def goto(self, url, *, fresh):
        self.browser.loads.append(url)
        await trio.sleep(self.browser.page_at(url).seconds)
        self.url = url

    async def evaluate(self, expression):
        await trio.lowlevel.checkpoint()
        page = self.browser.page_at(self.url)
        seen = {"document": float(hash(self.url) % 2**32), "address": self.url}
        if '"frameToken":' in expression:
            self.url = page.moves_to or self.url
            rest = {"frames": [], "nextRef": 1, "hosts": 0, "requested": [], "isScriptless": False}
            return {"value": seen | rest | {"html": page.html}}
        ready = dict.fromkeys(("parsed", "complete", "styled"), True)
        text = {"contentType": "text/html", "chars": 2000, "prose": 2000}
        return {"value": seen | ready | text | {"location": self.url}}

    async def reload_without_blocking(self):
        return False

    async def pause(self, seconds, paints=True):
        await trio.sleep(seconds)

    async def location(self):
        return Location(self.url, 200)

    def last_navigation(self):
        return Location(self.url, 200)

    async def has_site_database(self):
        return False

    async def take_file(self):
        return None

    def watch_requests(self, document):
        pass

    def activity(self):
        return Activity()

    def requested(self):
        return []

    async def find_listeners(self):
        pass

    async def before_action(self, *, accept=False, text=None):
        pass

    def forget_requests(self):
        pass

    async def request_log(self):
        return RequestLog()

    async def press(self, chord):
        pass

    async def take_events(self):
        return Events()

    def release(self, *, clean):
        self.browser.tabs.remove(self)


class FakeBrowser:
    name = "fake"
    max_reads = max_pages_per_session = max_loads_per_client = 4
    keeps_sessions = False

    def __init__(self):
        self.pages, self.loads, self.tabs, self.forgotten = {}, [], [], []
        self.seconds_to_prepare = 0

    def page_at(self, url):
        return self.pages.get(url.removeprefix(SITE), FakePage())

    async def prepare(self, progress):
        await trio.sleep(self.seconds_to_prepare)
        self.seconds_to_prepare = 0

    async def open(self, session, purpose, url=""):
        self.tabs.append(FakeTab(self, session))
        return self.tabs[-1]

    async def forget(self, session):
        self.forgotten.append(session.name)
        return True

    async def diagnose(self):
        return None

    async def status(self):
        return BrowserStatus(self.name, "running")

    def spare_tabs(self):
        return 0

    async def aclose(self):
        pass


class _InlineWorkers:
    async def run(self, function, *arguments):
        await trio.lowlevel.checkpoint()
        return function(*arguments)

    def warm(self):
        pass

    def separate(self, idle_seconds):
        return self

    shrink = warm


class FakeDaemon:
    """All that is real between the socket and the browser."""

    def __init__(self, nursery, folder, **config):
        file = folder / "config.json"
        file.write_text(json.dumps(_WITHOUT_THREADS | config))
        self.browser = FakeBrowser()
        settings = Settings({"CAMOUFOX_CONFIG_PATH": str(file)})
        self.services = Services(
            nursery,
            settings,
            Guard(Policy.build()),
            _InlineWorkers(),
            self._launch,
            Folders(folder, folder),
        )
        self._dispatcher = Dispatcher(self.services, {})

    async def _launch(self, config):
        return self.browser

    async def call(self, method, client="agent", **params):
        return await self._dispatcher.answer(method, params, Caller(client), lambda message: None)

    async def read(self, path, **params):
        return await self.call("read", url=SITE + path, **params)
