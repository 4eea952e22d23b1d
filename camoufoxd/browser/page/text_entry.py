"""The `type` action: replaces a field's text, and then checks what the field holds."""

import math
from contextlib import suppress

import trio
from msgspec.structs import replace

from camoufox_client.wire import Page, Wire
from camoufoxd.browser.interface import Frame, NavigatedAway, Tab
from camoufoxd.browser.page import readback, script
from camoufoxd.browser.page.aiming import Aimer, change, failure
from camoufoxd.browser.page.keys import Chord
from camoufoxd.browser.page.script import Aim
from camoufoxd.browser.page.steps import StepResult, action_failed
from camoufoxd.notes import pages as notes

# Longer text goes in at once, as a person would paste it.
_MAX_KEYSTROKES = 120
_MAX_ARROW_PRESSES = 300
# A slider may show its new value only when its server has answered.
_SLIDER_SECONDS = 3
# Editors learn of a new selection, and redraw after input, a frame or two later.
REDRAW_SECONDS = 0.05
# How many such pauses a field gets to show the whole text.
MAX_READS = 8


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


async def enter_text(tab: Tab, aimer: Aimer, aim: Aim, text: str) -> StepResult:
    if aim.kind == "select":
        await change(aimer.frame, "select", values=[text])
    elif aim.kind == "picker":
        await change(aimer.frame, "setValue", text=text)
    elif aim.kind == "slider":
        await _move_slider(tab, aimer.frame, text)
    else:
        return await Typist(tab, aimer, aim).replace_text(text)
    return StepResult()


async def enter_secret(tab: Tab, aimer: Aimer, aim: Aim, value: str, origin: str) -> StepResult:
    """Types only if the field's frame still has that origin."""
    return await Typist(tab, aimer, aim).replace_with_secret(value, origin)


async def run_command(frame: Frame, command: str, **arguments: object) -> Field:
    """Runs a command of typing.js. If the page navigates, the field counts as gone."""
    try:
        return await script.run(frame, "typing", Field, command=command, **arguments)
    except NavigatedAway:
        return Field()


