"""What the methods' arguments have in common. All are checked before anything loads."""

from typing import Annotated, TypeVar

from msgspec import Meta

from camoufox_client.declaring import Params as Params
from camoufox_client.methods import Slice as Slice
from camoufox_client.wire import CamoufoxError
from camoufoxd.config.validation import convert

Count = Annotated[int, Meta(ge=1)]
Offset = Annotated[int, Meta(ge=0)]
# Room for any one character.
ByteCount = Annotated[int, Meta(ge=4)]
Words = Annotated[str, Meta(max_length=2000)]
SessionName = Annotated[str, Meta(min_length=1, max_length=100)]


P = TypeVar("P", bound=Params)


def check(given: object, shape: type[P]) -> P:
    if not isinstance(given, dict):
        raise refusal("params must be an object of named arguments")
    try:
        # Models often send null for an argument that they mean to leave out.
        return convert({key: value for key, value in given.items() if value is not None}, shape)
    except ValueError as error:
        raise refusal(str(error)) from None


def refusal(problem: str) -> CamoufoxError:
    return CamoufoxError("unsupported", f"{problem}. Correct the call; nothing was loaded.")
