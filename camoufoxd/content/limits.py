"""Limits on what is converted, and the errors for content that is refused.

Sizes are counted after decompression.
"""

from camoufox_client.wire import CamoufoxError

_MB = 1024 * 1024
MAX_HTML_BYTES = 32 * _MB
MAX_FILE_BYTES = 50 * _MB
# All the XML in an office file. A sheet's is some ten times as long as its text.
MAX_UNPACKED_BYTES = 200 * _MB
MAX_LINKS = 1000


def too_large(what: str, limit: int) -> CamoufoxError:
    """The refusal of `what` ("page", "file"), which is over `limit` bytes."""
    return CamoufoxError(
        "too_large",
        f"The {what} is larger than the limit of {limit // _MB} MB, so none of it was read. "
        "Look for a smaller or paginated version, or save it with `download`.",
    )


def unreadable(what: str, advice: str = "Look for another copy") -> CamoufoxError:
    return CamoufoxError(
        "unreadable_content", f"This is {what}. {advice}, or save it with `download`."
    )
