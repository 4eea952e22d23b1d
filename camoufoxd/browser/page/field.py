"""Works the field that a step has aimed at, through typing.js."""

from collections.abc import Callable

import trio

from camoufox_client.wire import Wire
from camoufoxd.browser.interface import NavigatedAway
from camoufoxd.browser.page import script
from camoufoxd.browser.page.aiming import failure
from camoufoxd.browser.page.keys import Chord
from camoufoxd.browser.page.step_context import StepContext

# Editors learn of a new selection, and redraw after input, a frame or two later.
_REDRAW_SECONDS = 0.05
# How many such pauses a field gets to show the whole text.
_MAX_READS = 8


class Field(Wire):
    """The field that is being typed into, or the one that the page drew in its place."""

    # None if the field is gone.
    text: str | None = None
    # Its start and end in `text`, in UTF-16 units. Only with `wantsSelection`.
    selection: tuple[int, int] | None = None
    has_focus: bool = False
    # The page replaced the field, or a key was kept from going to another element.
    was_interrupted: bool = False
    # A block editor has spread the text over several blocks.
    was_split: bool = False
    # It shows dots, so its text must not be shown.
    is_concealed: bool = False
    is_password: bool = False
    # It only catches keys for something that the page draws itself, such as a terminal.
    is_invisible: bool = False
    max_length: int | None = None
    is_mac: bool = False


class FieldEditor:
    def __init__(self, context: StepContext) -> None:
        self.context = context
        self.kind = context.aim.kind
        self.frame = context.aimer.frame

    async def run(self, command: str, **arguments: object) -> Field:
        """If the page navigates, the field counts as gone."""
        try:
            return await script.run(self.frame, "typing", Field, command=command, **arguments)
        except NavigatedAway:
            return Field()

    async def start(self) -> Field:
        """Focuses the field and selects its text."""
        field = await self.run("start")
        if not field.has_focus:
            raise failure("unfocusable")
        return field

    async def press(self, key: str, *modifiers: str) -> None:
        await self.context.tab.press(Chord(modifiers, key))

    async def read(self, **arguments: object) -> Field:
        """Once the page has had time to redraw the field."""
        await trio.sleep(_REDRAW_SECONDS)
        return await self.run("read", **arguments)

    async def read_code(self) -> Field:
        """A code editor draws only the lines in view, so all are selected and it is asked."""
        field = await self.read()
        if field.has_focus:
            await self.press("a", "Meta" if field.is_mac else "Control")
            await trio.sleep(_REDRAW_SECONDS)
        return await self.run("readSelection")

    async def read_until(self, is_right: Callable[[str], bool]) -> Field:
        for _ in range(_MAX_READS):
            field = await (self.read_code() if self.kind == "code" else self.read())
            if field.text is None or is_right(field.text):
                break
        return field


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
