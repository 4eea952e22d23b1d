"""One tab of Chromium, as DevTools shows it: its frames, events and traffic."""

from collections.abc import Callable
from contextlib import suppress
from math import inf
from typing import Any

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.chromium.devtools import (
    BROWSER,
    DevTools,
    DevToolsError,
    Params,
    Reply,
    browser_lost,
)
from camoufoxd.browser.chromium.tabs.traffic import INTERCEPTION, OPEN_PAGE_INTERCEPTION, Traffic
from camoufoxd.browser.interface import Dialog, NavigatedAway, TabLost, TabPurpose
from camoufoxd.browser.page import script
from camoufoxd.guard.guard import Guard
from camoufoxd.guard.session_access import SessionAccess
from camoufoxd.web.urls import endpoint

# The events after which a page is worth looking at again.
_MILESTONES = frozenset(
    {
        "Page.domContentEventFired",
        "Page.loadEventFired",
        "Page.frameNavigated",
        "Page.fileChooserOpened",
        "Page.navigatedWithinDocument",
        "Page.screencastFrame",
    }
)
_LARGE_BYTES = 3 * 2**20
_MAX_DIALOGS = 20
# The browser keeps response bodies for us to ask for. Only an open page's are ever shown.
_KEEP_BODIES = {"maxTotalBufferSize": 20 * 2**20, "maxResourceBufferSize": 2 * 2**20}
_NO_BODIES = {"maxTotalBufferSize": 1, "maxResourceBufferSize": 1}
_CLEAR_TAB_STORAGE = "try { window.name = ''; sessionStorage.clear() } catch {}"


