"""The answer to an `act` call: what changed on the page, or how far the call got."""

import json
import re
from contextlib import suppress
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from camoufox_client.methods import Slice
from camoufox_client.prose import control_line
from camoufox_client.wire import CamoufoxError, Control, Page
from camoufoxd.browser.interface import Events
from camoufoxd.browser.page.acting import ACTIONS
from camoufoxd.browser.page.steps import Step, StepResult
from camoufoxd.browser.raw_page import RawPage
from camoufoxd.call import Call
from camoufoxd.content.views.changes import Changes, compare, without_echoes
from camoufoxd.loading.converting import cleaner_for
from camoufoxd.methods import answers
from camoufoxd.methods.pages.showing import (
    MAX_CONTROLS,
    add_controls,
    first_slice,
    is_control,
    slice_of,
)
from camoufoxd.methods.pages.step_log import StepLog
from camoufoxd.methods.saving import save_into
from camoufoxd.notes import pages as notes
from camoufoxd.notes.kind import Note, tell
from camoufoxd.state.downloads import Downloads
from camoufoxd.state.open_pages import OpenPage
from camoufoxd.state.stored_page import StoredPage
from camoufoxd.workers.pool import Workers

# Repeating a page this short costs the caller less than asking for it would.
_SHORT_PAGE_CHARS = 3000
_MAX_VALUE_DEPTH = 50
_MAX_FAILURE_LINES = 3
# Of a field's text, when it is not what was typed. `view` has the rest.
_MAX_QUOTED_CHARS = 1000


def describe_failure(error: CamoufoxError, step_log: StepLog, call: Call) -> CamoufoxError:
    details = error.result if isinstance(error.result, Page) else Page()
    details.controls = [_clean_control(each, call) for each in details.controls]
    if details.error_body:
        details.error_body = _shorten(cleaner_for(call).clean(_well_formed(details.error_body)))
    details.acted_on = _elements_of(step_log.results, call)
    return CamoufoxError(error.code, step_log.explain(error), details)


