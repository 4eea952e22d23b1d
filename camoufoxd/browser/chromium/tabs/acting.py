"""What a local tab can do to the page that it shows, and how it follows popups."""

from base64 import b64decode
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, Literal

import trio

from camoufoxd.browser.chromium.tabs import input, inspecting
from camoufoxd.browser.chromium.tabs.tab import LocalFrame, LocalTab
from camoufoxd.browser.chromium.tabs.target import DevToolsTarget
from camoufoxd.browser.interface import (
    MAX_BODY_CHARS,
    MAX_PICTURE_PIXELS,
    Area,
    Bodies,
    Events,
    Frame,
    Gesture,
    Location,
    NavigatedAway,
    Navigation,
    Request,
    RequestLog,
    Screen,
    TabLost,
)
from camoufoxd.browser.page.keys import Chord
from camoufoxd.browser.page.script import Aim, Scriptable

# Sign-in windows and the like close themselves within this time, and are not followed.
_POPUP_SECONDS = 0.7
_POPUP_LOAD_SECONDS = 5
_HISTORY_SECONDS = 2
_CHOOSER_SECONDS = 2
_MAX_OPENERS = 4
_LONGEST_SCRIPT_SECONDS = 600


class _PageWorld:
    """Runs scripts among the page's own variables, instead of in our isolated world."""

    def __init__(self, target: DevToolsTarget) -> None:
        self._target = target

    async def evaluate(self, expression: str) -> Any:
        # The browser stops the script just after the call's deadline, or a loop would hang the tab.
        seconds = min(
            trio.current_effective_deadline() - trio.current_time(), _LONGEST_SCRIPT_SECONDS
        )
        answer = await self._target.call(
            "Runtime.evaluate",
            expression=expression,
            awaitPromise=True,
            returnByValue=True,
            timeout=(seconds + 0.2) * 1000,
        )
        return answer["result"].get("value")


