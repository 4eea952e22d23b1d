"""Turns a method's arguments into command-line flags, and parsed flags back into arguments."""

import argparse
import sys
from typing import Any

from msgspec import inspect

from camoufox_client.declaring import Argument, Params, arguments_of
from camoufoxctl.terminal import UsageError


class Flag:
    """The arguments of one `add_argument` call."""

    def __init__(self, names: str, help: str, **options: Any) -> None:
        self.names = names.split()
        self.options = {"help": help, **options}


def flag_for(argument: Argument) -> Flag:
    options: dict[str, Any] = {}
    if argument.metavar:
        options["metavar"] = argument.metavar
    if argument.choices:
        options["choices"] = argument.choices
    is_list = isinstance(argument.type, inspect.CollectionType)
    if argument.positional:
        if not argument.required:
            options["nargs"] = "*" if is_list else "?"
        return Flag(argument.name, argument.description, **options)
    if isinstance(argument.type, inspect.BoolType):
        # One that defaults to None also has a `--no-` form.
        is_plain = argument.default is False
        options["action"] = "store_true" if is_plain else argparse.BooleanOptionalAction
    elif isinstance(argument.type, inspect.IntType):
        options |= {"type": int, "metavar": "N"}
    elif _takes_json(argument):
        options["metavar"] = "JSON"
    elif is_list:
        options |= {"nargs": "+", "action": "extend"}
    names = f"{_flag_name(argument)} {argument.alias or ''}"
    default = f" (default {argument.default})" if isinstance(argument.default, str) else ""
    return Flag(names, argument.description + default, **options)


def params_from(parsed: argparse.Namespace, params: type[Params]) -> dict[str, Any]:
    """The call's params, as they go on the wire."""
    values = {}
    for argument in arguments_of(params):
        value = getattr(parsed, argument.name)
        if value is not None and _takes_json(argument):
            values[argument.name] = _parse_json(_flag_name(argument), value)
        elif value != []:
            values[argument.name] = value
    return params(**values).to_wire()


def _flag_name(argument: Argument) -> str:
    return f"--{argument.name.replace('_', '-')}"


def _takes_json(argument: Argument) -> bool:
    inner = getattr(argument.type, "item_type", argument.type)
    return isinstance(inner, inspect.DictType | inspect.StructType)


def _parse_json(flag: str, given: str) -> object:
    import json  # Too slow to import for a plain read.

    try:
        if given == "-":
            return json.loads(sys.stdin.buffer.read())
        if given.startswith("@"):
            with open(given[1:], "rb") as file:
                return json.load(file)
        return json.loads(given)
    except (OSError, ValueError) as error:
        raise UsageError(f"{flag} takes JSON, or @FILE: {error}") from None
