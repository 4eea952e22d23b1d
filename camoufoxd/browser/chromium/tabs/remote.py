"""Lets a person see a local tab, and work it with their own mouse."""

from base64 import b64decode
from contextlib import suppress

import trio

from camoufox_client.watching import OpenDialog
from camoufoxd.browser.chromium.tabs import input
from camoufoxd.browser.chromium.tabs.acting import ActingTab
from camoufoxd.browser.chromium.tabs.target import DevToolsTarget
from camoufoxd.browser.interface import NavigatedAway, TabLost
from camoufoxd.browser.remote import Mouse

_FRAME_SECONDS = 1
_JPEG_QUALITY = 75
_PHASES = {"down": "Pressed", "up": "Released", "move": "Moved", "wheel": "Wheel"}
_BUTTON_BITS = {"none": 0, "left": 1, "right": 2, "middle": 4}


class RemoteTab(ActingTab):
    needs_lock_for_pictures = False
    # The window's size in the page's own pixels, as of the last picture.
    _size: tuple[float, float] = (0, 0)

    @property
    def shows_popup(self) -> bool:
        return bool(self._openers)

    async def live_picture(self, max_width: int) -> bytes | None:
        """One frame of a screencast, since a screenshot would upset one that an agent is taking.

        A screencast that is left running drops frames, which may include the page's last change.
        """
        if self._target.is_held or self._openers:
            self._leave_closed_popups()
        if self._target.is_held:
            self._follow_new_popup()
        target = self._target
        with trio.move_on_after(_FRAME_SECONDS), suppress(NavigatedAway, TabLost):
            async with target.screencasting:
                target.screencast_frame = None
                try:
                    await target.call(
                        "Page.startScreencast",
                        format="jpeg",
                        quality=_JPEG_QUALITY,
                        maxWidth=max_width,
                    )
                    await target.wait_for(lambda: bool(target.screencast_frame), _FRAME_SECONDS)
                finally:
                    target.devtools.post(target.session, "Page.stopScreencast")
                if frame := target.screencast_frame:
                    self._size = frame["metadata"]["deviceWidth"], frame["metadata"]["deviceHeight"]
                    return b64decode(frame["data"])
        return None

    def _follow_new_popup(self) -> None:
        popups = self._target.popups
        popups[:] = [each for each in popups if each.closed_with is None]
        if popups and popups[-1].url != "about:blank":
            self._follow(popups.pop())
            self._target.is_held = True

    def _targets(self) -> list[DevToolsTarget]:
        return [*self._openers, self._target]

    async def begin_takeover(self) -> None:
        await self.before_action()
        for target in self._targets():
            target.is_held = True

    async def end_takeover(self, *, clear_logs: bool) -> None:
        self._leave_closed_popups()
        for target in self._targets():
            target.is_held = False
            target.answer_dialog(accept=False, text="")
            if clear_logs:
                target.traffic.recorder.clear()
                for command in ("Runtime.discardConsoleEntries", "Log.clear"):
                    target.devtools.post(target.session, command)

    async def after_input(self) -> None:
        """A popup may open or close at any time, so each picture looks for that."""

    async def use_mouse(self, mouse: Mouse) -> None:
        width, height = self._size
        with suppress(TabLost):
            await input.send_mouse(
                self._target,
                _PHASES[mouse.phase],
                mouse.x * width,
                mouse.y * height,
                button=mouse.button,
                buttons=0 if mouse.phase == "up" else _BUTTON_BITS[mouse.button],
                clickCount=mouse.clicks if mouse.phase in ("down", "up") else 0,
                modifiers=input.modifier_bits(mouse.modifiers),
                deltaX=mouse.dx,
                deltaY=mouse.dy,
            )

    def open_dialog(self) -> OpenDialog | None:
        # A dialog of the opener's stops its popup too, if they share a process.
        for target in self._targets():
            if asked := target.open_dialog:
                return OpenDialog(
                    asked["type"], _shown(asked["message"]), _shown(asked.get("defaultPrompt", ""))
                )
        return None

    def answer_dialog(self, *, accept: bool, text: str) -> None:
        for target in self._targets():
            if target.open_dialog:
                return target.answer_dialog(accept=accept, text=text)


def _shown(text: str) -> str:
    return text[:2000].encode(errors="replace").decode()
