"""What a tab on the gateway can do to the page that it shows, and how it follows popups."""

import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from mimetypes import guess_type
from typing import Any, Literal

import trio

from camoufox_client.wire import CamoufoxError, Wire
from camoufoxd.browser.gateway.api import Json, Rejected
from camoufoxd.browser.gateway.handle import BLANK
from camoufoxd.browser.gateway.tab import GatewayTab
from camoufoxd.browser.interface import (
    MAX_BODY_CHARS,
    Area,
    Bodies,
    Dialog,
    Events,
    Frame,
    Gesture,
    Log,
    NavigatedAway,
    Navigation,
    Request,
    RequestLog,
    Screen,
    failure_lines,
)
from camoufoxd.browser.page import script
from camoufoxd.browser.page.errors import uncaught_errors
from camoufoxd.browser.page.keys import Chord
from camoufoxd.browser.page.script import Aim, Scriptable
from camoufoxd.browser.page.steps import StepFailed
from camoufoxd.web.response import Response

# Sign-in windows and the like close themselves within this time.
_POPUP_SECONDS = 1
_POPUP_DOWNLOAD_SECONDS = 15
_MAX_UPLOAD_BYTES = 10 * 2**20
_TRAVEL_SECONDS = {"goto": 20, "reload": 20, "reload_fresh": 20, "back": 3, "forward": 3}


class _PageEvent(Wire):
    kind: Literal["alert", "confirm", "prompt", "close", "chooser"]
    message: str = ""
    accepted: bool = False


class _Position(Wire):
    """Where a tab is in its history."""

    document: float
    url: str
    entries: int


