"""Works out what a person has typed into a page, so that it can be kept from agents.

The keys alone miss editing with the mouse or the arrows. The fields alone miss a form that sends
itself at the last key, and what is no field at all. So both are recorded.
"""

from collections.abc import Callable
from contextlib import suppress

import trio

from camoufox_client.wire import CamoufoxError, Wire
from camoufoxd.browser.interface import Frame, NavigatedAway, Tab
from camoufoxd.browser.page import script

_MAX_FRAME_DEPTH = 5
# A page that is loading or shows a dialog runs no script, and the person's keys must not wait.
_SCRIPT_SECONDS = 2


class _Fields(Wire):
    document: float = 0
    is_in_frame: bool = False
    # Each with the name of its field.
    values: list[tuple[str, str]] = []


class TypedText:
    def __init__(self, tab: Tab, on_value: Callable[[str, str], None]) -> None:
        self._tab = tab
        self._on_value = on_value
        # The characters since the last click, or key that types nothing.
        self._run = ""
        self._is_editing = False
        # By their documents, the frames that have had the keys.
        self._frames: dict[float, Frame] = {}
        self.has_typed = False

    @property
    def documents(self) -> set[float]:
        return set(self._frames)

    async def before_typing(self, text: str) -> Frame:
        """Returns the frame that has the focus. Backspace is "\\b"."""
        self.has_typed = self._is_editing = True
        self._run = self._run[:-1] if text == "\b" else self._run + text
        frame: Frame = self._tab
        for _ in range(_MAX_FRAME_DEPTH):
            fields = await _ask(frame, "watch")
            self._frames[fields.document] = frame
            inner = None
            with suppress(NavigatedAway):
                inner = await frame.frame(0) if fields.is_in_frame else None
            if inner is None:
                break
            frame = inner
        return frame

    async def finish_value(self) -> None:
        """Before any input that may send a form, or move on to another field."""
        if self._is_editing:
            await self._collect("read")

    async def conceal_fields(self) -> None:
        await self._collect("readAndConceal")

    def end_run(self) -> None:
        self._on_value(self._run, "")
        self._run = ""

    async def _collect(self, function: str) -> None:
        self.end_run()
        self._is_editing = False
        for frame in set(self._frames.values()):
            for value, name in (await _ask(frame, function)).values:
                self._on_value(value, name)


async def _ask(frame: Frame, function: str) -> _Fields:
    with suppress(NavigatedAway, CamoufoxError), trio.move_on_after(_SCRIPT_SECONDS):
        return await script.run(frame, f"typed_fields.{function}", _Fields)
    return _Fields()
