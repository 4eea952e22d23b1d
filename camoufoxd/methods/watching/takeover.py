"""One open page in a person's hands: their input, and keeping what they type from agents."""

import re
from contextlib import suppress
from typing import Annotated, Literal

import trio
from msgspec import Meta

from camoufox_client.wire import CamoufoxError, Wire
from camoufoxd.browser.interface import NavigatedAway
from camoufoxd.browser.page import script
from camoufoxd.browser.page.clipboard import Clipboard
from camoufoxd.browser.page.keys import Chord, parse_chord
from camoufoxd.browser.page.typed_text import TypedText
from camoufoxd.browser.remote import Mouse
from camoufoxd.call import Call
from camoufoxd.notes import watching as notes
from camoufoxd.state.activity import words_of
from camoufoxd.state.help_requests import Outcome
from camoufoxd.state.open_pages import OpenPage
from camoufoxd.web.urls import parse

_POLL_SECONDS = 0.05
_INPUT_SECONDS = 20
# Masking anything shorter would garble the page. Its field shows dots all the same.
_MIN_MASKED_CHARS = 3
_PASTE = Chord(("Control",), "v")

# Every later answer is searched for the text.
_MAX_TEXT_CHARS = 5000
_Text = Annotated[str, Meta(max_length=_MAX_TEXT_CHARS)]


class Typing(Wire, tag="text"):
    text: _Text


class Paste(Wire, tag="paste"):
    text: str


class Key(Wire, tag="key"):
    # Such as Enter or Control+a.
    key: _Text


class Navigate(Wire, tag="navigate"):
    way: Literal["goto", "back", "reload"]
    url: _Text = ""


class DialogAnswer(Wire, tag="dialog"):
    accept: bool
    text: _Text = ""


Input = Mouse | Typing | Paste | Key | Navigate | DialogAnswer


class Takeover:
    """Its owner holds the page's lock from `begin` to `end`."""

    def __init__(self, call: Call, page: OpenPage) -> None:
        self._call = call
        self._page = page
        self._tab = page.guarded_tab.tab
        self._typed = TypedText(self._tab, self._hide)
        self._seen_by_agent = f"{page.baseline.url} {page.baseline.document.full.text}"
        # One input at a time, and on a gateway no picture meanwhile.
        self.lock = trio.StrictFIFOLock()
        # Set when the person hands the page back.
        self.outcome: Outcome | None = None
        # Where the person has been, and so may have signed in.
        self.urls = {page.url}

    async def begin(self) -> None:
        self._page.is_outdated = True
        await self._tab.begin_takeover()

    async def send(self, event: Input) -> None:
        async with self.lock:
            if self.outcome:
                return
            if isinstance(event, DialogAnswer):
                self._typed.has_typed |= bool(event.text)
                self._hide(event.text)
                self._tab.answer_dialog(accept=event.accept, text=event.text)
            elif not self._tab.open_dialog():
                await self._send_until_dialog(event)

    async def _send_until_dialog(self, event: Input) -> None:
        """The browser confirms no input that opened a dialog until that has been answered."""

        async def stop_waiting() -> None:
            while not (self._tab.open_dialog() or self.outcome):
                await trio.sleep(_POLL_SECONDS)
            nursery.cancel_scope.cancel()

        failure = None
        with self._call.time_limit(_INPUT_SECONDS):
            async with trio.open_nursery() as nursery:
                nursery.start_soon(stop_waiting)
                try:
                    with suppress(NavigatedAway):
                        await self._send(event)
                except CamoufoxError as error:
                    # Raised here, it would leave the nursery inside an exception group.
                    failure = error
                nursery.cancel_scope.cancel()
        if failure:
            raise failure

    async def _send(self, event: Input) -> None:
        tab = self._tab
        if isinstance(event, Mouse):
            await self._use_mouse(event)
        elif isinstance(event, Typing):
            for character in event.text:
                await self._typed.before_typing(character)
                await tab.type_key(character)
        elif isinstance(event, Paste):
            if len(event.text) > _MAX_TEXT_CHARS:
                advice = f"Paste at most {_MAX_TEXT_CHARS:,} characters at a time."
                raise CamoufoxError("too_large", advice)
            frame = await self._typed.before_typing(event.text)
            await Clipboard(tab, {"text/plain": event.text}).paste(frame, _PASTE)
        elif isinstance(event, Key):
            await self._press(parse_chord(event.key))
        elif isinstance(event, Navigate):
            await self._navigate(event)

    async def _use_mouse(self, mouse: Mouse) -> None:
        if mouse.phase == "down":
            await self._finish_value()
            await self._set_menus("drawInPage")
        await self._tab.use_mouse(mouse)
        if mouse.phase == "up":
            await self._tab.after_input()

    async def _press(self, chord: Chord) -> None:
        # The browser's clipboard is shared by all sessions, and a session's own is its agents'.
        if chord.is_clipboard_key:
            return None
        if chord.key in ("Backspace", "Delete"):
            await self._typed.before_typing("\b" if chord.key == "Backspace" else "")
            return await self._tab.press(chord)
        await self._finish_value()
        await self._tab.press(chord)
        await self._tab.after_input()

    async def _navigate(self, event: Navigate) -> None:
        url = ""
        if event.way == "goto":
            destination = parse(event.url)
            await self._page.guarded_tab.check_allowed(self._call, destination)
            url = destination.url
        await self._finish_value()
        await self._tab.navigate(event.way, url)
        if event.way == "reload" and not self._page.has_popups:
            self._page.documents_with_script.clear()

    async def _finish_value(self) -> None:
        await self._typed.finish_value()
        self.urls.add((await self._tab.location()).url or "")

    async def _set_menus(self, function: str) -> None:
        with suppress(NavigatedAway, CamoufoxError):
            await script.run(self._tab, f"menus.{function}", object)

    def _hide(self, value: str, field_name: str = "") -> None:
        self._page.typed_words |= words_of(value)
        for line in filter(None, map(str.strip, value.splitlines())):
            if self._can_be_masked(line):
                self._page.typed_by_person.add(line)
            elif field_name:
                # As a form puts it into an address.
                self._page.typed_by_person.add(f"{field_name}={line}")
        self._page.hidden |= self._page.typed_by_person

    def _can_be_masked(self, text: str) -> bool:
        # Masking a word that the agent has seen on the page would give it away by the gaps.
        was_seen = re.search(rf"(?i)(?<!\w){re.escape(text)}(?!\w)", self._seen_by_agent)
        return len(text) >= _MIN_MASKED_CHARS and not was_seen

    async def end(self) -> None:
        """What needs no answer from the page comes first, in case that is stuck."""
        page = self._page
        self.outcome = self.outcome or "left"
        has_typed = self._typed.has_typed
        self._typed.end_run()
        if has_typed or notes.typing_withheld() in page.news:
            page.news = [notes.used_by_person(), notes.typing_withheld()]
        else:
            page.news = [notes.used_by_person()]
        page.documents_with_secret |= self._typed.documents
        page.has_popups |= self._tab.shows_popup
        async with self.lock:
            await self._tab.end_takeover(clear_logs=has_typed)
            await self._typed.conceal_fields()
            await self._set_menus("restore")
            # The dialogs and popups were the person's. This also saves the session's cookies.
            page.has_popups |= (await self._tab.take_events()).popup == "followed"
            self.urls.add((await self._tab.location()).url or "")
