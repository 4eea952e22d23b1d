"""Wires the real parts together, and does their periodic housekeeping."""

import logging
import os

import trio

from camoufox_client.framing import camoufox_variables
from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.launcher import Launcher
from camoufoxd.config.settings import Settings
from camoufoxd.guard.guard import Guard
from camoufoxd.methods.services import Services
from camoufoxd.methods.signing_in.persisting import collect_from_browser
from camoufoxd.rpc.connection import Connection
from camoufoxd.rpc.dispatch import Dispatcher
from camoufoxd.rpc.listener import Listener
from camoufoxd.rpc.upgrade import Install
from camoufoxd.search.registry import check_engines
from camoufoxd.state import heap
from camoufoxd.state.folders import gateway_identity
from camoufoxd.workers.pool import Workers

log = logging.getLogger(__name__)

_STORE_SECONDS = 2


class Daemon:
    def __init__(
        self, nursery: trio.Nursery, guard: Guard, listener: Listener, install: Install
    ) -> None:
        self.connections: set[Connection] = set()
        identity = gateway_identity(listener.folders, listener.path)
        self.services = Services(
            nursery,
            Settings(os.environ, check_engines),
            guard,
            Workers(nursery, lambda: install.has_changed(max_age=0)),
            Launcher(nursery, guard, identity, listener.folders.cache).launch,
            listener.folders,
        )
        self.services.socket_path = listener.path
        self.services.build = install.build.digest
        self.services.count_clients = lambda: len(self.connections)
        self.dispatcher = Dispatcher(self.services, camoufox_variables())
        self._problem: str | None = None

    async def housekeep(self) -> None:
        problem = None
        try:
            await self.services.configure()
        except CamoufoxError as error:
            problem = str(error)
        if problem != self._problem:
            log.warning("%s", problem or "The config is valid again")
        self._problem = problem
        await self.services.sweep()
        # Retries the writes that failed.
        await self.services.sessions.files.flush_all()
        heap.trim()

    async def aclose(self) -> None:
        for session in self.services.sessions.all:
            await collect_from_browser(self.services.browsers, session)
        await self.services.sessions.files.flush_all()
        await self.services.browsers.aclose()
        await self.services.sessions.files.flush_all()
        # The last chance for a deletion that a disk error has held up.
        with trio.move_on_after(_STORE_SECONDS):
            await self.services.store.flush()

    def summary(self) -> str:
        """The line that `systemctl status` shows."""
        if self._problem:
            return " ".join(self._problem.split())
        cache = self.services.cache
        return (
            f"{cache.hits + cache.misses} reads and searches, {cache.hits} from the cache; "
            f"{len(self.services.pages)} open pages"
        )
