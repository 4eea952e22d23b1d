"""Turns a browser's word for a failed navigation into ours."""

import re

from camoufox_client.wire import CamoufoxError, Page
from camoufoxd.browser.interface import NetworkChanged
from camoufoxd.guard.guard import Guard
from camoufoxd.guard.urls import endpoint


def navigation_failure(reason: str, url: str, guard: Guard, since: float) -> CamoufoxError:
    if "ERR_NETWORK_CHANGED" in reason:
        return NetworkChanged()
    # To a browser, all that the guard refuses or cannot reach is one proxy error.
    if (place := endpoint(url)) and (known := guard.failure(*place, since)):
        return CamoufoxError(known.code, known.message)
    if status := re.fullmatch(r"HTTP ERROR (\d{3})", reason):
        return http_failure(int(status[1]), "")
    if "ERR_INVALID_AUTH_CREDENTIALS" in reason:
        return http_failure(401, "")
    # Only a browser's own code is repeated, since a page can have a hand in the rest.
    code = re.search(r"\b(?:ERR|DNS|NS_ERROR|SEC_ERROR|SSL_ERROR)_[A-Z_]{3,60}\b", reason)
    if code and code[0] in ("ERR_UNSAFE_PORT", "ERR_UNSAFE_REDIRECT", "ERR_UNKNOWN_URL_SCHEME"):
        return CamoufoxError(
            "blocked_url",
            f"The address leads to a port or scheme that the browser refuses ({code[0]}). "
            "Use another source.",
        )
    detail = f" ({code[0]})" if code else ""
    return CamoufoxError(
        "navigation_failed",
        f"The browser could not load the page{detail}. Check the address, or try again later.",
    )


def http_failure(status: int, body: str) -> CamoufoxError:
    if status in (404, 410):
        advice = "Check the address, or search for the page."
    elif status in (408, 429) or status >= 500:
        advice = "Try again later."
    else:
        advice = "The site refused this request; use another source."
    return CamoufoxError(
        "http_error",
        f"The site answered HTTP {status}. {advice}",
        Page(http_status=status, error_body=body),
    )
