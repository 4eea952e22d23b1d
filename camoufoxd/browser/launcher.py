"""Makes the browser that a config asks for."""

import os
import socket
from importlib import import_module
from pathlib import Path

import trio

from camoufoxd.browser.chromium.browser import LocalBrowser
from camoufoxd.browser.chromium.process import Options
from camoufoxd.browser.chromium.trackers.blocklist import Blocklist
from camoufoxd.browser.interface import Browser
from camoufoxd.config.schema import Config
from camoufoxd.guard.guard import Guard


class Launcher:
    def __init__(self, nursery: trio.Nursery, guard: Guard, socket_path: str, cache: Path) -> None:
        self._nursery = nursery
        self._guard = guard
        self._cache = cache
        self._identity = f"{socket.gethostname()}\0{os.geteuid()}\0{socket_path}"
        self._abandoned: set[str] = set()

    async def launch(self, config: Config) -> Browser:
        if config.gateway_url:
            return await self._gateway(config.gateway_url, config.api_key)
        options = Options(
            executable=config.browser.executable,
            headless=config.browser.headless,
            sandbox=config.browser.sandbox,
            block_media=config.browser.block_media,
            idle_seconds=config.browser.idle_ms / 1000,
            sites=config.sites,
        )
        blocklist = None
        if config.browser.block_trackers:
            lists = config.browser.filter_lists
            blocklist = Blocklist(self._nursery, self._guard, lists, self._cache / "filter-lists")
        return LocalBrowser(self._nursery, options, self._guard, blocklist)

    async def _gateway(self, url: str, key: str | None) -> Browser:
        # httpx and its certificates are slow to load, and the local browser needs neither.
        await trio.to_thread.run_sync(import_module, "camoufoxd.browser.gateway.browser")
        from camoufoxd.browser.gateway.api import Api
        from camoufoxd.browser.gateway.browser import GatewayBrowser

        api = await trio.to_thread.run_sync(Api, url, key)
        gateway = GatewayBrowser(api, self._guard, self._identity, self._abandoned)
        with trio.CancelScope(shield=True):
            await self._nursery.start(gateway.run)
        return gateway