class ActingTab(LocalTab):
    # The tabs behind the popup that is shown, the oldest first.
    _openers: tuple[DevToolsTarget, ...] = ()
    # A popup has closed since the last `take_events`.
    _has_returned = False

    def _show(self, target: DevToolsTarget) -> None:
        self._target = target
        self._session = target.session
        self._frame_id = target.id

    def _leave_closed_popups(self) -> bool:
        """Goes back to the nearest opener that is still open. True if the tab changed."""
        before = self._target
        while self._target.closed_with and self._openers:
            self._show(self._openers[-1])
            self._openers = self._openers[:-1]
            self._has_returned = True
        return self._target is not before

    @contextmanager
    def _popup_may_close(self) -> Iterator[None]:
        """Any input may make a popup close itself, which is not a failure."""
        try:
            yield
        except TabLost:
            if not self._leave_closed_popups():
                raise

    async def evaluate(self, expression: str) -> Any:
        with self._popup_may_close():
            return await super().evaluate(expression)
        raise NavigatedAway

    async def location(self) -> Location:
        self._leave_closed_popups()
        return await super().location()

    async def find_listeners(self) -> None:
        with self._popup_may_close():
            await inspecting.mark_listeners(self._target)

    async def before_action(self, *, accept: bool = False, text: str | None = None) -> None:
        self._leave_closed_popups()
        self._contexts.catch_up(self._profile)
        self._target.answer = (accept, text)
        self._target.chooser = None

    def forget_requests(self) -> None:
        self._target.traffic.pending.forget()

    async def request_log(self) -> RequestLog:
        return self._target.traffic.recorder.log()

    async def bodies(self, request: Request) -> Bodies:
        record = self._target.traffic.recorder.records.get(request.id)
        if record is None:
            return Bodies()
        bodies = Bodies(sent=record.sent, received=record.received)
        # The browser refuses if it no longer has the body.
        if record.sent is None:
            with suppress(NavigatedAway):
                sent = await self._target.call(
                    "Network.getRequestPostData", record.session, requestId=request.id
                )
                if not sent.get("base64Encoded"):
                    bodies.sent = sent["postData"][:MAX_BODY_CHARS]
        with suppress(NavigatedAway):
            received = await self._target.call(
                "Network.getResponseBody", record.session, requestId=request.id
            )
            if not received["base64Encoded"]:
                bodies.received = received["body"][:MAX_BODY_CHARS]
        return bodies

    async def set_screen(self, screen: Screen) -> None:
        if screen.size:
            width, height = screen.size
            await self._target.call(
                "Emulation.setDeviceMetricsOverride",
                width=width,
                height=height,
                deviceScaleFactor=1,
                mobile=False,
            )
        if screen.color_scheme:
            scheme = {"name": "prefers-color-scheme", "value": screen.color_scheme}
            await self._target.call("Emulation.setEmulatedMedia", features=[scheme])

    async def move_mouse(self, aim: Aim) -> bool:
        return await self.point("hover", aim, is_exact=True)

    async def point(
        self, gesture: Gesture, aim: Aim, *, is_exact: bool, modifiers: tuple[str, ...] = ()
    ) -> bool:
        with self._popup_may_close():
            await input.point(self._target, gesture, aim, modifiers)
        return True

    async def drag(self, start: Aim, find_end: Callable[[], Awaitable[Aim]]) -> None:
        with self._popup_may_close():
            await input.drag(self._target, start, find_end)

    async def type_key(self, character: str) -> None:
        await self.press(Chord((), "Space" if character == " " else character))

    async def press(self, chord: Chord) -> None:
        with self._popup_may_close():
            await input.press(self._target, chord)

    async def upload(self, where: Frame, aim: Aim, files: list[str]) -> str | None:
        target = self._target
        if aim.kind and isinstance(where, LocalFrame):
            await where.give_files(files)
            return None
        await input.point(target, "click", aim)
        await target.wait_for(lambda: target.chooser is not None, _CHOOSER_SECONDS)
        chooser = target.chooser
        target.chooser = None
        if chooser is None or "backendNodeId" not in chooser[1]:
            return "no_chooser"
        session, opened = chooser
        if len(files) > 1 and opened["mode"] != "selectMultiple":
            return "one_file"
        await target.call(
            "DOM.setFileInputFiles", session, backendNodeId=opened["backendNodeId"], files=files
        )
        return None

    async def navigate(self, way: Navigation, url: str) -> bool:
        target = self._target
        if way == "goto":
            await self.goto(url, fresh=False)
            return True
        history = await target.call("Page.getNavigationHistory")
        index = history["currentIndex"] + {"back": -1, "forward": 1}.get(way, 0)
        if (
            not 0 <= index < len(history["entries"])
            or history["entries"][index]["url"] == "about:blank"
        ):
            if way != "back" or not self._openers:
                return False
            target.close()
            target.died()
            return self._leave_closed_popups()
        before = (target.documents, target.url)
        if way in ("reload", "reload_fresh"):
            await target.call("Page.reload", ignoreCache=way == "reload_fresh")
        else:
            await target.call(
                "Page.navigateToHistoryEntry", entryId=history["entries"][index]["id"]
            )
        await target.wait_for(lambda: (target.documents, target.url) != before, _HISTORY_SECONDS)
        return True

    def page_world(self) -> Scriptable:
        return _PageWorld(self._target)

    async def take_events(self) -> Events:
        shown = self._target
        events = Events(shown.dialogs, opened_chooser=shown.chooser is not None)
        shown.dialogs = []
        shown.chooser = None
        await self._contexts.save_cookies(self._profile)
        self._leave_closed_popups()
        if self._has_returned:
            self._has_returned = False
            events.popup = "closed"
        while shown.popups and shown is self._target:
            popup = shown.popups.pop()
            await popup.wait_for(partial(_has_arrived, popup), _POPUP_LOAD_SECONDS)
            if not popup.traffic.outcome:
                await popup.wait_for(lambda: False, _POPUP_SECONDS)
            if popup.traffic.outcome:
                shown.traffic.outcome = popup.traffic.outcome
            elif popup.closed_with is None and popup.url != "about:blank":
                self._follow(popup)
                events.popup = "followed"
                break
            else:
                events.popup = "passed over"
            popup.close()
        return events

    def _follow(self, popup: DevToolsTarget) -> None:
        self._openers = (*self._openers, self._target)
        if len(self._openers) > _MAX_OPENERS:
            self._openers[0].close()
            self._openers = self._openers[1:]
        self._show(popup)

    async def screenshot(self, area: Area | Literal["page"] | None = None) -> bytes:
        while True:
            with suppress(NavigatedAway):
                options = await self._clip(area) if area else {}
                return b64decode(
                    (await self._target.call("Page.captureScreenshot", None, **options))["data"]
                )
            await self.pause(0.1)

    async def _clip(self, area: Area | Literal["page"]) -> dict[str, Any]:
        if area == "page":
            size = (await self._target.call("Page.getLayoutMetrics"))["cssContentSize"]
            area = Area(0, 0, size["width"], size["height"])
        width, height = (
            min(max(side, 1), MAX_PICTURE_PIXELS) for side in (area.width, area.height)
        )
        clip = {"x": area.x, "y": area.y, "width": width, "height": height, "scale": 1}
        return {"clip": clip, "captureBeyondViewport": True}

    def release(self, *, clean: bool) -> None:
        for opener in self._openers:
            opener.close()
        super().release(clean=clean)


def _has_arrived(popup: DevToolsTarget) -> bool:
    return popup.url != "about:blank" or popup.traffic.outcome is not None
