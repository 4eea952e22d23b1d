"""The answer to an `act` call: what changed on the page, or how far the call got."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from camoufox_client.prose import echo_line
from camoufox_client.wire import CamoufoxError, Control, Page
from camoufoxd.browser.page.acting import ACTIONS
from camoufoxd.browser.page.steps import StepResult
from camoufoxd.browser.raw_page import RawPage
from camoufoxd.call import Call
from camoufoxd.content.snapshot.values import value_flag
from camoufoxd.content.views.changes import Changes, compare, without_refs
from camoufoxd.content.views.reloads import renumber, same_controls
from camoufoxd.loading.converting import cleaner_for
from camoufoxd.methods.pages.page_call import PageCall, list_controls, uncovered_text
from camoufoxd.methods.pages.step_log import StepLog
from camoufoxd.methods.saving import save_into
from camoufoxd.notes import pages as notes
from camoufoxd.state.downloads import Downloads
from camoufoxd.state.open_pages import is_covered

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
        details.error_body = _shorten(_clean(details.error_body, call))
    details.acted_on = details.acted_on or _elements_of(step_log.results, call)
    return CamoufoxError(error.code, step_log.explain(error), details)


def with_details(answer: Page, error: CamoufoxError) -> Page:
    """The page after a failed batch. As in any failure, `controls` are those that it concerns."""
    details = error.result if isinstance(error.result, Page) else Page()
    remarks = [note for note in answer.notes if note != notes.unchanged()]
    return replace(answer, controls=details.controls, error_body=details.error_body, notes=remarks)


class Outcome:
    """Is made before the first step, and compares the page with what it was then."""

    def __init__(self, page_call: PageCall, log: StepLog, downloads: Downloads) -> None:
        self._page_call = page_call
        self._call = page_call.call
        self._page = page_call.page
        self._log = log
        self._downloads = downloads
        self._before = self._page.baseline
        self._document_before = self._page.document
        self._was_shown_whole = self._page.was_shown_whole

    async def answer(self, raw: RawPage) -> Page:
        try:
            await self._page_call.save_capture(raw)
        except CamoufoxError as error:
            # A download need not be readable to be saved.
            if raw.state or error.code not in ("unreadable_content", "too_large"):
                raise
            return await self._saved_file(raw)
        answer = self._page_call.frame(self._page.latest)
        changes = await self._changes() if raw.state else None
        if changes is None:
            answer.is_new_page = True
            if not raw.state and self._log.events.popup not in ("followed", "closed"):
                answer.notes.append(notes.led_to_file())
        else:
            answer.notes = self._new_notes(changes)
        if raw.html is None:
            await save_into(answer, self._downloads, self._call, raw, self._page.session)
        self._add_echoes(answer)
        self._add_dialogs_and_values(answer)
        own_notes = [note for each in self._log.results for note in each.notes]
        answer.notes[:0] = dict.fromkeys([*own_notes, *self._event_notes()])
        if changes is None:
            return self._page_call.add_text(answer, self._page.latest)
        self._add_changes(answer, changes)
        return answer

    async def _saved_file(self, raw: RawPage) -> Page:
        answer = Page(url=self._before.url, page_id=self._page.id, served_by=raw.served_by)
        answer.acted_on = _elements_of(self._log.results, self._call)
        self._add_dialogs_and_values(answer)
        answer.notes.append(notes.led_to_download())
        await save_into(answer, self._downloads, self._call, raw, self._page.session)
        return answer

    async def _changes(self) -> Changes | None:
        """None where the page is to be shown whole."""
        if self._page.document != self._document_before:
            return await self._changes_over_reload()
        if self._page.was_shown_whole and not self._was_shown_whole:
            return None
        before, now = self._before, self._page.latest
        changes = await self._page_call.workers.run(
            compare, before.document.full.text, now.document.full.text, self._typed()
        )
        is_elsewhere = now.url != before.url and len(changes.text) > len(now.document.full.text) / 2
        return None if is_elsewhere else changes

    async def _changes_over_reload(self) -> Changes | None:
        """Where a click has brought much the same page again, the caller's refs stay good."""
        page, workers = self._page, self._page_call.workers
        before, now = self._before, page.latest
        earlier = page.successors
        page.successors = {}
        navigates = any(ACTIONS[step.action].navigates for step in self._log.steps)
        if navigates or self._log.events.popup or not self._was_shown_whole:
            return None
        is_same_address = before.url.partition("#")[0] == now.url.partition("#")[0]
        if not is_same_address or before.status != now.status:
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
            for step, result in zip(self._log.steps, self._log.results, strict=False)
            if result.element and step.action == "type"
        }

    def _new_notes(self, changes: Changes) -> list[str]:
        now = self._page.latest
        old = [*self._before.notes, *self._before.document.full.notes]
        waits = (notes.still_working("text"), notes.still_working("request"))
        old = [note for note in old if note not in waits]
        remarks = [note for note in (*now.notes, *now.document.full.notes) if note not in old]
        if self._page.document != self._document_before:
            remarks.append(notes.reloaded())
        is_same = (
            not (changes.text or changes.gone or self._typed()) and now.url == self._before.url
        )
        if is_covered(self._before) and not is_covered(now):
            remarks.append(notes.modal_closed())
        elif is_same and not ACTIONS[self._log.steps[-1].action].expects_no_change:
            remarks.append(notes.unchanged())
        return remarks

    def _add_echoes(self, answer: Page) -> None:
        """Names the elements that the steps used, as they are now, in a quarter of the room."""
        controls = {control.ref: control for control in self._page.latest.document.refs}
        echoes = [
            controls.get(each.ref, each) for each in _elements_of(self._log.results, self._call)
        ]
        room = self._page_call.char_limit // 4
        for echo in reversed(echoes):
            room -= len(echo_line(echo)) + 1
            if room < 0 and answer.acted_on:
                answer.notes.append(notes.echoes_cut(len(answer.acted_on), len(echoes)))
                break
            answer.acted_on.insert(0, echo)

    def _add_changes(self, answer: Page, changes: Changes) -> None:
        parts = []
        if answer.url != self._before.url:
            parts.append(f"URL: {answer.url}")
        if changes.text:
            parts.append(changes.text)
        gone = changes.gone
        if is_covered(self._before) and not is_covered(self._page.latest):
            gone = [line for line in gone if line not in uncovered_text(self._before)]
        if gone:
            parts.append(_gone_line(gone))
        uncut = "\n".join(parts)
        text = self._page_call.cut_to_fit(answer, uncut)
        answer.changes = "\n".join(filter(None, [answer.changes, text]))
        if text != uncut:
            answer.truncated = True
            answer.notes.append(notes.changes_cut(len(text), len(uncut)))
        list_controls(answer, self._page.latest)

    def _add_dialogs_and_values(self, answer: Page) -> None:
        """Adds the page's words that are in no capture, and so have yet to be cleaned."""
        cleaner = cleaner_for(self._call)

        def clean_code(text: str) -> str:
            return cleaner.clean(_well_formed(text), code=True)

        lines = []
        for dialog in self._log.events.dialogs:
            message = cleaner.clean(" ".join(_well_formed(dialog.message).split()))
            response = "accepted" if dialog.accepted else "dismissed"
            lines.append(f"Dialog ({dialog.kind}, {response}): {message}")
        for kind, label in (("request", "Failed"), ("uncaught", "Uncaught")):
            texts = dict.fromkeys(each.text for each in self._log.failures if each.kind == kind)
            for text in list(texts)[:_MAX_FAILURE_LINES]:
                lines.append(f"{label}: {clean_code(text)}")
        for result in self._log.results:
            if result.element and result.reformatted is not None:
                held = _shorten(clean_code(result.reformatted))
                quoted = json.dumps(held, ensure_ascii=False)
                lines.append(f"Field [{result.element.ref}] holds: {quoted}")
        answer.changes = "\n".join(lines)

        for result in self._log.results:
            if result.json is not None:
                value = result.json
                if not result.is_json_cut:
                    with suppress(ValueError, RecursionError):
                        value = json.loads(value)
                answer.value = _clean_value(value, clean_code)
        answer.notes += cleaner.notes()

    def _event_notes(self) -> list[str]:
        remarks = []
        if self._log.events.popup:
            remarks.append(notes.popup(self._log.events.popup))
        if any(each.kind != "alert" and not each.accepted for each in self._log.events.dialogs):
            remarks.append(notes.dialog_dismissed())
        if self._log.events.opened_chooser:
            remarks.append(notes.chooser_opened())
        kinds = [each.kind for each in self._log.failures]
        if "request" in kinds:
            remarks.append(notes.requests_failed(kinds.count("request")))
        if "uncaught" in kinds:
            remarks.append(notes.errors_thrown(kinds.count("uncaught")))
        return remarks


def _clean_value(value: Any, clean: Callable[[str], str], depth: int = 0) -> Any:
    if depth > _MAX_VALUE_DEPTH:
        return "…"
    if isinstance(value, dict):
        return {clean(key): _clean_value(each, clean, depth + 1) for key, each in value.items()}
    if isinstance(value, list):
        return [_clean_value(each, clean, depth + 1) for each in value]
    return clean(value) if isinstance(value, str) else value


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
            value = _clean(result.held or "", call)
            element = replace(result.element, state=f"[{value_flag(value)}]" if value else "")
            elements.append(_clean_control(element, call))
    return elements


def _clean_control(control: Control, call: Call) -> Control:
    return replace(control, name=_clean(control.name, call), state=_clean(control.state, call))


def _clean(text: str, call: Call) -> str:
    return cleaner_for(call).clean(_well_formed(text))
