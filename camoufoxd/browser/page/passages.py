"""The `replace` and `insert` actions: change one passage of a field, and keep the rest."""

import re

from camoufox_client.wire import Page
from camoufoxd.browser.page import readback
from camoufoxd.browser.page.aiming import failure
from camoufoxd.browser.page.field import Field, FieldEditor, with_line_feeds
from camoufoxd.browser.page.step_context import StepContext
from camoufoxd.browser.page.steps import StepResult, action_failed
from camoufoxd.browser.page.text_entry import Typist
from camoufoxd.notes import pages as notes

# Editors swap these for one another, and a caller rarely copies them exactly.
_ALIKE = {quote: f"[{quotes}]" for quotes in ("'‘’", '"“”') for quote in quotes}
_WORDS = re.compile(r"\w+|.", re.DOTALL)


async def replace_passage(context: StepContext) -> StepResult:
    find, text = with_line_feeds(context.step.find), with_line_feeds(context.step.text or "")
    return await _PassageEditor(context).replace(find, text)


async def insert_passage(context: StepContext) -> StepResult:
    return await _PassageEditor(context).insert(with_line_feeds(context.step.text or ""))


class _PassageEditor(FieldEditor):
    def __init__(self, context: StepContext) -> None:
        if context.aim.kind not in ("input", "textarea", "rich", "code"):
            raise action_failed("This field takes only a whole value. Use the `type` action.")
        super().__init__(context)

    async def replace(self, find: str, text: str) -> StepResult:
        field = await (self._read_all_code() if self.kind == "code" else self._start_at_caret())
        if field.is_concealed:
            # Whether a passage is found would give the text away.
            raise action_failed("The field hides its text. Use the `type` action.")
        held = field.text or ""
        start, end = _locate(find, held)
        # A code editor's selection cannot be set, nor that of an email or number field.
        if self.kind != "rich" and field.selection is None:
            return await Typist(self.context).replace_text(held[:start] + text + held[end:])
        start, end, text = _narrow(held, start, end, text)
        await self._select(held, start, end)
        return await self._put(held[:start], text, held[end:], has_selection=start < end)

    async def insert(self, text: str) -> StepResult:
        field = await self._start_at_caret()
        if self.kind == "code" or field.selection is None:
            await self.run("paste", text=text)
            await self.run("finish")
            return StepResult(notes=[notes.insert_unchecked()])
        start, end = field.selection
        # The caret may be on empty lines at the end, which the text leaves out.
        units = (field.text or "").encode("utf-16-le")
        units += "\n".encode("utf-16-le") * max(end - len(units) // 2, 0)
        before = units[: 2 * start].decode("utf-16-le", "replace")
        after = units[2 * end :].decode("utf-16-le", "replace")
        return await self._put(before, text, after, has_selection=start < end)

    async def _read_all_code(self) -> Field:
        await self.start()
        field = await self.read_code()
        if field.has_focus:
            await self.press("ArrowRight")
        await self.run("finish")
        return Field(text=(field.text or "").replace("\r\n", "\n"))

    async def _start_at_caret(self) -> Field:
        await self.run("startAtCaret")
        # An editor that has just got the focus may put the caret back where it last was.
        field = await self.read(wantsSelection=True)
        if not field.has_focus:
            raise failure("unfocusable")
        return field

    async def _select(self, held: str, start: int, end: int) -> None:
        wanted = (_utf16_length(held[:start]), _utf16_length(held[:end]))
        await self.run("selectRange", range=wanted)
        field = await self.read(wantsSelection=True)
        if not field.has_focus or field.text != held or field.selection != wanted:
            await self.run("finish")
            raise action_failed(
                "The editor would not select that passage, so nothing was changed. Name the "
                "block that holds it, or a passage within one paragraph."
            )

    async def _put(self, before: str, text: str, after: str, *, has_selection: bool) -> StepResult:
        """Replaces the selection, and checks that the text around it is as it was."""
        if text:
            await self.run("replaceSelection", text=text)
        elif has_selection:
            await self.press("Backspace")
        expected = before + text + after
        await self.read_until(lambda held: self._tidy(held) == self._tidy(expected))

        async def check() -> StepResult:
            return self._report(await self.run("finish"), expected)

        result = await check()
        result.recheck = check
        return result

    def _report(self, field: Field, expected: str) -> StepResult:
        if field.text is None:
            return StepResult(notes=[notes.field_gone()])
        held = self._tidy(field.text)
        expected = self._tidy(expected)
        if held == expected:
            return StepResult()
        # Comparing both ways allows another form of the text, but no loss and no addition.
        verdicts = {readback.compare(expected, held, ""), readback.compare(held, expected, "")}
        # Only a one-line field regroups its text, as with a card number. Elsewhere that is harm.
        has_same_words = self.kind == "input" or len(held.split()) == len(expected.split())
        if verdicts == {"reformatted"} and has_same_words and not field.is_concealed:
            return StepResult(notes=[notes.field_reformatted()])
        expected_lines = set(expected.split("\n"))
        wrong = "\n".join(line for line in held.split("\n") if line not in expected_lines)
        raise action_failed(
            "The field does not hold what the edit should have left: the page refused, cut or "
            "rewrote it. `view` the page; pressing Control+z may undo the edit.",
            Page(error_body=None if field.is_concealed else f"The lines that differ: {wrong}"),
        )

    def _tidy(self, text: str) -> str:
        """Without the white space that a rich editor adds and drops as it sees fit."""
        if self.kind != "rich":
            return text
        lines = (re.sub(r"[ \t\xa0]+", " ", line).strip() for line in text.split("\n"))
        return "\n".join(lines).rstrip("\n")


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _locate(find: str, held: str) -> tuple[int, int]:
    """The one place with that text. Failing that, the one that differs in spaces or quotes."""
    pieces = re.findall(r"\s+|.", find)
    loose = "".join(r"\s+" if p.isspace() else _ALIKE.get(p, re.escape(p)) for p in pieces)
    for pattern in (re.escape(find), loose):
        # The look-ahead also finds matches that overlap.
        spans = [match.span(1) for match in re.finditer(f"(?=({pattern}))", held)]
        # Each space of a run starts a match of its own.
        spans = list({end: (start, end) for start, end in reversed(spans)}.values())
        if len(spans) == 1:
            return spans[0]
        if spans:
            raise action_failed(
                f"`find` occurs {len(spans)} times in the field, so nothing was changed. Add the "
                "words around the one that you mean, to `find` and to `text`."
            )
    raise action_failed(
        "`find` does not occur in the field, so nothing was changed. Give the text as the page "
        "shows it, without Markdown."
    )


def _narrow(held: str, start: int, end: int, text: str) -> tuple[int, int, str]:
    """Leaves out the words that stay the same at either end, so that they keep their formatting."""
    old = _WORDS.findall(held[start:end])
    new = _WORDS.findall(text)
    while old and new and old[0] == new[0]:
        start += len(old.pop(0))
        new.pop(0)
    while old and new and old[-1] == new[-1]:
        end -= len(old.pop())
        new.pop()
    return start, end, "".join(new)