class Outcome(Struct, kw_only=True):
    """Steps that have all been done."""

    page: OpenPage
    call: Call
    size: Slice
    # The page before the first step, and the id of its document.
    before: StoredPage
    document_before: float | None
    steps: list[Step]
    results: list[StepResult]
    events: Events

    async def answer(self, workers: Workers, downloads: Downloads) -> Page:
        page = self.page
        own_notes = [note for each in self.results for note in each.notes]
        controls = {control.ref: control for control in page.shown.document.refs}
        acted_on = [controls.get(each.ref, each) for each in _elements_of(self.results, self.call)]
        if page.raw.look and page.document == self.document_before:
            changes = await workers.run(
                compare, self.before.document.full.text, page.shown.document.full.text
            )
            answer = self._same_page(changes)
            own_notes += self._add_changes(answer, changes, acted_on)
        else:
            answer = first_slice(page, self.size, self.call)
            answer.changes = answer.text
            answer.is_new_page = True
            if self.events.popup not in ("followed", "closed"):
                own_notes.append(notes.led_to_page() if page.raw.look else notes.led_to_file())
        if page.raw.html is None:
            await save_into(answer, downloads, self.call, page.raw, page.session)
        answer.acted_on = acted_on
        self._add_dialogs_and_values(answer)
        answer.notes[:0] = dict.fromkeys(map(str, [*own_notes, *self._event_notes()]))
        return answer

    async def saved_file(self, downloads: Downloads, raw: RawPage) -> Page:
        """The answer when the steps led to a download that has no text."""
        answer = Page(url=self.before.url, page_id=self.page.id, served_by=raw.served_by)
        answer.acted_on = _elements_of(self.results, self.call)
        self._add_dialogs_and_values(answer)
        tell(answer, notes.led_to_download())
        await save_into(answer, downloads, self.call, raw, self.page.session)
        return answer

    def _same_page(self, changes: Changes) -> Page:
        """`text` is for programs. It starts with the new lines, and a short page follows whole."""
        now = self.page.shown
        text = now.document.full.text
        added = changes.lines
        is_short = len(text) <= _SHORT_PAGE_CHARS
        if len(added) > len(text) / 2 or (is_short and not added):
            answer = slice_of(self.page, now, 0, self.size, self.call)
        else:
            answer = answers.frame(now, now.document.full)
            answer.page_id = self.page.id
            uncut = f"{added}\n\n---\n\n{text}" if is_short else added
            answer.text = answers.cut(uncut, self.size, self.call.config)
            if not is_short or answer.text != uncut:
                answer.truncated = answer.has_more = True
                answer.next_offset = 0
        add_controls(answer, now.document.refs if is_short else self._changed_refs())
        # Only notes that are new since the last answer. Those on the cut of `text` are dropped.
        old = [*self.before.notes, *self.before.document.full.notes]
        old = [note for note in old if note.kind is not notes.still_working]
        answer.notes = [str(n) for n in (*now.notes, *now.document.full.notes) if n not in old]
        return answer

    def _changed_refs(self) -> list[Control]:
        known = {ref.ref: ref for ref in self.before.document.refs}
        return [ref for ref in self.page.shown.document.refs if known.get(ref.ref) != ref]

    def _add_changes(self, answer: Page, changes: Changes, acted_on: list[Control]) -> list[Note]:
        controls = [c for c in self._changed_refs() if is_control(c) and c not in acted_on]
        parts = []
        if answer.url != self.before.url:
            parts.append(f"URL: {answer.url}")
        if text := without_echoes(changes.blocks, self.before.document.full.text, self._fills()):
            parts.append(text)
        if controls:
            parts.append("\n".join(["Controls:", *map(control_line, controls[:MAX_CONTROLS])]))
        uncut = "\n\n".join(parts)
        answer.changes = answers.cut(uncut, self.size, self.call.config)
        remarks = []
        if answer.changes != uncut:
            remarks.append(notes.changes_cut(len(answer.changes), len(uncut)))
        if len(controls) > MAX_CONTROLS:
            remarks.append(notes.controls_cut(MAX_CONTROLS, len(controls)))
        if not ACTIONS[self.steps[-1].action].is_quiet:
            if changes.gone_chars > 2 * len(changes.lines):
                remarks.append(notes.text_gone(changes.gone_chars))
            elif not uncut and not changes.gone_chars:
                remarks.append(notes.unchanged())
        return remarks

    def _fills(self) -> list[tuple[str, str]]:
        """The old and the new value of each field that was filled."""
        fills = []
        for step, result in zip(self.steps, self.results, strict=True):
            if ACTIONS[step.action].purpose == "field" and result.element:
                old = re.search('value="(.*?)"]', result.element.state)
                fills.append((old[1] if old else "", step.text or ", ".join(step.values)))
        return fills

    def _add_dialogs_and_values(self, answer: Page) -> None:
        """Adds the page's words that are in no capture, and so have yet to be cleaned."""
        cleaner = cleaner_for(self.call)
        lines = []
        for dialog in self.events.dialogs:
            message = cleaner.clean(" ".join(_well_formed(dialog.message).split()))
            response = "accepted" if dialog.accepted else "dismissed"
            lines.append(f"Dialog ({dialog.kind}, {response}): {message}")
        for kind, label in (("request", "Failed"), ("uncaught", "Uncaught")):
            texts = dict.fromkeys(each.text for each in self.events.failures if each.kind == kind)
            for text in list(texts)[:_MAX_FAILURE_LINES]:
                lines.append(f"{label}: {cleaner.clean(_well_formed(text), code=True)}")
        for result in self.results:
            if result.element and result.reformatted is not None:
                held = _shorten(cleaner.clean(result.reformatted, code=True))
                quoted = json.dumps(held, ensure_ascii=False)
                lines.append(f"Field [{result.element.ref}] holds: {quoted}")
        answer.changes = "\n\n".join(filter(None, ["\n".join(lines), answer.changes]))

        def clean_value(value: Any, depth: int = 0) -> Any:
            if depth > _MAX_VALUE_DEPTH:
                return "…"
            if isinstance(value, dict):
                return {clean_value(k): clean_value(v, depth + 1) for k, v in value.items()}
            if isinstance(value, list):
                return [clean_value(each, depth + 1) for each in value]
            if isinstance(value, str):
                return cleaner.clean(_well_formed(value), code=True)
            return value

        for result in self.results:
            if result.json is not None:
                value = result.json
                if not result.is_json_cut:
                    with suppress(ValueError, RecursionError):
                        value = json.loads(value)
                answer.value = clean_value(value)
        tell(answer, *cleaner.notes())

    def _event_notes(self) -> list[Note]:
        remarks = []
        if self.events.popup:
            remarks.append(notes.popup(self.events.popup))
        if any(each.kind != "alert" and not each.accepted for each in self.events.dialogs):
            remarks.append(notes.dialog_dismissed())
        if self.events.opened_chooser:
            remarks.append(notes.chooser_opened())
        kinds = [each.kind for each in self.events.failures]
        if "request" in kinds:
            remarks.append(notes.requests_failed(kinds.count("request")))
        if "uncaught" in kinds:
            remarks.append(notes.errors_thrown(kinds.count("uncaught")))
        return remarks


def _well_formed(text: str) -> str:
    """Replaces lone surrogates, which cannot be encoded."""
    return text.encode(errors="replace").decode()


def _shorten(text: str) -> str:
    """Only after cleaning: a cut could split a secret, which would then not be masked."""
    return text if len(text) <= _MAX_QUOTED_CHARS else text[:_MAX_QUOTED_CHARS] + "…"


def _elements_of(results: list[StepResult], call: Call) -> list[Control]:
    return [_clean_control(each.element, call) for each in results if each.element]


def _clean_control(control: Control, call: Call) -> Control:
    clean = cleaner_for(call).clean
    name = clean(_well_formed(control.name))
    return replace(control, name=name, state=clean(_well_formed(control.state)))
