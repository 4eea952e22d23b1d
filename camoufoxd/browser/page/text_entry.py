"""The `type` action: replaces a field's text, and then checks what the field holds."""

import math

import trio
from msgspec.structs import replace

from camoufox_client.wire import Page
from camoufoxd.browser.page import readback, script
from camoufoxd.browser.page.aiming import change
from camoufoxd.browser.page.field import Field, FieldEditor, with_line_feeds
from camoufoxd.browser.page.step_context import StepContext
from camoufoxd.browser.page.steps import StepResult, action_failed
from camoufoxd.notes import pages as notes

# Longer text goes in at once, as a person would paste it.
_MAX_KEYSTROKES = 120
_MAX_ARROW_PRESSES = 300
# A slider may show its new value only when its server has answered.
_SLIDER_SECONDS = 3


async def enter_text(context: StepContext) -> StepResult:
    text = context.step.text or ""
    if context.aim.kind == "select":
        await change(context.aimer.frame, "select", values=[text])
    elif context.aim.kind == "picker":
        await change(context.aimer.frame, "setValue", text=text)
    elif context.aim.kind == "slider":
        await _move_slider(FieldEditor(context), text)
    else:
        return await Typist(context).replace_text(text)
    return StepResult()


class Typist(FieldEditor):
    _text = ""
    # What the field held before.
    _before = ""
    # False if the field went away or lost the focus before all the text was sent.
    _was_all_sent = True

    async def replace_text(self, text: str) -> StepResult:
        self._text = with_line_feeds(text)
        if self.kind == "input":
            # A one-line field cannot hold the line break that ends a file or `echo`'s output.
            self._text = self._text.rstrip("\n")
        self._before = (await self.start()).text or ""
        if self.kind == "code":
            field = await self._fill_code_editor()
        elif self.kind == "rich":
            field = await self._fill_rich_editor()
        else:
            field = await self._fill_plain_field()
        await self.run("finish")
        result = await self._report(field)
        # A code editor can be read only by selecting its text again.
        if field.text is not None and self.kind != "code":
            result.recheck = self._recheck
        return result

    async def _recheck(self) -> StepResult:
        """A page may rewrite the field after a delay, or when its server has answered."""
        return await self._report(await self.run("finish"))

    async def replace_with_secret(self, value: str, origin: str) -> StepResult:
        """Types only if the field's frame still has that origin."""
        self._text = value
        await self.run("start")
        outcome = await script.run(self.frame, "secret.enter", str, origin=origin, value=value)
        if outcome == "spread":
            await self.run("finish")
            return StepResult()
        if outcome != "typed":
            raise action_failed("The page navigated just then. Nothing was typed.")
        field = await self._read_back()
        await self.run("finish")
        field.is_concealed = True
        return await self._report(field)

    async def _fill_plain_field(self) -> Field:
        text = self._text
        if not text:
            await self.press("Delete")
            return await self._read_back()
        # A line break must not be the Enter key, which may submit.
        fits_keys = text.isprintable() and max(text) <= "\uffff"
        # Nothing could stop a key if the page around a frame of another origin took the focus.
        is_guarded = self.frame is self.context.tab
        if not fits_keys or not is_guarded or len(text) > _MAX_KEYSTROKES:
            return await self._insert_at_once()
        was_emptied = False
        for count, character in enumerate(text, 1):
            await self.context.tab.type_key(character)
            field = await self.run("read")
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
        field = await self.run("select")
        self._was_all_sent = field.has_focus
        if field.has_focus:
            await self.run("insert", text=self._text)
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
        await self.run("select")
        return await self._clear_and_paste("pasteHtml")

    async def _clear_and_paste(self, command: str) -> Field:
        field = await self.read()
        # A URL pasted over text would make a link of it. In an empty block, though, the key
        # would join the block to its neighbour.
        if field.has_focus and (field.text or "").strip():
            await self.press("Backspace")
            field = await self.read()
        self._was_all_sent = field.has_focus
        if self._text:
            await self.run(command, text=self._text)
        return await self._read_back()

    async def _fill_code_editor(self) -> Field:
        """Typed code would be indented, and have its brackets closed. Pasted code is left alone."""
        self._before = (await self.read_code()).text or ""
        if self._text:
            await self.run("paste", text=self._text)
        else:
            await self.press("Delete")
        field = await self._read_back()
        if field.has_focus:
            # Drops the selection, or the next key would replace the whole file.
            await self.press("ArrowRight")
        return field

    async def _read_back(self) -> Field:
        return await self.read_until(self._is_whole)

    def _verdict(self, held: str) -> readback.Verdict:
        if self.kind == "rich":
            # Editors keep spaces visible as no-break spaces, and differ on a last empty line.
            typed = self._text.replace("\xa0", " ").rstrip("\n")
            held = held.replace("\xa0", " ").rstrip("\n")
            return readback.compare(typed, held, self._before.rstrip("\n"))
        return readback.compare(self._text, held.replace("\r\n", "\n"), self._before)

    def _is_whole(self, held: str) -> bool:
        return self._verdict(held) in ("same", "reformatted")

    def _has_lost_text(self, field: Field) -> bool:
        return field.text is not None and not self._is_whole(field.text)

    async def _report(self, field: Field) -> StepResult:
        if field.text is None:
            if not self._was_all_sent:
                raise action_failed(
                    "The field went away before all the text was typed, and the page may have "
                    "used the first part. `view` it before you type again."
                )
            return StepResult(notes=[notes.field_gone()])
        result = StepResult(held=None if field.is_concealed else field.text)
        named, aimer = self.context.aim.named, self.context.aimer
        if field.was_interrupted:
            # The field that was drawn in its place has a ref of its own.
            named = (await aimer.attempt("field", aimer.same_again(), scroll=False)).named
        if named:
            result.element = aimer.control(named)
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


async def _move_slider(slider: FieldEditor, text: str) -> None:
    """A slider that a page draws itself answers only to the arrow keys."""
    field = await slider.run("start")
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
            await slider.press("ArrowRight" if value < wanted else "ArrowLeft")
            field = await _await_slider(slider, field.text)
    except ValueError:
        pass
    finally:
        await slider.run("finish")
    raise action_failed(
        f"The slider did not reach that number within {_MAX_ARROW_PRESSES} presses of an arrow "
        "key, and may have moved. `view` it, or drag it."
    )


async def _await_slider(slider: FieldEditor, old_value: str | None) -> Field:
    """Waits for it to move. More keys meanwhile could take it past the value that is wanted."""
    deadline = trio.current_time() + _SLIDER_SECONDS
    field = await slider.run("read")
    while field.text in (old_value, None) and trio.current_time() < deadline:
        await trio.sleep(0.02)
        field = await slider.run("read")
    # A redraw drops the focus.
    return await slider.run("select") if field.was_interrupted else field
