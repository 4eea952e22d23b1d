"""Keeps one context's `localStorage` in step with its session's, and passes on IndexedDB's events.

DevTools tells of each change. An origin is filled when the first document is asked of it.
"""

import json
import re
from functools import partial

import trio

from camoufoxd.browser.chromium.devtools import DevTools, Listener, Params
from camoufoxd.browser.chromium.storage.blank_pages import BlankPages
from camoufoxd.browser.chromium.storage.indexed_db import IndexedDb
from camoufoxd.browser.interface import SessionData
from camoufoxd.web.whatwg import URL

_BEING_FILLED = -1
# Gives what the origin holds, after replacing that if there are `items`.
_EXCHANGE = """((items) => {
  if (items) localStorage.clear();
  for (const [key, value] of items ?? []) try { localStorage.setItem(key, value) } catch {}
  return Object.entries(localStorage);
})"""


class _ShownOrigin:
    """The origin of the page in one tab."""

    origin = ""


class LocalStorage:
    def __init__(
        self, devtools: DevTools, nursery: trio.Nursery, context: str, profile: SessionData
    ) -> None:
        self._devtools = devtools
        self._nursery = nursery
        self._pages = BlankPages(devtools, context)
        self.indexed_db = IndexedDb(nursery, self._pages, profile)
        self._profile = profile
        # Which edition of the session's storage each origin was given.
        self._given: dict[str, int] = {}
        self._filling = trio.Lock()

    def watch(self, target: str, session: str) -> None:
        """Wraps the event listener of a tab that has just been attached."""
        listeners = self._devtools.listeners
        listeners[session] = partial(self._on_event, listeners[session], _ShownOrigin())
        self._devtools.post(session, "DOMStorage.enable")
        self._pages.on_attached(target, session)

    async def wait_until_current(self) -> None:
        """Returns once the session has what any page wrote as it left its origin."""
        await trio.lowlevel.checkpoint()
        async with self._filling:
            pass

    def _on_event(
        self, listener: Listener, shown: _ShownOrigin, session: str, name: str, params: Params
    ) -> None:
        if name.startswith("DOMStorage."):
            return self._on_change(name, params)
        if name.startswith("Storage.indexedDB"):
            return self.indexed_db.on_change(_origin_of(params["origin"]))
        if name == "Network.responseReceived":
            self._on_headers(params["response"]["url"], params["response"]["headers"])
        elif name == "Page.frameNavigated" and "parentId" not in params["frame"]:
            url = params["frame"]["url"]
            left = shown.origin
            shown.origin = _origin_of(url) if url.startswith("http") else ""
            if self._profile.is_kept and left and shown.origin not in ("", left):
                self._nursery.start_soon(self._read_back, left)
        elif name == "Fetch.requestPaused" and params["resourceType"] == "Document":
            url = params["request"]["url"]
            self._on_headers(
                url, {h["name"]: h["value"] for h in params.get("responseHeaders", [])}
            )
            origin = _origin_of(url)
            self._devtools.post(session, "Storage.trackIndexedDBForOrigin", origin=origin)
            if self._is_out_of_date(origin) or self.indexed_db.is_out_of_date(origin):
                resume = partial(listener, session, name, params)
                return self._nursery.start_soon(self._fill_first, origin, resume)
        listener(session, name, params)

    def _on_change(self, name: str, params: Params) -> None:
        where = params["storageId"]
        storage = self._profile.storage
        key = where.get("storageKey") or where.get("securityOrigin", "")
        # With "^" it is what a frame stores under another site, which no tab of ours could fill.
        if not where["isLocalStorage"] or "^" in key or not key.startswith("http"):
            return
        origin = key.removesuffix("/")
        if self._given.get(origin) == _BEING_FILLED:
            return
        if name.endswith("Cleared"):
            storage.clear(origin)
        else:
            storage.put(origin, params["key"], params.get("newValue"))
        self._profile.changed()

    def _on_headers(self, url: str, headers: dict[str, str]) -> None:
        """Clear-Site-Data, as sent at a sign-out, may empty the storage without an event."""
        asked = headers.get("clear-site-data") or headers.get("Clear-Site-Data") or ""
        if asked and re.search(r'"(storage|\*)"', asked) and url.startswith("https:"):
            self._profile.storage.clear(_origin_of(url))
            self.indexed_db.on_change(_origin_of(url))
            self._profile.changed()

    def _is_out_of_date(self, origin: str) -> bool:
        storage = self._profile.storage
        if origin not in self._given and origin not in storage.origins:
            self._given[origin] = storage.edition
        return self._given.get(origin) != storage.edition

    async def _fill_first(self, origin: str, resume: partial[None]) -> None:
        async with self._filling:
            if self._is_out_of_date(origin):
                edition = self._profile.storage.edition
                self._given[origin] = _BEING_FILLED
                await self._exchange(origin, self._profile.storage.origins.get(origin, {}))
                self._given[origin] = edition
        await self.indexed_db.fill(origin)
        resume()

    async def _read_back(self, origin: str) -> None:
        """What a page writes just as it leaves for another origin may raise no event."""
        storage = self._profile.storage
        async with self._filling:
            before = dict(storage.origins.get(origin, {}))
            if self._is_out_of_date(origin) or (held := await self._exchange(origin, None)) is None:
                return
        for key in held.keys() | before.keys():
            # A change that an event reported meanwhile is newer, so it stays.
            if held.get(key) != before.get(key) == storage.origins.get(origin, {}).get(key):
                storage.put(origin, key, held.get(key))
                self._profile.changed()

    async def _exchange(self, origin: str, items: dict[str, str] | None) -> dict[str, str] | None:
        expression = f"{_EXCHANGE}({json.dumps(None if items is None else list(items.items()))})"
        held = await self._pages.run(origin, lambda page: page.evaluate(expression))
        return None if held is None else dict(held)


def _origin_of(url: str) -> str:
    try:
        return URL(url).origin
    except ValueError:
        return ""
