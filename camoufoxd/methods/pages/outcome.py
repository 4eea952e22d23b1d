"""The answer to an `act` call: what changed on the page, or how far the call got."""

import json
from contextlib import suppress
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from camoufox_client.params import Slice
from camoufox_client.prose import echo_line
from camoufox_client.wire import CamoufoxError, Control, Page
from camoufoxd.browser.interface import Events
from camoufoxd.browser.page.acting import ACTIONS
from camoufoxd.browser.page.steps import Step, StepResult
from camoufoxd.browser.raw_page import RawPage
from camoufoxd.call import Call
from camoufoxd.content.snapshot.values import value_flag
from camoufoxd.content.views.changes import Changes, compare, without_refs
from camoufoxd.content.views.reloads import renumber, same_controls
from camoufoxd.loading.converting import cleaner_for
from camoufoxd.methods import answers
from camoufoxd.methods.pages.showing import (
    add_text,
    frame_of,
    list_controls,
    reserved_chars,
    uncovered,
)
from camoufoxd.methods.pages.step_log import StepLog
from camoufoxd.methods.saving import save_into
from camoufoxd.notes import pages as notes
from camoufoxd.state.downloads import Downloads
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.state.open_pages import OpenPage, is_covered
from camoufoxd.workers.pool import Workers

# Of the text that has gone, which the caller has seen.
_MAX_GONE_CHARS = 100
_MAX_VALUE_DEPTH = 50
_MAX_FAILURE_LINES = 3
# Of a field's text, when it is not what was typed. `view` has the rest.
_MAX_QUOTED_CHARS = 1000


def describe_failure(error: CamoufoxError, step_log: StepLog, call: Call) -> CamoufoxError:
    details = error.result if isinstance(error.result, Page) else Page()
    details.controls = [_clean_control(each, call) for each in details.controls]
    if details.error_body:
        details.error_body = _shorten(cleaner_for(call).clean(_well_formed(details.error_body)))
    details.acted_on = details.acted_on or _elements_of(step_log.results, call)
    return CamoufoxError(error.code, step_log.explain(error), details)


def with_details(answer: Page, error: CamoufoxError) -> Page:
    """The page after a failed batch. As in any failure, `controls` are those that it concerns."""
    details = error.result if isinstance(error.result, Page) else Page()
    remarks = [note for note in answer.notes if note != notes.unchanged()]
    return replace(answer, controls=details.controls, error_body=details.error_body, notes=remarks)


