"""A browser context for each session, kept in step with the session's cookies and storage."""

from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.chromium.confinement import context_proxy
from camoufoxd.browser.chromium.devtools import BROWSER, DevTools, DevToolsError, Params
from camoufoxd.browser.chromium.storage.local_storage import LocalStorage
from camoufoxd.browser.chromium.tabs.traffic import Traffic
from camoufoxd.browser.interface import SessionData
from camoufoxd.guard.guard import Guard
from camoufoxd.guard.session_access import SessionAccess
from camoufoxd.web.cookies import Jar, differences, jar_of

_EXPIRED = {"expires": 1, "session": False}
_PAUSED = ("Document", "Fetch", "XHR")
_WORKERS = ("shared_worker", "service_worker")


class Contexts:
    """Only changes pass to and from a session, since two browser processes may share it."""

    def __init__(
        self,
        devtools: DevTools,
        nursery: trio.Nursery,
        prepare: Callable[[str], Awaitable[None]],
        guard: Guard | None = None,
    ) -> None:
        """With `guard`, each named session is held to its limits. A person's window has none."""
        self._guard = guard
        self._accesses: dict[str, SessionAccess] = {}
        self._devtools = devtools
        self._nursery = nursery
        self._prepare = prepare
        self._storages: dict[str, LocalStorage] = {}
        self._ids: dict[SessionData, str] = {}
        self._making: defaultdict[SessionData, trio.Lock] = defaultdict(trio.Lock)
        # What each context held when it was last compared with its session.
        self._seen: dict[SessionData, Jar] = {}

    @property
    def ids(self) -> list[str]:
        return list(self._ids.values())

    async def get(self, session: SessionData) -> str:
        call = partial(self._devtools.call, BROWSER)
        async with self._making[session]:
            if session not in self._ids:
                access = None
                if self._guard and session.name:
                    access = await self._nursery.start(self._guard.serve_session, session.name)
                proxy = context_proxy(access) if access else {}
                context = (await call("Target.createBrowserContext", **proxy))["browserContextId"]
                if access:
                    self._accesses[context] = access
                    access.on_limited = partial(self._nursery.start_soon, self._confine, context)
                    if access.is_limited:
                        await self._confine(context)
                await self._prepare(context)
                self._ids[session] = context
                self._seen[session] = {}
                self._storages[context] = LocalStorage(
                    self._devtools, self._nursery, context, session
                )
                self.catch_up(session)
            return self._ids[session]

    async def _confine(self, context: str) -> None:
        """Has the browser pause what no tab can: the requests of shared and service workers, and
        the first of a tab that Ctrl-click opens."""
        call = partial(self._devtools.call, BROWSER)
        with suppress(DevToolsError, CamoufoxError):
            await call("Fetch.enable", patterns=[{"resourceType": kind} for kind in _PAUSED])
            # That does not reach the workers which are already running.
            found = await call("Target.getTargets", filter=[{"type": kind} for kind in _WORKERS])
            for worker in found["targetInfos"]:
                if worker["browserContextId"] == context:
                    self._devtools.post(BROWSER, "Target.closeTarget", targetId=worker["targetId"])

    async def judge_request(self, tab: Traffic | None, paused: Params) -> None:
        request = paused["request"]
        is_allowed = True
        if tab:
            kind = paused["resourceType"]
            is_allowed = tab.is_within_limits(request, kind, is_top=kind == "Document")
        else:
            # A worker is a target. Most frames are not, and their tab has judged their requests.
            with suppress(DevToolsError, CamoufoxError):
                found = await self._devtools.call(
                    BROWSER, "Target.getTargetInfo", targetId=paused["frameId"]
                )
                access = self.access_of(found["targetInfo"])
                is_allowed = not access or access.admit(request["url"], is_asset=False)
        answer = partial(self._devtools.post, BROWSER, requestId=paused["requestId"])
        if is_allowed:
            answer("Fetch.continueRequest")
        else:
            answer("Fetch.failRequest", errorReason="Aborted")

    def access_of(self, target: Params) -> SessionAccess | None:
        return self._accesses.get(target.get("browserContextId", ""))

    def watch(self, target: Params, session: str) -> None:
        """For every tab, before it runs."""
        if storage := self._storages.get(target.get("browserContextId", "")):
            storage.watch(target["targetId"], session)

    def dispose(self, session: SessionData) -> None:
        self._making.pop(session, None)
        self._seen.pop(session, None)
        if context := self._ids.pop(session, None):
            del self._storages[context]
            if access := self._accesses.pop(context, None):
                access.scope.cancel()
            self._devtools.post(BROWSER, "Target.disposeBrowserContext", browserContextId=context)

    def catch_up(self, session: SessionData) -> None:
        """Sets and deletes in the context what others have set and deleted."""
        if session not in self._ids:
            return
        changed, deleted = differences(self._seen[session], session.cookies)
        if changed or deleted:
            self._seen[session] = dict(session.cookies)
            # One by one, since a cookie that is refused would take its whole batch with it.
            for cookie in [*changed.values(), *(each | _EXPIRED for each in deleted.values())]:
                self._devtools.post(
                    BROWSER,
                    "Storage.setCookies",
                    cookies=[cookie],
                    browserContextId=self._ids[session],
                )

    async def save_kept(self) -> None:
        """An open page may renew its sign-in, or end it, between two calls."""
        for session in [session for session in self._ids if session.is_kept]:
            await self.save_often(session)

    async def save_often(self, session: SessionData) -> None:
        """For a loop. IndexedDB is slow to read, so its turn comes only now and then."""
        await self.save_cookies(session)
        if session in self._ids:
            self._storages[self._ids[session]].indexed_db.save_now_and_then()

    async def save(self, session: SessionData) -> None:
        await self.save_cookies(session)
        if session in self._ids:
            await self._storages[self._ids[session]].indexed_db.save()

    async def save_cookies(self, session: SessionData) -> None:
        with suppress(DevToolsError, CamoufoxError, KeyError):
            before = dict(self._seen[session])
            found = await self._devtools.call(
                BROWSER, "Storage.getCookies", browserContextId=self._ids[session]
            )
            # A partition that DevTools cannot name ends with its frame. Its cookies would pass for
            # ordinary ones, and replace those of the same name.
            lasting = (
                c for c in found["cookies"] if "partitionKey" in c or "partitionKeyOpaque" not in c
            )
            changed, deleted = differences(before, jar_of(lasting))
            # A cookie that was changed elsewhere meanwhile, as by an import, is newer.
            seen = self._seen[session]
            held = session.cookies
            for key in changed.keys() | deleted.keys():
                for jar in (seen, held) if held.get(key) == before.get(key) else ():
                    if key in changed:
                        jar[key] = changed[key]
                    else:
                        jar.pop(key, None)
            if changed or deleted:
                session.changed()
            await self._storages[self._ids[session]].wait_until_current()
