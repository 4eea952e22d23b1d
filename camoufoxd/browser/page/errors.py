"""The uncaught errors of an open page."""

from contextlib import suppress

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.interface import LogLine, NavigatedAway
from camoufoxd.browser.page import script


async def uncaught_errors(page: script.Scriptable) -> list[LogLine]:
    """Those of the present document. On a gateway, only since its first action."""
    # The answer passes through the page's world, so the page can spoil it.
    with suppress(NavigatedAway, CamoufoxError):
        return await script.run(page, "errors", list[LogLine])
    return []
