"""Lets a person see a gateway's tab, and click in it. The gateway has no route for a free mouse."""

from contextlib import suppress

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.gateway.acting import ActingTab
from camoufoxd.browser.interface import Gesture, NavigatedAway
from camoufoxd.browser.page import script
from camoufoxd.browser.page.script import Aim
from camoufoxd.browser.remote import Mouse

# A mouse that comes up further than this share of the picture from where it went down has dragged.
_MAX_CLICK_DRIFT = 0.02


class RemoteTab(ActingTab):
    needs_lock_for_pictures = True
    _pressed: Mouse | None = None

    @property
    def shows_popup(self) -> bool:
        return bool(self._handle.opener_id)

    async def live_picture(self, max_width: int) -> bytes:
        return await self.screenshot()

    async def begin_takeover(self) -> None:
        await self.before_action()

    async def end_takeover(self, *, clear_logs: bool) -> None:
        if clear_logs:
            with suppress(NavigatedAway):
                await script.run(self, "requests.clear", object)

    async def after_input(self) -> None:
        if dialogs := (await self.take_events()).dialogs:
            message = dialogs[-1].message
            raise _refusal(f"keep a dialog open, so it dismissed this one: “{message}”")

    async def use_mouse(self, mouse: Mouse) -> None:
        if mouse.phase == "down":
            self._pressed = mouse
        elif mouse.phase == "up" and self._pressed:
            if abs(mouse.x - self._pressed.x) + abs(mouse.y - self._pressed.y) > _MAX_CLICK_DRIFT:
                raise _refusal("drag. Click, or use the keyboard.")
            await self._click(mouse)
        elif mouse.phase == "wheel":
            if abs(mouse.dx) > abs(mouse.dy):
                await self._send("scroll", direction="right", amount=mouse.dx)
            else:
                await self._send("scroll", direction="down", amount=mouse.dy)

    async def _click(self, mouse: Mouse) -> None:
        await self.before_action()
        with suppress(NavigatedAway):
            found = await script.run(self, "spot", str, across=mouse.x, down=mouse.y)
            if found == "frame":
                raise _refusal("click inside another site's frame. Reach it with Tab and Space.")
            gesture: Gesture = "right_click" if mouse.button == "right" else "click"
            if found != "nothing":
                is_exact = found == "point"
                await self.point(gesture, Aim(), is_exact=is_exact, modifiers=mouse.modifiers)

    def open_dialog(self) -> None:
        return None

    def answer_dialog(self, *, accept: bool, text: str) -> None:
        """The gateway leaves none open."""


def _refusal(what: str) -> CamoufoxError:
    return CamoufoxError("unsupported", f"A gateway cannot {what}")
