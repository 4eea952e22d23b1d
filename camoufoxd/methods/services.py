"""The parts of the daemon that outlive any call. A handler names the ones that it needs."""

from collections.abc import Awaitable, Callable

import trio

from camoufoxd.browser.interface import Browser
from camoufoxd.browser.switch import Browsers
from camoufoxd.config.schema import Config
from camoufoxd.config.settings import ConfigSnapshot, Settings
from camoufoxd.crawl.kept_jobs import KeptJobs
from camoufoxd.crawl.site_files import SiteFiles
from camoufoxd.guard.guard import Guard
from camoufoxd.loading.page_loader import PageLoader
from camoufoxd.loading.plain_client import PlainClient
from camoufoxd.loading.repository import PageRepository
from camoufoxd.loading.single_flight import SingleFlight
from camoufoxd.loading.source import PageSource
from camoufoxd.loading.web_client import WebClient
from camoufoxd.methods.caches import Caches
from camoufoxd.methods.gather import Gatherer
from camoufoxd.methods.pages.access import PageAccess
from camoufoxd.methods.watching.takeover import Takeover
from camoufoxd.model.hub import Hub
from camoufoxd.model.ranker import Ranker
from camoufoxd.search.searcher import Searcher
from camoufoxd.state import clock
from camoufoxd.state.activity import ActivityLog
from camoufoxd.state.cache import Cache
from camoufoxd.state.downloads import Downloads
from camoufoxd.state.folders import Folders
from camoufoxd.state.open_pages import OpenPages
from camoufoxd.state.secrets import Secrets
from camoufoxd.state.sessions import Session, Sessions
from camoufoxd.state.store.store import Store
from camoufoxd.workers.pool import Workers


class Services:
    def __init__(
        self,
        nursery: trio.Nursery,
        settings: Settings,
        guard: Guard,
        workers: Workers,
        launch: Callable[[Config], Awaitable[Browser]],
        folders: Folders,
    ) -> None:
        self.settings = settings
        self.guard = guard
        self.workers = workers
        self.activity = ActivityLog(folders.state)
        self.cache = Cache()
        self.store = Store(nursery, folders.cache)
        self.downloads = Downloads()
        self.browsers = Browsers(launch)
        self.sessions = Sessions(nursery, self._forget_session, folders.state)
        # The open `login` windows by session, each with the event that closes it.
        self.logins: dict[str, trio.Event] = {}
        self.secrets = Secrets(folders.state)
        self.pages = OpenPages(self.sessions)
        # By the ids of the pages that a person holds.
        self.takeovers: dict[str, Takeover] = {}
        # Set when the daemon waits for its calls to end, to make way for another build.
        self.is_closing = trio.Event()
        self.browsers.on_close = self.pages.end_all
        self.web_client = WebClient(guard, self.browsers, self.sessions)
        self.web_client.crawl_cookies.is_session_interactive = lambda: (
            self.pages.any_in("") or "" in self.logins
        )
        plain_client = PlainClient(nursery, self.web_client, guard)
        self.page_loader = PageLoader(
            self.web_client, plain_client, workers, self.sessions, lambda: self.build
        )
        self.repository = PageRepository(self.cache, self.store)
        on_join = self.web_client.tabs.hand_out
        self.source = PageSource(self.repository, SingleFlight(nursery, on_join), self.page_loader)
        self.kept_jobs = KeptJobs()
        self.store.is_loading = lambda: self.source.loads.is_busy
        self.site_files = SiteFiles(
            self.cache, SingleFlight(nursery, on_join), self.web_client, plain_client, workers
        )
        self.searcher = Searcher(
            self.cache,
            SingleFlight(nursery, on_join),
            self.web_client,
            workers,
            guard,
            folders.state,
        )
        self.caches = Caches(
            cache=self.cache,
            repository=self.repository,
            source=self.source,
            site_files=self.site_files,
            searcher=self.searcher,
            kept_jobs=self.kept_jobs,
            crawl_cookies=self.web_client.crawl_cookies,
        )
        self.page_access = PageAccess(
            self.pages, self.browsers, self.sessions, self.caches, workers, self.is_closing
        )
        self.ranker = Ranker(nursery, Hub(self.web_client, workers))
        self.gatherer = Gatherer(
            nursery=nursery,
            ranker=self.ranker,
            source=self.source,
            repository=self.repository,
            site_files=self.site_files,
            searcher=self.searcher,
            kept_jobs=self.kept_jobs,
            crawl_cookies=self.web_client.crawl_cookies,
            sessions=self.sessions,
            browsers=self.browsers,
            workers=workers,
        )
        self._applied: ConfigSnapshot | None = None
        # For `status`.
        self.build = ""
        self.socket_path = ""
        self.started_at = clock.now()
        self.count_clients: Callable[[], int] = lambda: 0

    async def configure(self) -> ConfigSnapshot:
        """The config as it is now, applied to the parts."""
        snapshot = self.settings.current()
        if snapshot is not self._applied:
            self.guard.apply(snapshot.policy)
            self.guard.limit_sessions(snapshot.session_policies)
            self.cache.resize(snapshot.config.cache.max_bytes)
            self.store.configure(snapshot.config.store)
            await self.guard.listen_on(snapshot.config.network.guard_port)
            self._applied = snapshot
        return snapshot

    async def problems(self) -> list[str]:
        """Everything of the user's that is unsaved or unusable on disk right now."""
        sessions = await self.sessions.files.problems()
        return [*sessions, *self.secrets.problems(), *self.store.trouble]

    async def sweep(self) -> None:
        """Lets go of what has been idle for too long."""
        self.workers.shrink()
        self.ranker.sweep()
        self.activity.sweep()
        if self._applied:
            config = self._applied.config
            self.cache.drop_older_than(max(config.cache.page_ms, config.cache.serp_ms))
            self.store.tidy()
            self.kept_jobs.sweep()
            self.pages.sweep(config.pages.idle_ms)
            await self.sessions.sweep(config.pages.session_idle_ms)

    async def _forget_session(self, session: Session) -> bool:
        self.caches.invalidate(session.name, None)
        return not self.browsers.current or await self.browsers.current.forget(session)
