"""The rules in force, and the fetching and caching of the public lists that they come from.

The lists' licences do not let them ship with camoufoxd.
"""

import hashlib
import logging
import time
from collections.abc import Sequence
from math import inf
from pathlib import Path

import trio

from camoufox_client import paths
from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.chromium.trackers.rules import Rules
from camoufoxd.guard.fetch import Fetcher
from camoufoxd.guard.guard import Guard
from camoufoxd.web.sites import site_of
from camoufoxd.web.urls import endpoint, hostname_of

log = logging.getLogger(__name__)

# EasyList asks to be fetched this often.
_MAX_AGE_SECONDS = 4 * 24 * 3600
_CHECK_SECONDS = 3600
_FETCH_SECONDS = 60
_MAX_LIST_BYTES = 20 * 2**20


class Blocklist:
    def __init__(
        self, nursery: trio.Nursery, guard: Guard, addresses: Sequence[str], folder: Path
    ) -> None:
        self._nursery = nursery
        self._fetcher = Fetcher(guard)
        self._files = {
            address: folder / f"{hashlib.sha256(address.encode()).hexdigest()[:16]}.txt"
            for address in addresses
        }
        self._rules = Rules()
        self._checked_at = -inf

    def blocks(self, url: str, page_url: str) -> bool:
        """Never what the page asks of its own site."""
        if site_of(url) == site_of(page_url):
            return False
        if trio.current_time() - self._checked_at > _CHECK_SECONDS:
            is_first = self._checked_at == -inf
            self._checked_at = trio.current_time()
            self._nursery.start_soon(self._update, is_first)
        return self._rules.blocks(hostname_of(url), hostname_of(page_url))

    async def _update(self, is_first: bool) -> None:
        try:
            if is_first:
                await trio.to_thread.run_sync(self._load)
            fetched = [await self._refresh(address) for address in self._files]
            if any(fetched):
                await trio.to_thread.run_sync(self._load)
        except OSError as error:
            log.warning("The cache of filter lists cannot be used: %s", error.strerror)

    def _load(self) -> None:
        files = filter(Path.exists, self._files.values())
        self._rules = Rules("\n".join(file.read_text("utf-8", "replace") for file in files))

    async def _refresh(self, address: str) -> bool:
        """Returns whether the list was fetched. After a failure the old copy stays in use."""
        file = self._files[address]
        if file.exists() and time.time() - file.stat().st_mtime < _MAX_AGE_SECONDS:
            return False
        try:
            with trio.fail_after(_FETCH_SECONDS):
                # The user named the address, so it may be a private mirror.
                async with self._fetcher.open(address, trusted=True) as arriving:
                    response = await arriving.whole(_MAX_LIST_BYTES)
        except (CamoufoxError, trio.TooSlowError):
            response = None
        # A network's sign-in page is served with a 200 too.
        if response is None or response.status != 200 or "html" in response.content_type:
            log.info("The filter list at %s could not be fetched", endpoint(address))
            return False
        text = response.body.decode("utf-8-sig", "replace")
        await trio.to_thread.run_sync(paths.write_atomically, file, text)
        return True