class Outcome(Struct, kw_only=True):
    """Steps that have all been done."""

    page: OpenPage
    call: Call
    size: Slice
    # The page before the first step, and the id of its document.
    before: LoadedPage
    document_before: float | None
    was_shown_whole: bool
    steps: list[Step]
    results: list[StepResult]
    events: Events

    async def answer(self, workers: Workers, downloads: Downloads) -> Page:
        page = self.page
        now = page.latest
        answer = frame_of(page, now)
        changes = await self._changes(workers)
        if changes is None:
            answer.is_new_page = True
            if not page.raw.state and self.events.popup not in ("followed", "closed"):
                answer.notes.append(notes.led_to_file())
        else:
            answer.notes = self._new_notes(changes)
        if page.raw.html is None:
            await save_into(answer, downloads, self.call, page.raw, page.session)
        self._add_echoes(answer)
        self._add_dialogs_and_values(answer)
        own_notes = [note for each in self.results for note in each.notes]
        answer.notes[:0] = dict.fromkeys([*own_notes, *self._event_notes()])
        if changes is None:
            return add_text(answer, now, 0, self.size, self.call)
        self._add_changes(answer, changes)
        return answer

    async def saved_file(self, downloads: Downloads, raw: RawPage) -> Page:
        """The answer when the steps led to a download that has no text."""
        answer = Page(url=self.before.url, page_id=self.page.id, served_by=raw.served_by)
        answer.acted_on = _elements_of(self.results, self.call)
        self._add_dialogs_and_values(answer)
        answer.notes.append(notes.led_to_download())
        await save_into(answer, downloads, self.call, raw, self.page.session)
        return answer

    async def _changes(self, workers: Workers) -> Changes | None:
        """None where the page is to be shown whole."""
        page = self.page
        now = page.latest
        if not page.raw.state:
            return None
        before = self.before
        if page.document != self.document_before:
            return await self._changes_over_reload(workers)
        if page.was_shown_whole and not self.was_shown_whole:
            return None
        changes = await workers.run(
            compare, before.document.full.text, now.document.full.text, self._typed()
        )
        is_elsewhere = now.url != before.url and len(changes.text) > len(now.document.full.text) / 2
        return None if is_elsewhere else changes

    async def _changes_over_reload(self, workers: Workers) -> Changes | None:
        """Where a click has brought much the same page again, the caller's refs stay good."""
        page = self.page
        now = page.latest
        before = self.before
        earlier = page.successors
        page.successors = {}
        navigates = any(ACTIONS[step.action].navigates for step in self.steps)
        if (
            not self.was_shown_whole
            or navigates
            or self.events.popup
            or before.status != now.status
        ):
            return None
        if before.url.partition("#")[0] != now.url.partition("#")[0]:
            return None
        old = before.document.full.text
        new = now.document.full.text
        successors = await workers.run(
            same_controls, old, before.document.refs, new, now.document.refs
        )
        changes = await workers.run(compare, renumber(old, successors), new, {})
        if len(changes.text) > len(new) / 2:
            return None
        inherited = {ref: successors[heir] for ref, heir in earlier.items() if heir in successors}
        page.successors = inherited | successors
        return changes

    def _typed(self) -> dict[str, str]:
        """The text that the steps put into fields, by ref."""
        return {
            result.element.ref: step.text or ""
            for step, result in zip(self.steps, self.results, strict=False)
            if result.element and step.action == "type"
        }

    def _new_notes(self, changes: Changes) -> list[str]:
        now = self.page.latest
        old = [*self.before.notes, *self.before.document.full.notes]
        waits = (notes.still_working("text"), notes.still_working("request"))
        old = [note for note in old if note not in waits]
        remarks = [note for note in (*now.notes, *now.document.full.notes) if note not in old]
        if self.page.document != self.document_before:
            remarks.append(notes.reloaded())
        is_same = not (changes.text or changes.gone or self._typed()) and now.url == self.before.url
        if is_covered(self.before) and not is_covered(now):
            remarks.append(notes.modal_closed())
        elif is_same and not ACTIONS[self.steps[-1].action].expects_no_change:
            remarks.append(notes.unchanged())
        return remarks

    def _add_echoes(self, answer: Page) -> None:
        """Names the elements that the steps used, as they are now, in a quarter of the room."""
        controls = {control.ref: control for control in self.page.latest.document.refs}
        echoes = [controls.get(each.ref, each) for each in _elements_of(self.results, self.call)]
        room = answers.char_limit(self.size, self.call.config) // 4
        for echo in reversed(echoes):
            room -= len(echo_line(echo)) + 1
            if room < 0 and answer.acted_on:
                answer.notes.append(notes.echoes_cut(len(answer.acted_on), len(echoes)))
                break
            answer.acted_on.insert(0, echo)

    def _add_changes(self, answer: Page, changes: Changes) -> None:
        parts = []
        if answer.url != self.before.url:
            parts.append(f"URL: {answer.url}")
        if changes.text:
            parts.append(changes.text)
        gone = changes.gone
        if is_covered(self.before) and not is_covered(self.page.latest):
            gone = [line for line in gone if line not in uncovered(self.before).text]
        if gone:
            parts.append(_gone_line(gone))
        uncut = "\n".join(parts)
        reserved = reserved_chars(answer, len(uncut), self.size, self.call)
        text = answers.cut(uncut, self.size, self.call.config, reserved=reserved)
        answer.changes = "\n".join(filter(None, [answer.changes, text]))
        if text != uncut:
            answer.truncated = True
            answer.notes.append(notes.changes_cut(len(text), len(uncut)))
        list_controls(answer, self.page.latest)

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
        answer.changes = "\n".join(lines)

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
        answer.notes += cleaner.notes()

    def _event_notes(self) -> list[str]:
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


def _gone_line(lines: list[str]) -> str:
    text = " ".join(without_refs(" / ".join(lines)).split())
    if len(text) > _MAX_GONE_CHARS:
        text = f"{text[:_MAX_GONE_CHARS]}… ({len(lines)} lines)"
    return f"Gone: {text}"


def _well_formed(text: str) -> str:
    """Replaces lone surrogates, which cannot be encoded."""
    return text.encode(errors="replace").decode()


def _shorten(text: str) -> str:
    """Only after cleaning: a cut could split a secret, which would then not be masked."""
    return text if len(text) <= _MAX_QUOTED_CHARS else text[:_MAX_QUOTED_CHARS] + "…"


def _elements_of(results: list[StepResult], call: Call) -> list[Control]:
    """An element that has gone since is described as its step left it, as far as that is known."""
    elements = []
    for result in results:
        if result.element:
            # Cleaned before it is cut, since a cut could split a secret.
            value = cleaner_for(call).clean(_well_formed(result.held or ""))
            element = replace(result.element, state=f"[{value_flag(value)}]" if value else "")
            elements.append(_clean_control(element, call))
    return elements


def _clean_control(control: Control, call: Call) -> Control:
    clean = cleaner_for(call).clean
    name = clean(_well_formed(control.name))
    return replace(control, name=name, state=clean(_well_formed(control.state)))
