"""Cleans one untrusted string: secrets, invisible characters, injections and long base64."""

import re

from msgspec import Struct

from camoufoxd.content.untrusted.base64_runs import decode_run, find_runs, opaque_runs
from camoufoxd.content.untrusted.folding import Span
from camoufoxd.content.untrusted.injections import find_injections
from camoufoxd.content.untrusted.invisible import find_seams, remove_invisible
from camoufoxd.notes import content as notes
from camoufoxd.notes.sessions import secrets_masked
from camoufoxd.web.masking import mask

REDACTED = "[possible prompt injection removed]"
_TAG = re.compile(r"<[^<>]*>")


class Tally(Struct):
    injections: int = 0
    base64_runs: int = 0
    hidden_characters: int = 0
    secrets: int = 0


class Cleaner:
    """Cleans the strings of one answer, and keeps count so that the answer can say so."""

    def __init__(self, redact: bool, hidden: tuple[str, ...] = ()) -> None:
        """`hidden` are the passwords and tokens to mask."""
        self.redact = redact
        self.hidden = hidden
        self.tally = Tally()

    def clean(self, text: str, *, code: bool = False, html: bool = False) -> str:
        """Cleans Markdown, HTML or, with `code`, text in which base64 is to be kept.

        Injection attempts are replaced in code too, or three backticks would shelter any.
        """
        text, before = mask(text, self.hidden)
        visible, hidden = remove_invisible(text)
        # Invisible characters may have stood inside one.
        visible, after = mask(visible, self.hidden) if hidden else (visible, 0)
        self.tally.secrets += before + after
        self.tally.hidden_characters += hidden
        attempts = find_injections(visible, find_seams(text) if hidden else ())
        if html:
            attempts += _across_tags(visible)
        runs = find_runs(visible)
        for start, end in runs:
            if (message := decode_run(visible[start:end])) and find_injections(message):
                attempts.append((start, end))
        if attempts:
            attempts = _merge(attempts)
            self.tally.injections += len(attempts)
            if self.redact:
                visible = _replace(visible, attempts, REDACTED)
                runs = find_runs(visible)
        if runs and not code and (opaque := list(opaque_runs(visible, runs))):
            self.tally.base64_runs += len(opaque)
            visible = _replace(visible, opaque, "[base64, {length} characters]")
        return visible

    def notes(self) -> list[str]:
        injections = notes.injections_replaced if self.redact else notes.injections_left
        counts = (
            (injections, self.tally.injections),
            (notes.base64_shortened, self.tally.base64_runs),
            (notes.invisible_removed, self.tally.hidden_characters),
            (secrets_masked, self.tally.secrets),
        )
        return [kind(count) for kind, count in counts if count]


def _across_tags(html: str) -> list[Span]:
    """Finds injections in the text without its tags, since a tag inside a phrase would hide one."""
    # Folding drops the stars as it does emphasis, and they keep every offset in place.
    starred = _TAG.sub(lambda tag: "*" * len(tag[0]), html)
    return find_injections(starred, [edge for tag in _TAG.finditer(html) for edge in tag.span()])


def _merge(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _replace(text: str, spans: list[Span], placeholder: str) -> str:
    parts: list[str] = []
    position = 0
    for start, end in spans:
        parts += text[position:start], placeholder.format(length=end - start)
        position = end
    return "".join(parts) + text[position:]
