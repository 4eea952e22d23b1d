"""Gives every failure of a method an error code."""

import logging

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.interface import NavigatedAway

log = logging.getLogger(__name__)


def with_code(method: str, error: Exception) -> CamoufoxError:
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, CamoufoxError):
        if error.__cause__:
            log.warning("%s failed with %s: %s", method, error.code, error.__cause__)
        return error
    if isinstance(error, NavigatedAway):
        return CamoufoxError(
            "navigation_failed", "The page navigated during the call. Read or `view` it again."
        )
    log.error("%s hit a fault", method, exc_info=error)
    return CamoufoxError(
        "internal_error", "camoufoxd hit a fault of its own. Report it with the log."
    )
