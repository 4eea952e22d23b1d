"""Checks a call's arguments against its `Params` class, before anything loads."""

from typing import TypeVar

from camoufox_client.declaring import Params
from camoufox_client.wire import CamoufoxError
from camoufoxd.call import Call
from camoufoxd.config.validation import convert

P = TypeVar("P", bound=Params)


def check(given: object, params: type[P]) -> P:
    if not isinstance(given, dict):
        raise invalid_params("params must be an object of named arguments")
    try:
        # Models often send null for an argument that they mean to leave out.
        return convert({key: value for key, value in given.items() if value is not None}, params)
    except ValueError as error:
        raise invalid_params(str(error)) from None


def invalid_params(problem: str) -> CamoufoxError:
    """The protocol documents `unsupported` as the code of a bad argument too."""
    return CamoufoxError("unsupported", f"{problem}. Correct the call; nothing was loaded.")


def require_render_option(call: Call, render: bool | None) -> None:
    if render is False and not call.config.allows_plain_http:
        raise invalid_params("render: false would bypass the gateway, which carries every request")