class DevToolsTarget:
    def __init__(
        self,
        devtools: DevTools,
        nursery: trio.Nursery,
        guard: Guard,
        info: Params,
        session: str,
        worker_sites: set[object],
        access: SessionAccess | None,
    ) -> None:
        self.devtools = devtools
        self._nursery = nursery
        self._guard = guard
        self._access = access
        # Where any tab of the browser has seen a service worker start.
        self._worker_sites = worker_sites
        self.id: str = info["targetId"]
        self.context: str = info["browserContextId"]
        self.session = session
        self.traffic = Traffic(devtools, nursery, guard, access, self.id)
        self.purpose: TabPurpose | None = None
        self.url = "about:blank"
        self.uses = 0
        self.dialogs: list[Dialog] = []
        # Whether to accept a dialog, and with what text.
        self.answer: tuple[bool, str | None] = (False, None)
        # While a person has the tab, a dialog stays open for them to answer.
        self.is_held = False
        self.open_dialog: Params | None = None
        self.screencasting = trio.Lock()
        self.screencast_frame: Params | None = None
        # The session and the event of a file chooser that has opened.
        self.chooser: tuple[str, Params] | None = None
        self.dragged: Params | None = None
        # The console's events while they are asked for, and the nodes marked as listening.
        self.heard: list[tuple[str, Params]] | None = None
        self.marked: set[int] = set()
        self.is_parsed = True
        self.popups: list[DevToolsTarget] = []
        # When it last got input with a key such as Control held, which may open a tab.
        self.modified_input_at = -inf
        self.closed_with: CamoufoxError | None = None
        # The sessions of frames that run in other processes, by frame id.
        self.frame_sessions: dict[str, str] = {}
        self._origins: set[str] = set()
        self._settings: dict[str, Params] = {}
        self._unconfirmed: list[Reply] = []
        self.documents = 0
        self.world: int | None = None
        self._window: int | None = None
        self._is_painting = True
        self._milestone = trio.lowlevel.ParkingLot()
        self._watch(session)
        self._set("Page.enable")
        self._set("Page.addScriptToEvaluateOnNewDocument", source=script.startup("timer_hooks"))
        self._set("Emulation.setFocusEmulationEnabled", enabled=True)
        if self._is_limited:
            # Before it runs, since a page may have opened it, and it may never `begin`.
            self._set("Fetch.enable", **INTERCEPTION)
            self._set("Network.setBypassServiceWorker", bypass=True)

    @property
    def _is_limited(self) -> bool:
        return bool(self._access and self._access.is_limited)

    async def find_window(self) -> None:
        found = await self.devtools.call(BROWSER, "Browser.getWindowForTarget", targetId=self.id)
        self._window = found["windowId"]
        self.set_painting(False)

    def set_painting(self, is_on: bool) -> None:
        """A minimised window runs scripts and timers as ever, but hardly any animation frames.

        That saves a third of the work on a page that is complete once it is parsed.
        """
        if self._window is not None and is_on != self._is_painting:
            self._is_painting = is_on
            bounds = {"windowState": "normal" if is_on else "minimized"}
            self.devtools.post(
                BROWSER, "Browser.setWindowBounds", windowId=self._window, bounds=bounds
            )

    def begin(self, purpose: TabPurpose) -> None:
        self.set_painting(purpose != "read")
        self.purpose = purpose
        self.uses += 1
        self.dialogs = []
        self.answer = (False, None)
        self._origins.clear()
        self.traffic = Traffic(
            self.devtools, self._nursery, self._guard, self._access, self.id, purpose
        )
        self._set("Fetch.enable", **(OPEN_PAGE_INTERCEPTION if purpose == "page" else INTERCEPTION))
        if purpose == "page":
            self._set("Page.setInterceptFileChooserDialog", enabled=True)
            self._set("Network.enable", **_KEEP_BODIES)
            self._set("Page.addScriptToEvaluateOnNewDocument", source=script.startup("error_hooks"))

    def prefer_network(self, url: str, *, fresh: bool) -> None:
        """A service worker could answer with an old copy. Bypassing one slows every load, so
        that is done only where there is one."""
        bypass = fresh or self._is_limited or endpoint(url) in self._worker_sites
        self._set("Network.setBypassServiceWorker", bypass=bypass)
        self._set("Network.setCacheDisabled", cacheDisabled=fresh)

    def _set(self, method: str, **params: object) -> None:
        """Sends a setting only if it is new, since the next load has to wait for it."""
        if self._settings.get(method) != params:
            self._settings[method] = params
            self._unconfirmed.append(self.devtools.ask(self.session, method, **params))

    async def _confirm_settings(self) -> None:
        while self._unconfirmed and self.closed_with is None:
            await self._unconfirmed.pop().arrived.wait()

    async def navigate(self, url: str) -> Params:
        # A page that loads in another process starts with only the settings confirmed by then.
        await self._confirm_settings()
        return await self.call("Page.navigate", url=url)

    async def call(self, method: str, session: str | None = None, **params: object) -> Params:
        """Raises `NavigatedAway` where a navigation got in the way."""
        try:
            if self.closed_with is None:
                return await self.devtools.call(session or self.session, method, **params)
        except DevToolsError:
            if self.closed_with is None:
                raise NavigatedAway from None
        raise self.closed_with

    async def world_in(self, session: str, frame: str) -> int:
        """In an isolated world, the page can neither see our script nor change what it calls."""
        if frame == self.id and self.world is not None:
            return self.world
        made = await self.call("Page.createIsolatedWorld", session, frameId=frame, worldName="cfx")
        return int(made["executionContextId"])

    async def evaluate(self, session: str, frame: str, expression: str, *, by_value: bool) -> Any:
        world = await self.world_in(session, frame)
        self.world = None
        documents = self.documents
        answer = await self.call(
            "Runtime.evaluate",
            session,
            expression=expression,
            awaitPromise=True,
            contextId=world,
            returnByValue=by_value,
        )
        if frame == self.id and documents == self.documents:
            # Kept, since creating the world again would wait behind the page's own scripts.
            self.world = world
        return answer["result"].get("value" if by_value else "objectId")

    async def wait_for(self, condition: Callable[[], bool], seconds: float) -> None:
        with trio.move_on_after(seconds):
            while not condition() and self.closed_with is None:
                await self._milestone.park()

    async def next_milestone(self, seconds: float) -> None:
        with trio.move_on_after(seconds):
            await self._milestone.park()

    @property
    def can_be_wiped(self) -> bool:
        """Only the current origin's sessionStorage can be cleared, and a renderer keeps
        the memory that a large page needed."""
        return (
            self.closed_with is None
            and len(self._origins) <= 1
            and self.traffic.document_bytes < _LARGE_BYTES
        )

    async def wipe(self) -> None:
        """Leaves the tab blank, with nothing of the page before."""
        self.purpose = None
        self.set_painting(False)
        # Scripts off first, or the page's unload handlers could write it all again.
        self._set("Emulation.setScriptExecutionDisabled", value=True)
        await self._confirm_settings()
        await self.evaluate(self.session, self.id, _CLEAR_TAB_STORAGE, by_value=True)
        await self.navigate("about:blank")
        await self.wait_for(lambda: self.url == "about:blank" and self.is_parsed, 1)
        self.devtools.post(self.session, "Page.resetNavigationHistory")
        self._set("Emulation.setScriptExecutionDisabled", value=False)
        if self.url != "about:blank":
            raise NavigatedAway

    def close(self) -> None:
        self.purpose = None
        for popup in self.popups:
            popup.close()
        self.devtools.post(BROWSER, "Target.closeTarget", targetId=self.id)

    def died(self, cause: CamoufoxError | None = None) -> None:
        closed = TabLost("tab_not_found", "The tab was closed or lost. Open the page again.")
        self.closed_with = (
            self.closed_with or cause or (browser_lost() if self.devtools.is_closed else closed)
        )
        self.traffic.admission.close()
        for session in (self.session, *self.frame_sessions.values()):
            self._unwatch(session)
        self._milestone.unpark_all()

    def _watch(self, session: str) -> None:
        post = self.devtools.post
        self.devtools.listeners[session] = self._on_event
        if self.devtools.identity:
            post(session, "Emulation.setUserAgentOverride", **self.devtools.identity)
        post(session, "Network.enable", **(_KEEP_BODIES if self.purpose == "page" else _NO_BODIES))
        post(
            session,
            "Target.setAutoAttach",
            autoAttach=True,
            waitForDebuggerOnStart=True,
            flatten=True,
        )

    def _unwatch(self, session: str) -> None:
        self.devtools.listeners.pop(session, None)
        self.devtools.abandon(session)

    def _on_event(self, session: str, name: str, params: Params) -> None:
        if name.startswith(("Network.", "Fetch.")):
            self.traffic.on_event(session, name, params)
            if name.startswith("Network.loading") and self.traffic.pending.is_idle:
                self._milestone.unpark_all()
        elif name == "Page.frameNavigated" and session == self.session:
            self._on_navigated(params["frame"])
        elif name == "Page.navigatedWithinDocument" and params["frameId"] == self.id:
            self.url = params["url"]
        elif name == "Page.fileChooserOpened":
            self.chooser = session, params
        elif name == "Input.dragIntercepted":
            self.dragged = params["data"]
        elif name.startswith(("Runtime.", "Log.")) and self.heard is not None:
            self.heard.append((name, params))
        elif name == "Page.domContentEventFired" and session == self.session:
            self.is_parsed = True
        elif name == "Page.javascriptDialogOpening":
            self._on_dialog(session, params)
        elif name == "Page.javascriptDialogClosed":
            self.open_dialog = None
        elif name == "Page.screencastFrame":
            self.screencast_frame = params
        elif name == "Target.attachedToTarget":
            self._on_attached(session, params["sessionId"], params["targetInfo"])
        elif name == "Target.detachedFromTarget":
            self._unwatch(params["sessionId"])
            if self.frame_sessions.get(params["targetId"]) == params["sessionId"]:
                del self.frame_sessions[params["targetId"]]
        elif name == "Inspector.targetCrashed" and session == self.session:
            self.died(
                TabLost("tab_not_found", "The page crashed its tab. Try again, or elsewhere.")
            )
        if name in _MILESTONES:
            self._milestone.unpark_all()

    def _on_dialog(self, session: str, params: Params) -> None:
        accept, text = self.answer
        # Dismissing "Leave this page?" would mean staying.
        if params["type"] == "beforeunload":
            accept = True
        elif self.is_held:
            self.open_dialog = params | {"session": session}
            return
        elif len(self.dialogs) < _MAX_DIALOGS:
            self.dialogs.append(Dialog(params["type"], params["message"][:500], accept))
        text = params.get("defaultPrompt", "") if text is None else text
        self.devtools.post(session, "Page.handleJavaScriptDialog", accept=accept, promptText=text)

    def answer_dialog(self, *, accept: bool, text: str) -> None:
        if asked := self.open_dialog:
            self.open_dialog = None
            self.devtools.post(
                asked["session"], "Page.handleJavaScriptDialog", accept=accept, promptText=text
            )

    def _on_navigated(self, frame: Params) -> None:
        if frame["url"].startswith("http"):
            self._origins.add(frame["securityOrigin"])
        if frame["id"] == self.id:
            self.url = frame["url"] + frame.get("urlFragment", "")
            self.is_parsed = False
            self.world = None
            self.documents += 1
            self.marked.clear()
            self.traffic.pending.forget()
            self.traffic.admission.forget()

    def _on_attached(self, parent: str, session: str, info: Params) -> None:
        if info["type"] == "iframe":
            self.frame_sessions[info["targetId"]] = session
            self._origins.add(info["targetId"])
            self._watch(session)
            self.devtools.post(session, "Fetch.enable", **INTERCEPTION)
            if self.purpose == "page":
                self.devtools.post(session, "Page.enable")
                self.devtools.post(session, "Page.setInterceptFileChooserDialog", enabled=True)
        elif info["type"] == "service_worker":
            self._worker_sites.add(endpoint(info["url"]))
        # A worker's script ends in the worker's own session, which we do not watch.
        self.traffic.pending.end(info["targetId"])
        self.traffic.admission.end(info["targetId"])
        self.traffic.admission.has_workers |= "worker" in info["type"]
        self._nursery.start_soon(self._resume, parent, session, info["type"])

    async def _resume(self, parent: str, session: str, kind: str) -> None:
        with suppress(DevToolsError, CamoufoxError), trio.move_on_after(10):
            await self.devtools.call(session, "Runtime.runIfWaitingForDebugger")
        if kind != "iframe":
            # A service worker lives for as long as it is attached to.
            self.devtools.post(parent, "Target.detachFromTarget", sessionId=session)
