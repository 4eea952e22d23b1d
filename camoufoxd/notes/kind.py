"""A function that gives words becomes a kind of note."""

from collections.abc import Callable
from typing import Any, Generic, ParamSpec

from msgspec import Struct

from camoufox_client.wire import Result

Data = ParamSpec("Data")


class NoteKind(Generic[Data]):
    def __init__(self, words: Callable[Data, str]) -> None:
        self.words = words
        self.__module__ = words.__module__

    def __call__(self, *facts: Data.args, **named: Data.kwargs) -> "Note":
        return Note(self, facts, named)

    def __reduce__(self) -> str:
        # By name, so that a note from a worker has the daemon's own kind.
        return self.words.__name__

    def __repr__(self) -> str:
        return self.words.__name__


class Note(Struct, frozen=True):
    kind: NoteKind[...]
    facts: tuple[Any, ...]
    named: dict[str, Any]

    def __str__(self) -> str:
        return self.kind.words(*self.facts, **self.named)


def add_notes(result: Result, *notes: Note) -> None:
    result.notes += map(str, notes)
