"""The uncaught errors of an open page."""

from contextlib import suppress

from camoufox_client.wire import CamoufoxError, Wire
from camoufoxd.browser.interface import NavigatedAway
from camoufoxd.browser.page import script


class UncaughtError(Wire):
    text: str
    # On the clock of `PageState.clock`.
    at: float


async def uncaught_errors(page: script.Scriptable) -> list[UncaughtError]:
    """Those of the present document. On a gateway, only since its first action."""
    # The answer passes through the page's world, so the page can spoil it.
    with suppress(NavigatedAway, CamoufoxError):
        return await script.run(page, "errors", list[UncaughtError])
    return []