class Typist:
    def __init__(self, tab: Tab, aimer: Aimer, aim: Aim) -> None:
        self._tab = tab
        self._aimer = aimer
        self._frame = aimer.frame
        self._aim = aim
        self._select_all = Chord(("Control",), "a")
        self._text = ""
        self._before = ""
        # False if the field went away or lost the focus before all the text was sent.
        self._was_all_sent = True

    async def replace_text(self, text: str) -> StepResult:
        self._text = text.replace("\r\n", "\n").replace("\r", "\n")
        if self._aim.kind == "input":
            # A one-line field cannot hold the line break that ends a file or `echo`'s output.
            self._text = self._text.rstrip("\n")
        field = await self._run("start")
        if not field.has_focus:
            raise failure("unfocusable")
        self._before = field.text or ""
        if field.is_mac:
            self._select_all = Chord(("Meta",), "a")
        if self._aim.kind == "code":
            field = await self._fill_code_editor()
        elif self._aim.kind == "rich":
            field = await self._fill_rich_editor()
        else:
            field = await self._fill_plain_field()
        await self._run("finish")
        result = await self._report(field)
        # A code editor can be read only by selecting its text again.
        if field.text is not None and self._aim.kind != "code":
            result.recheck = self._recheck
        return result

    async def read_all_code(self) -> str | None:
        """The text of a code editor, which is left unchanged."""
        field = await self._run("start")
        if not field.has_focus:
            raise failure("unfocusable")
        if field.is_mac:
            self._select_all = Chord(("Meta",), "a")
        field = await self._read_code()
        if field.has_focus:
            await self._tab.press(Chord((), "ArrowRight"))
        await self._run("finish")
        return field.text

    async def _recheck(self) -> StepResult:
        """A page may rewrite the field after a delay, or when its server has answered."""
        return await self._report(await self._run("finish"))

    async def replace_with_secret(self, value: str, origin: str) -> StepResult:
        self._text = value
        await self._run("start")
        outcome = await script.run(self._frame, "secret", str, origin=origin, value=value)
        if outcome == "spread":
            await self._run("finish")
            return StepResult()
        if outcome != "typed":
            raise action_failed("The page navigated just then. Nothing was typed.")
        field = await self._read_back()
        await self._run("finish")
        field.is_concealed = True
        return await self._report(field)

    async def _fill_plain_field(self) -> Field:
        text = self._text
        if not text:
            await self._tab.press(Chord((), "Delete"))
            return await self._read_back()
        # A line break must not be the Enter key, which may submit.
        fits_keys = text.isprintable() and max(text) <= "\uffff"
        # Nothing could stop a key if the page around a frame of another origin took the focus.
        is_guarded = self._frame is self._tab
        if not fits_keys or not is_guarded or len(text) > _MAX_KEYSTROKES:
            return await self._insert_at_once()
        was_emptied = False
        for count, character in enumerate(text, 1):
            await self._tab.type_key(character)
            field = await self._run("read")
            if count < len(text) and (field.was_interrupted or not field.has_focus):
                return await self._insert_at_once()
            was_emptied |= field.text == "" and not field.was_interrupted
        field = await self._read_back()
        # A field that rewrites itself after each key turns "0." into "0", yet takes "0.25" whole.
        # One that empties itself has used the text, as a list of tags does, and gets no repeat.
        if self._has_lost_text(field) and not was_emptied and not field.is_invisible:
            return await self._insert_at_once()
        return field

    async def _insert_at_once(self) -> Field:
        """One input event carries all the text, so no redraw or change of focus can split it."""
        field = await self._run("select")
        self._was_all_sent = field.has_focus
        if field.has_focus:
            await self._run("insert", text=self._text)
        return await self._read_back()

    async def _fill_rich_editor(self) -> Field:
        """Editors with a model of their own take several lines only as a paste."""
        field = await self._clear_and_paste("paste")
        if not self._text.strip() or not self._has_lost_text(field) or field.was_split:
            return field
        if not (field.text or "").strip():
            # The page blocks pasting.
            return await self._insert_at_once()
        # The editor may have read the plain text as markup.
        await self._run("select")
        return await self._clear_and_paste("pasteHtml")

    async def _clear_and_paste(self, command: str) -> Field:
        await trio.sleep(REDRAW_SECONDS)
        field = await self._run("read")
        # A URL pasted over text would make a link of it. In an empty block, though, the key
        # would join the block to its neighbour.
        if field.has_focus and (field.text or "").strip():
            await self._tab.press(Chord((), "Backspace"))
            await trio.sleep(REDRAW_SECONDS)
            field = await self._run("read")
        self._was_all_sent = field.has_focus
        if self._text:
            await self._run(command, text=self._text)
        return await self._read_back()

    async def _fill_code_editor(self) -> Field:
        """Typed code would be indented, and have its brackets closed. Pasted code is left alone."""
        self._before = (await self._read_code()).text or ""
        if self._text:
            await self._run("paste", text=self._text)
        else:
            await self._tab.press(Chord((), "Delete"))
        field = await self._read_back()
        if field.has_focus:
            # Drops the selection, or the next key would replace the whole file.
            await self._tab.press(Chord((), "ArrowRight"))
        return field

    async def _read_code(self) -> Field:
        """A code editor draws only the lines in view, so all are selected and it is asked."""
        if (await self._run("read")).has_focus:
            await self._tab.press(self._select_all)
            await trio.sleep(REDRAW_SECONDS)
        return await self._run("readSelection")

    async def _read_back(self) -> Field:
        for _ in range(MAX_READS):
            await trio.sleep(REDRAW_SECONDS)
            field = await (self._read_code() if self._aim.kind == "code" else self._run("read"))
            if not self._has_lost_text(field):
                break
        return field

    def _verdict(self, held: str) -> readback.Verdict:
        if self._aim.kind == "rich":
            # Editors keep spaces visible as no-break spaces, and differ on a last empty line.
            typed = self._text.replace("\xa0", " ").rstrip("\n")
            held = held.replace("\xa0", " ").rstrip("\n")
            return readback.compare(typed, held, self._before.rstrip("\n"))
        return readback.compare(self._text, held.replace("\r\n", "\n"), self._before)

    def _has_lost_text(self, field: Field) -> bool:
        return field.text is not None and self._verdict(field.text) not in ("same", "reformatted")

    async def _report(self, field: Field) -> StepResult:
        if field.text is None:
            if not self._was_all_sent:
                raise action_failed(
                    "The field went away before all the text was typed, and the page may have "
                    "used the first part. `view` it before you type again."
                )
            return StepResult(notes=[notes.field_gone()])
        result = StepResult(held=None if field.is_concealed else field.text)
        aim = self._aim
        if field.was_interrupted:
            # The field that was drawn in its place has a ref of its own.
            with suppress(NavigatedAway):
                aim = await self._aimer.attempt("field", self._aimer.same_again(), scroll=False)
        if aim.named:
            result.element = self._aimer.control(aim.named)
        verdict = self._verdict(field.text)
        if verdict == "same":
            return result
        # A card number may gain spaces, but a password must stay exactly as it is.
        if verdict == "reformatted" and not field.is_password:
            if not field.is_concealed:
                result.reformatted = field.text
            result.notes.append(notes.field_reformatted())
            return result
        keeps_only_last_key = field.text in ("", self._text[-1:]) and field.max_length is None
        if field.is_invisible and keeps_only_last_key and self._was_all_sent:
            result.notes.append(notes.field_keeps_nothing())
            return result
        details = Page(controls=[replace(result.element, state="")] if result.element else [])
        if not field.is_concealed:
            details.error_body = f"The field holds: {field.text}"
        raise action_failed(self._explain_loss(field, verdict), details)

    def _explain_loss(self, field: Field, verdict: readback.Verdict) -> str:
        if not self._was_all_sent:
            cause = "the page keeps moving the focus away. Close what takes it, and type again"
        elif field.max_length is not None and len(self._text) > field.max_length:
            cause = (
                f"its maxlength is {field.max_length}, so it cut what was typed. Shorten the text, "
                "or type each part into its own field"
            )
        elif verdict == "lost_lines":
            cause = "it joined the lines. Type a single line"
        elif verdict == "unchanged":
            cause = (
                "the page refused the text, or moved it elsewhere. `view` the page before you "
                "type again"
            )
        else:
            cause = (
                "the page filtered or rewrote part of it. `view` the page, and type the text in "
                "the form that the field accepts"
            )
        return f"The field does not hold the typed text: {cause}."

    async def _run(self, command: str, **arguments: object) -> Field:
        return await run_command(self._frame, command, **arguments)


