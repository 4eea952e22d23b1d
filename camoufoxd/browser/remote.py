"""What a tab offers to a person who watches it, or has taken it over."""

from typing import Annotated, Literal, Protocol

from msgspec import Meta

from camoufox_client.watching import OpenDialog
from camoufox_client.wire import Wire

# A share of the picture's width or height, so that no one need know how that was scaled.
Share = Annotated[float, Meta(ge=0, le=1)]
Modifiers = tuple[Literal["Alt", "Control", "Meta", "Shift"], ...]


class Mouse(Wire, tag="mouse"):
    phase: Literal["down", "up", "move", "wheel"]
    x: Share
    y: Share
    # The one that changed, or during a move the one that is down.
    button: Literal["none", "left", "middle", "right"] = "none"
    clicks: int = 1
    modifiers: Modifiers = ()
    # How far the wheel scrolls, in pixels.
    dx: float = 0
    dy: float = 0


class Remote(Protocol):
    # Its pictures are taken with calls into the page, which must not overlap any others.
    needs_lock_for_pictures: bool

    @property
    def shows_popup(self) -> bool: ...

    async def live_picture(self, max_width: int) -> bytes | None:
        """The window as it is now. None if the browser gave no picture in time."""

    async def begin_takeover(self) -> None:
        """From now on, dialogs are left for the person to answer, where the browser can."""

    async def end_takeover(self, *, clear_logs: bool) -> None:
        """With `clear_logs`, forgets the requests and console lines so far."""

    async def after_input(self) -> None:
        """Follows a popup that a click or key opened, unless the browser does that unasked."""

    async def use_mouse(self, mouse: Mouse) -> None: ...

    def open_dialog(self) -> OpenDialog | None: ...

    def answer_dialog(self, *, accept: bool, text: str) -> None: ...