class ActingTab(GatewayTab):
    _events: tuple[_PageEvent, ...] = ()
    # Whether to accept a dialog, and with what text.
    _answer: tuple[bool, str | None] = (False, None)
    # Where the tab was before its first action. `back` must not go further, to the blank page.
    _start: _Position | None = None
    # A popup has closed since the last `take_events`.
    _has_returned = False
    _popup_file: Response | None = None

    async def log(self) -> Log:
        lines = await uncaught_errors(self)
        lines += failure_lines((await self.request_log()).requests)
        return Log(lines, has_console=False)

    async def request_log(self) -> RequestLog:
        return await script.run(self, "requests.log", RequestLog)

    async def bodies(self, request: Request) -> Bodies:
        return await script.run(self, "requests.bodies", Bodies, id=request.id)

    def forget_requests(self) -> None:
        """The page's own list of them is reset by `read_state`, with `startsAction`."""

    async def set_screen(self, screen: Screen) -> None:
        if screen.color_scheme:
            raise StepFailed(
                "unsupported",
                "A gateway cannot switch between dark and light mode. Nothing was done; the local "
                "browser can do it.",
            )
        if screen.size:
            if not self._handle.tab_id:
                await self._handle.create()
            await self._send("viewport", width=screen.size[0], height=screen.size[1])

    async def find_listeners(self) -> None:
        """The gateway has no route that lists them."""

    def page_world(self) -> Scriptable:
        return self

    async def before_action(self, *, accept: bool = False, text: str | None = None) -> None:
        if not self._start:
            self._start = await self._position()
            # The gateway blocks no popups, and one that opened by itself is an advertisement.
            await self._close_others(await self._group() or [])
        self._answer = accept, text
        if not await self._collect_events() and accept:
            raise StepFailed(
                "unsupported",
                "This page's policy keeps the gateway from answering its dialogs. Nothing was "
                "done; the local browser can do it.",
            )

    async def _collect_events(self) -> bool:
        """Collects dialogs and the like. False if the page's policy keeps our script out."""
        accept, text = self._answer
        with suppress(NavigatedAway):
            heard = await script.run(
                self,
                "watch",
                list[_PageEvent] | None,
                accept=accept,
                text=text,
                maxBodyChars=MAX_BODY_CHARS,
            )
            self._events += tuple(heard or ())[:20]
            return heard is not None
        return True

    async def move_mouse(self, aim: Aim) -> bool:
        return False

    async def point(
        self, gesture: Gesture, aim: Aim, *, is_exact: bool, modifiers: tuple[str, ...] = ()
    ) -> bool:
        selector = None
        if not is_exact and not modifiers and gesture != "right_click":
            try:
                selector = await script.run(
                    self, "selector", str | None, willClick=gesture != "hover"
                )
            except NavigatedAway:
                return False
        if selector is None:
            with suppress(NavigatedAway):
                await script.run(self, "pointer", object, gesture=gesture, modifiers=modifiers)
            return True
        if not selector:
            return False
        if gesture == "hover":
            await self._act("/act", kind="hover", selector=selector)
            return True
        if gesture == "double_click":
            await self._act("/act", kind="click", selector=selector, doubleClick=True)
        else:
            await self._act("click", selector=selector)
        with suppress(NavigatedAway):
            return not await script.run(self, "guard.liftGuard", bool)
        return True

    async def drag(self, start: Aim, find_end: Callable[[], Awaitable[Aim]]) -> None:
        await find_end()
        with suppress(NavigatedAway):
            await script.run(self, "pointer", object, gesture="drag")

    async def type_key(self, character: str) -> None:
        await self._send("type", text=character, mode="keyboard", delay=0)

    async def press(self, chord: Chord) -> None:
        await self._act("press", key=str(chord))

    async def _act(self, route: str, **fields: object) -> None:
        """Sends input that may close the popup that is shown."""
        await self._send(route, **fields)
        # This comes before any other call, which would destroy the session if the popup closed.
        if self._handle.opener_id:
            await trio.sleep(_POPUP_SECONDS)
            group = await self._group() or []
            if not any(_is_a_page(tab) for tab in group if tab.get("tabId") == self._handle.tab_id):
                await self._return_to_opener()

    async def _send(self, route: str, **fields: object) -> None:
        """A route that starts with "/" is the gateway's own, and any other is the tab's."""
        handle = self._handle
        try:
            if route.startswith("/"):
                await handle.wait_until_idle()
                await handle.run_to_completion(
                    partial(handle.user.call, "POST", route, targetId=handle.tab_id, **fields)
                )
            else:
                await handle.call("POST", route, **fields)
        except NavigatedAway:
            pass  # The action itself may make the page navigate.
        except Rejected as error:
            raise CamoufoxError(
                "action_failed",
                f"The gateway reported a failure (HTTP {error.status}). The page may have changed "
                "meanwhile: `view` it.",
            ) from None

    async def upload(self, where: Frame, aim: Aim, files: list[str]) -> str | None:
        if sum(map(os.path.getsize, files)) > _MAX_UPLOAD_BYTES:
            raise StepFailed(
                "too_large", "Through a gateway, an upload is at most 10 MB. Nothing was done."
            )
        if not aim.kind:
            if not await self.point("click", aim, is_exact=False):
                return "shifted"
            await self._collect_events()
            self._events = tuple(each for each in self._events if each.kind != "chooser")
        contents = [await trio.Path(file).read_bytes() for file in files]
        await script.send_bytes(self, b"".join(contents))
        described = [
            {"name": os.path.basename(file), "type": guess_type(file)[0] or "", "size": len(data)}
            for file, data in zip(files, contents, strict=True)
        ]
        problem: str | None = await script.run(self, "upload", str | None, files=described)
        return problem

    async def _position(self) -> _Position:
        while True:
            with suppress(NavigatedAway):
                return await script.run(self, "history.position", _Position)
            await trio.sleep(0.05)

    async def navigate(self, way: Navigation, url: str) -> bool:
        here = await self._position()
        if way == "back" and (
            here == self._start or (self._handle.opener_id and here.entries == 1)
        ):
            return await self._return_to_opener()
        self._asked = url or here.url
        with suppress(NavigatedAway):
            await script.run(self, "history.go", object, way=way, url=url)
        is_same_place = "#" in url and url == here.url
        with trio.move_on_after(0 if is_same_place else _TRAVEL_SECONDS[way]):
            while (now := await self._position()) == here:
                await self._url()
                if self._downloads:
                    return True
                await trio.sleep(0.05)
            if now.url != BLANK:
                return True
            # This went back to the blank page that the tab started on.
            await self.navigate("forward", "")
        return way not in ("back", "forward")

    async def take_events(self) -> Events:
        await self._collect_events()
        heard = self._events
        self._events = ()
        events = Events(opened_chooser=any(each.kind == "chooser" for each in heard))
        for each in heard:
            if each.kind == "close":
                await self._return_to_opener()
            elif each.kind != "chooser":
                events.dialogs.append(Dialog(each.kind, each.message[:500], each.accepted))
        if self._has_returned:
            self._has_returned = False
            events.popup = "closed"
        group = await self._group()
        if group and self._popups_in(group):
            # A call on a popup that has closed itself would destroy the session.
            await trio.sleep(_POPUP_SECONDS)
            group = await self._group()
        if group is None:
            events.popup = events.popup or "unknown"
        elif popups := self._popups_in(group):
            pages = list(filter(_is_a_page, popups))
            events.popup = "followed" if pages else "passed over"
            await self._handle.wait_until_idle()
            if pages:
                self._follow(str(pages[-1].get("tabId")))
                await self._collect_events()
            # A popup that led straight to a file never got an address.
            elif downloading := [tab for tab in popups if tab.get("url") == ""]:
                self._popup_file = await self._download_in(str(downloading[-1].get("tabId")))
                if self._popup_file:
                    events.popup = "closed"
            await self._close_others(group)
        return events

    async def _download_in(self, popup: str) -> Response | None:
        handle = self._handle
        shown = handle.tab_id
        handle.tab_id = popup
        try:
            with trio.move_on_after(_POPUP_DOWNLOAD_SECONDS):
                while not (await handle.call("GET", "stats")).get("downloadsCount"):
                    await trio.sleep(0.1)
                return await self._download()
            return None
        finally:
            handle.tab_id = shown

    async def take_file(self) -> Response | None:
        file, self._popup_file = self._popup_file, None
        return file or await super().take_file()

    def _popups_in(self, group: list[Json]) -> list[Json]:
        own = (self._handle.tab_id, self._handle.opener_id)
        return [tab for tab in group if tab.get("tabId") not in own]

    async def _close_others(self, group: list[Json]) -> None:
        for tab in self._popups_in(group):
            await self._handle.close_tab(str(tab.get("tabId")))

    def _follow(self, popup: str) -> None:
        if not self._handle.opener_id and self._handle.user.has_room:
            self._handle.keep_as_opener()
        self._handle.tab_id = popup

    async def _return_to_opener(self) -> bool:
        if not self._handle.opener_id:
            return False
        await self._handle.return_to_opener()
        self._has_returned = True
        return True

    async def screenshot(self, area: Area | Literal["page"] | None = None) -> bytes:
        if isinstance(area, Area):
            raise CamoufoxError(
                "unsupported",
                "A gateway cannot photograph one element. It has been scrolled into view: take "
                "the screenshot without `target`.",
            )
        handle = self._handle
        request: Callable[[], Awaitable[Any]] = partial(
            self._owner.api.request,
            "GET",
            handle.path("screenshot"),
            userId=handle.user.id,
            fullPage="true" if area else "false",
        )
        while True:
            with suppress(NavigatedAway):
                fields = await script.run(self, "inline_styles.save", int)
                try:
                    return bytes((await handle.run_to_completion(request)).content)
                finally:
                    if fields:
                        with suppress(NavigatedAway, CamoufoxError):
                            await script.run(self, "inline_styles.restore", object)
            await trio.sleep(0.1)


def _is_a_page(tab: Json) -> bool:
    # A closed popup stays in the gateway's list, but has no title.
    return bool(tab.get("title")) and tab.get("url") != BLANK
