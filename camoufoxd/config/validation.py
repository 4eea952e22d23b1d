"""Checks JSON against a Struct, and says what is wrong by the key's name."""

import re
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

T = TypeVar("T", bound=msgspec.Struct)

_TYPE_NAMES = {
    "int": "a whole number",
    "float": "a fraction",
    "str": "a string",
    "bool": "true or false",
    "array": "a list",
    "object": "an object",
    "null": "null",
}


def convert(tree: dict[str, object], struct: type[T]) -> T:
    """Raises ValueError, starting with the key at fault. It never repeats a value."""
    try:
        return msgspec.convert(_with_whole_numbers(tree), struct)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$.")
    key = place.rstrip("`")
    if named := re.fullmatch(r"Object (\w+) \w+ field `(.*)`", problem, re.DOTALL):
        name = ".".join(filter(None, [key, ascii(named[2][:80])[1:-1]]))
        raise ValueError(f"{name} is {'missing' if named[1] == 'missing' else 'not known'}")
    if problem.startswith("Invalid enum"):
        raise ValueError(f"{key} must be one of {', '.join(_choices(struct, key))}")
    problem = re.sub(r"`([\w |]+)`", _in_words, problem.removeprefix("Expected "))
    raise ValueError(f"{key} must be {problem.replace(', got', ', not')}")


def _choices(struct: type[msgspec.Struct], key: str) -> list[str]:
    """The values of the `Literal` at a key such as `steps[0].action`."""
    kind: Any = inspect.type_info(struct)
    names = re.findall(r"[A-Za-z]\w*", key)
    while not isinstance(kind, inspect.LiteralType):
        if isinstance(kind, inspect.StructType):
            name = names.pop(0)
            kind = next(field.type for field in kind.fields if field.encode_name == name)
        elif isinstance(kind, inspect.UnionType):
            kind = kind.types[0]
        elif isinstance(kind, inspect.CollectionType):
            kind = kind.item_type
        elif isinstance(kind, inspect.DictType):
            kind = kind.key_type
        else:
            kind = kind.type
    return [str(value) for value in kind.values]


def _in_words(types: re.Match[str]) -> str:
    names = [name for name in types[1].split(" | ") if name != "null"] or ["null"]
    return " or ".join(_TYPE_NAMES.get(name, name) for name in names)


def _with_whole_numbers(tree: dict[str, object], depth: int = 2) -> dict[str, object]:
    """In JSON, 1000.0 and 1e3 are as whole as 1000."""

    def whole(value: object) -> object:
        if isinstance(value, dict) and depth > 1:
            return _with_whole_numbers(value, depth - 1)
        return int(value) if isinstance(value, float) and value.is_integer() else value

    return {key: whole(value) for key, value in tree.items()}
