"""A record before it is cleaned, and the tables and lists that records come in."""

from dataclasses import dataclass, field
from hashlib import sha256
from typing import Literal

Value = str | list[str]


@dataclass(slots=True)
class Record:
    # Where it came from. These keys are ours, and start with "@".
    origin: dict[str, str]
    # These names are the page's, so they may be empty, repeat, or start with "@".
    fields: list[tuple[str, Value]]


@dataclass(slots=True)
class Group:
    """A table, or a list of cards."""

    # See `shape_of`.
    shape: str
    records: list[Record] = field(default_factory=list)


def shape_of(kind: Literal["table", "list"], structure: object) -> str:
    """Equal for a table or list and for its continuation on the next page."""
    return f"{kind} {sha256(ascii(structure).encode()).hexdigest()[:12]}"