async def _move_slider(tab: Tab, frame: Frame, text: str) -> None:
    """A slider that a page draws itself answers only to the arrow keys."""
    field = await run_command(frame, "start")
    seen: set[float] = set()
    try:
        wanted = float(text)
        while field.has_focus and len(seen) < _MAX_ARROW_PRESSES:
            value = float(field.text or "")
            if math.isclose(value, wanted):
                return
            if value in seen:
                break
            seen.add(value)
            await tab.press(Chord((), "ArrowRight" if value < wanted else "ArrowLeft"))
            field = await _await_slider(frame, field.text)
    except ValueError:
        pass
    finally:
        await run_command(frame, "finish")
    raise action_failed(
        f"The slider did not reach that number within {_MAX_ARROW_PRESSES} presses of an arrow "
        "key, and may have moved. `view` it, or drag it."
    )


async def _await_slider(frame: Frame, old_value: str | None) -> Field:
    """Waits for it to move. More keys meanwhile could take it past the value that is wanted."""
    deadline = trio.current_time() + _SLIDER_SECONDS
    field = await run_command(frame, "read")
    while field.text in (old_value, None) and trio.current_time() < deadline:
        await trio.sleep(0.02)
        field = await run_command(frame, "read")
    # A redraw drops the focus.
    return await run_command(frame, "select") if field.was_interrupted else field
