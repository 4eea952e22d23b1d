"""Records as JSON Lines: writing them, filtering them, and slicing them between lines."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from itertools import count

import msgspec

from camoufoxd.content.limits import MAX_FILE_BYTES, too_large
from camoufoxd.content.records.record import Record, Value
from camoufoxd.content.spelling import fold

# JSON allows these in a string, but some readers end a line at them.
_LINE_ENDS = re.compile("[\x85\u2028\u2029]")
_SHORTEST_VALUE = 20
_decode = msgspec.json.Decoder(dict[str, Value]).decode


def write(records: Iterable[Record], clean: Callable[[str], str]) -> str:
    """Each string is cleaned before it is encoded, so cleaning cannot break the JSON."""

    @cache
    def cleaned(text: str) -> str:
        # JSON-LD can hold half a surrogate pair.
        return clean(text.encode(errors="ignore").decode())

    @cache
    def keys_for(names: tuple[str, ...]) -> list[str]:
        return _distinct(map(cleaned, names))

    def cleaned_value(value: Value) -> Value:
        # A list is cleaned as one text, since an instruction could be spread over its items.
        return cleaned(value) if isinstance(value, str) else cleaned("\n".join(value)).split("\n")

    lines = []
    size = 0
    for record in records:
        keys = keys_for(tuple(name for name, _ in record.fields))
        values = [cleaned_value(value) for _, value in record.fields]
        origin = {key: cleaned(value) for key, value in record.origin.items()}
        lines.append(_line({**dict(zip(keys, values, strict=True)), **origin}))
        size += len(lines[-1])
        if size > MAX_FILE_BYTES:
            raise too_large("text of the records", MAX_FILE_BYTES)
    return "".join(lines)


def _distinct(names: Iterable[str]) -> list[str]:
    """A key for each name, so that no value is lost and none passes for ours."""
    keys: dict[str, None] = {}
    repeats: dict[str, count[int]] = {}
    for number, given in enumerate(names, 1):
        name = given.strip() or f"column {number}"
        key = name = f"_{name}" if name.startswith("@") else name
        while key in keys:
            key = f"{name} ({next(repeats.setdefault(name, count(2)))})"
        keys[key] = None
    return list(keys)


def _line(record: dict[str, Value]) -> str:
    text = msgspec.json.encode(record).decode()
    return _LINE_ENDS.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n"


def of_group(text: str, name: str) -> str:
    """The records of one table or list, such as "table 2"."""
    return "".join(line for line in text.splitlines(True) if _decode(line)["@from"] == name)


def matching(text: str, query: str) -> str:
    """The records in which each of the query's words starts a word of some value."""
    words = [re.compile(rf"(?<![a-z0-9](?=[a-z0-9])){re.escape(w)}") for w in fold(query).split()]

    def matches(line: str) -> bool:
        record = _decode(line)
        values = [v for key, v in record.items() if key[0] != "@" or key in ("@type", "@heading")]
        texts = [each for v in values for each in ([v] if isinstance(v, str) else v)]
        # Every address holds the site's name, so addresses count only for a query that has one.
        searched = fold("\n".join(t for t in texts if "/" in query or not t.startswith("http")))
        return all(word.search(searched) for word in words)

    return "".join(filter(matches, text.splitlines(keepends=True)))


def identity(line: str) -> str:
    """Equal for a record and its repeat on another page."""
    return repr([item for item in _decode(line).items() if item[0][0] != "@" or item[0] == "@link"])


def shortened(line: str, fits: Callable[[str], bool]) -> str | None:
    """The record with its longest values cut, or None if it has too many to fit even so."""
    record = _decode(line)
    most = len(line)
    while most > _SHORTEST_VALUE:
        most = most * 3 // 4
        cut = {
            key: value if key[0] == "@" or len(str(value)) <= most else _start_of(value, most)
            for key, value in record.items()
        }
        names = [key for key in record if cut[key] != record[key]]
        if fits(line := _line({**cut, "@cut": names})):
            return line
    return None


def _start_of(value: Value, chars: int) -> str:
    return (value if isinstance(value, str) else "\n".join(value))[:chars] + "…"
