"""Keeps an MCP answer small enough to reach the model whole.

pi removes the middle of a longer text, and the offsets in the answer would then skip what the
model never saw. So the daemon is asked for a slice that leaves room, and what goes with the slice
is shortened here. The slice itself is never touched, so all that the daemon says of it stays true.
"""

from collections.abc import Mapping
from typing import Any

import msgspec

from camoufox_client.prose import describe
from camoufox_client.wire import Gathered, Page, Result, Screenshot

_ANSWER_BYTES = 20_000
# The rest is for the title, the address and the notes.
_SLICE_BYTES = 16_000
_SLICE_BYTES_BESIDE_LISTS = 12_000
_LONGEST_URL = 500
_LEAST_VALUE_BYTES = 4_000
_ADD_LISTS = ("links", "sameSite", "maxLinks", "schema")
_SNAPSHOT = "format snapshot lists the page's elements"
# The lists that may be shortened: each field's name in a note, and how to get the rest.
_LISTS = {
    "links": ("links", _SNAPSHOT),
    "controls": ("controls", _SNAPSHOT),
    "acted_on": ("elements acted on", "the actions were done all the same"),
    "extracted": ("extracted fields", "ask for them in a call of their own"),
    "results": ("results", "another query or engine may give shorter ones"),
}


class Budget:
    """The room for one call's answer. Only a larger `maxBytes` lifts the bound."""

    def __init__(self, method: str, result_type: type[Result], params: Mapping[str, Any]) -> None:
        self.params = dict(params)
        has_lists = method == "act" or any(map(params.get, _ADD_LISTS))
        self._slice = _SLICE_BYTES_BESIDE_LISTS if has_lists else _SLICE_BYTES
        self._is_default = result_type in (Page, Gathered) and params.get("maxBytes") is None
        if self._is_default:
            self.params["maxBytes"] = self._slice
        if result_type is Screenshot:
            self.params["scaled"] = True

    def fit(self, result: Result) -> None:
        if isinstance(result, Page) and result.page_id and not result.error:
            # These repeat the text as data for programs, and some hosts would show the model both.
            result.controls = []
            result.links = []
        if self._is_default and self.params.get("maxChars"):
            self._explain_slice(result)
        if not _exceeds(self.params.get("maxBytes"), self._slice):
            _shorten_url(result)
            if isinstance(result, Page):
                _shorten_outcome(result, self._slice)
            if isinstance(result, Gathered):
                _shorten_map(result)
            _shorten_lists(result)
        if _is_too_long(result):
            # Notes come first, so this one survives the cut that it warns of.
            result.notes.append(
                "This answer is over 20 KB, and some hosts remove the middle of such a text. If "
                "you see a truncation mark, `read` or `view` this part with a smaller maxBytes."
            )

    def _explain_slice(self, result: Result) -> None:
        # The daemon names the limit that cut the slice, but the caller never sent this one.
        if any(f"maxBytes ({self._slice})" in note for note in result.notes):
            result.notes.append(
                "A larger maxChars alone gives no more, as some hosts remove the middle of an "
                "answer over 20 KB. Raise maxBytes too only if yours does not."
            )


def _exceeds(given: object, limit: int) -> bool:
    return isinstance(given, int | float) and given > limit


def _is_too_long(result: Result) -> bool:
    return len(describe(result).encode()) > _ANSWER_BYTES


def _shorten_url(result: Result) -> None:
    if not isinstance(result, Page | Screenshot) or len(result.url) <= _LONGEST_URL:
        return
    if _is_too_long(result):
        result.notes.append(
            f"The URL has {len(result.url)} characters, and only its start fits in this answer. "
            "Do not use it as an address."
        )
        result.url = f"{result.url[:_LONGEST_URL]}…"


def _shorten_outcome(page: Page, room: int) -> None:
    """What an action changed and what its script returned share the room of a slice."""
    if not _is_too_long(page):
        return
    changes = (page.changes or "").encode()
    value = b"" if page.value is None else msgspec.json.encode(page.value)
    if len(value) > (
        kept := max(_LEAST_VALUE_BYTES, room - len(changes) - len(page.text.encode()))
    ):
        page.value = f"{value[:kept].decode(errors='ignore')}…"
        page.notes.append(
            f"The value is {len(value)} bytes of JSON, and only its start fits in this answer, as "
            "a string. Have the script return less, or raise maxBytes."
        )
    if len(changes) > (kept := room - min(len(value), kept)):
        page.changes = f"{changes[:kept].decode(errors='ignore')}…"
        page.notes.append("Only the start of the changes fits in this answer; `view` has the page.")


def _shorten_map(result: Gathered) -> None:
    """Shortens the list of pages, which the prose shows only when there are no passages."""
    count = len(result.pages)
    notes = result.notes
    while result.pages and _is_too_long(result):
        del result.pages[len(result.pages) * 19 // 20 :]
        result.notes = [
            *notes,
            f"To keep this answer under 20 KB, only the first {len(result.pages)} of {count} pages "
            "are listed and counted. `find` searches them all.",
        ]


def _shorten_lists(result: Result) -> None:
    """Drops the longest entries first, so that as many as possible stay."""
    lists = {field: items for field in _LISTS if (items := getattr(result, field, None))}
    counts = {field: len(items) for field, items in lists.items()}
    entries = [
        (field, entry)
        for field, items in lists.items()
        for entry in (items.items() if isinstance(items, dict) else items)
    ]
    entries.sort(key=lambda each: len(msgspec.json.encode(each[1])))
    notes = result.notes
    remarks = {}
    while entries and _is_too_long(result):
        field, entry = entries.pop()
        items = lists[field]
        if isinstance(items, dict):
            del items[entry[0]]
        else:
            items.remove(entry)
        name, advice = _LISTS[field]
        remarks[field] = (
            f"To keep this answer under 20 KB, the longest {counts[field] - len(items)} of "
            f"{counts[field]} {name} are left out; {advice}."
        )
        result.notes = [*notes, *remarks.values()]
