"""A note is a string. These names remain until their last users are gone."""

from collections.abc import Callable
from typing import TypeVar

from camoufox_client.wire import Result

F = TypeVar("F", bound=Callable[..., str])
Note = str


def NoteKind(words: F) -> F:
    return words


def add_notes(result: Result, *notes: str) -> None:
    result.notes += notes
