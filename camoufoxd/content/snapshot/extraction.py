"""Fields picked from a page by ref, as a JSON Schema with `x-ref` hints asks."""

import re
from typing import Any

from camoufox_client.wire import CamoufoxError, Control
from camoufoxd.notes.content import fields_empty

_TYPES = ("string", "number", "integer", "boolean")
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
# One number, with nothing before it that could be its sign or point, nor a multiplier after it.
_ONE_NUMBER = re.compile(
    r"(?:[^\d.\-−]|[.-](?=[^\W\d]|\s[^\d$€£]))*?(?:(?<!\w)([-−]))?"
    r"((?:[1-9]\d{0,2}(?:,\d{3}){1,5}|\d{1,18})(?:\.\d+)?)(?![^\W_])\D*"
)


def check(schema: dict[str, Any]) -> None:
    properties = schema.get("properties")
    if schema.get("type") != "object":
        raise _refusal('schema.type must be "object"')
    if not properties or not isinstance(properties, dict):
        raise _refusal("schema.properties must name at least one field")
    if not isinstance(schema.get("required", []), list):
        raise _refusal("schema.required must be a list")
    for name, field in properties.items():
        key = f"schema.properties.{name[:80]}"
        if isinstance(field, dict) and "properties" in field:
            raise _refusal(f"{key} has nested properties, and only the top level is read")
        if not isinstance(field, dict) or not re.fullmatch(r"e\d+", str(field.get("x-ref"))):
            raise _refusal(f'{key} needs an x-ref such as "e12", from a read with format snapshot')
        if field.get("type", "string") not in _TYPES:
            raise _refusal(f"{key}.type must be one of {', '.join(_TYPES)}")


def extract(schema: dict[str, Any], refs: list[Control]) -> tuple[dict[str, Any], list[str]]:
    """Gives each field the accessible name of its element, and a note if some have none."""
    names = {control.ref: control.name for control in refs}
    values = {
        field: _convert(names.get(wanted["x-ref"]), wanted.get("type", "string"))
        for field, wanted in schema["properties"].items()
    }
    empty = [field for field, value in values.items() if value is None]
    if not empty:
        return values, []
    problem = fields_empty(empty)
    if len(empty) == len(values) or any(field in schema.get("required", []) for field in empty):
        raise CamoufoxError(
            "extraction_empty", f"{problem} Read the page with format snapshot for today's refs."
        )
    return values, [problem]


def _convert(name: str | None, kind: str) -> object:
    if not name or kind == "string":
        return name or None
    if kind == "boolean":
        return _BOOLEANS.get(name.lower())
    # "1,5", "No.5" or "1.5M" could mean several things, and a guess would be believed.
    found = _ONE_NUMBER.fullmatch(name)
    if not found:
        return None
    plain = ("-" if found[1] else "") + found[2].replace(",", "")
    if "." not in plain:
        return int(plain)
    number = float(plain)
    if kind == "number":
        return number
    return int(number) if number.is_integer() else None


def _refusal(problem: str) -> CamoufoxError:
    return CamoufoxError("unsupported", f"{problem}. Correct the schema; nothing was loaded.")
