"""A session's own clipboard.

A browser has one clipboard for all its sessions, so nothing is ever pasted from it. A script
records what a page copies, and a paste key is played to the page with that record.
"""

import json
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from camoufox_client.wire import Wire
from camoufoxd.browser.interface import Frame, NavigatedAway, Tab
from camoufoxd.browser.page import script
from camoufoxd.browser.page.keys import Chord

# Our scripts in a page's two worlds talk through events of this name, which a page cannot guess.
_EVENT = secrets.token_hex(8)


class _Recording(Wire):
    # What was copied since the last call, by media type.
    copied: dict[str, str] | None = None
    has_just_started: bool = False


class Clipboard:
    def __init__(self, tab: Tab, contents: dict[str, str]) -> None:
        """`contents` belongs to the session, and is changed in place."""
        self._tab = tab
        self._contents = contents

    async def sync(self, frame: Frame) -> None:
        """Takes what the document has copied, and makes sure that it goes on being recorded."""
        with suppress(NavigatedAway):
            recording = await script.run(frame, "record_copies", _Recording, event=_EVENT)
            if recording.copied:
                self._contents.clear()
                self._contents.update(recording.copied)
            if recording.has_just_started and frame is self._tab:
                await script.run(self._tab.page_world(), "wrap_clipboard", object, event=_EVENT)

    @asynccontextmanager
    async def watching(self, frame: Frame) -> AsyncIterator[None]:
        """Records copies in a frame of another origin, which a sync of the tab does not reach."""
        if frame is self._tab:
            yield
        else:
            await self.sync(frame)
            yield
            await self.sync(frame)

    async def paste(self, frame: Frame, chord: Chord) -> bool:
        """False if the session has copied nothing."""
        if not self._contents:
            return False
        contents = self._contents
        if chord.key != "Insert" and "Shift" in chord.modifiers:
            contents = {"text/plain": contents.get("text/plain", "")}
        key = {
            "key": chord.key,
            "code": chord.code,
            "keyCode": chord.key_code,
            "ctrlKey": "Control" in chord.modifiers,
            "metaKey": "Meta" in chord.modifiers,
            "shiftKey": "Shift" in chord.modifiers,
        }
        with suppress(NavigatedAway):
            await script.send_bytes(frame, json.dumps(contents).encode())
            await script.run(frame, "paste", object, key=key)
        return True
