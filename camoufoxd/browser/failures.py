"""Turns a browser's error code for a failed navigation into our error."""

import re

from camoufox_client.wire import CamoufoxError, Page
from camoufoxd.browser.interface import NetworkChanged
from camoufoxd.guard.dialer import COMPANY_CA
from camoufoxd.guard.guard import Guard
from camoufoxd.web.response import GONE, Response, is_error
from camoufoxd.web.urls import endpoint

_REFUSED_BY_BROWSER = ("ERR_UNSAFE_PORT", "ERR_UNSAFE_REDIRECT", "ERR_UNKNOWN_URL_SCHEME")
# The codes that a message may quote: Chromium's, then Firefox's.
_QUOTABLE_CODES = (
    "ERR_CERT_AUTHORITY_INVALID", "ERR_CERT_COMMON_NAME_INVALID", "ERR_CERT_DATE_INVALID",
    "ERR_CERT", "ERR_SSL", "ERR_NAME_NOT_RESOLVED", "DNS_PROBE", "ERR_CONNECTION_REFUSED",
    "ERR_CONNECTION_RESET", "ERR_CONNECTION_CLOSED", "ERR_CONNECTION_TIMED_OUT",
    "ERR_EMPTY_RESPONSE", "ERR_INVALID_RESPONSE", "ERR_TOO_MANY_REDIRECTS", "ERR_HTTP2",
    "ERR_CONTENT_DECODING_FAILED", "ERR_PROXY", "ERR_TUNNEL", "ERR_SOCKS", "ERR_ABORTED",
    "dnsNotFound", "connectionFailure", "netTimeout", "netReset", "nssBadCert", "redirectLoop",
    "NS_ERROR_UNKNOWN_HOST", "NS_ERROR_CONNECTION_REFUSED", "SEC_ERROR", "SSL_ERROR",
)  # fmt: skip
_BAD_CERTIFICATE = re.compile(
    r"ERR_CERT|nssBadCert|certerror|SEC_ERROR|SSL_ERROR_BAD_CERT|MOZILLA_PKIX_ERROR"
)
_CERTIFICATE_FAULTS = (
    ("DATE_INVALID|EXPIRED|NOT_YET_VALID", "is out of date by this machine's clock"),
    ("COMMON_NAME_INVALID|BAD_CERT_DOMAIN", "is for another host name"),
    (
        "AUTHORITY_INVALID|UNKNOWN_ISSUER|SELF_SIGNED",
        "is self-signed, or from an authority that is not in the browser's store",
    ),
    ("REVOKED", "was revoked"),
)


def navigation_failure(reason: str, url: str, guard: Guard, since: float) -> CamoufoxError:
    if "ERR_NETWORK_CHANGED" in reason:
        return NetworkChanged()
    # The browser sees one proxy error for all that the guard refuses or cannot reach.
    if (place := endpoint(url)) and (known := guard.failure(*place, since)):
        return CamoufoxError(known.code, known.message)
    if status := re.fullmatch(r"HTTP ERROR (\d{3})", reason):
        return http_failure(int(status[1]), "")
    if "ERR_INVALID_AUTH_CREDENTIALS" in reason:
        return http_failure(401, "")
    if any(code in reason for code in _REFUSED_BY_BROWSER):
        return CamoufoxError(
            "blocked_url",
            "The address leads to a port or scheme that the browser refuses. Use another source.",
        )
    if _BAD_CERTIFICATE.search(reason):
        fault = next(
            (words for code, words in _CERTIFICATE_FAULTS if re.search(code, reason)),
            "is not valid",
        )
        # A gateway's Camoufox has other codes, and does not read that variable.
        advice = f" {COMPANY_CA}" if "AUTHORITY_INVALID" in reason else ""
        return CamoufoxError(
            "navigation_failed",
            f"The site's certificate {fault}{_detail(reason)}, so nothing was loaded. Trying again "
            f"will not help: use another source.{advice}",
        )
    return CamoufoxError(
        "navigation_failed",
        f"The browser could not load the page{_detail(reason)}. Check the address, or try again "
        "later.",
    )


def _detail(reason: str) -> str:
    # Only known codes are quoted, since a page can influence `reason`.
    return next((f" ({code})" for code in _QUOTABLE_CODES if code in reason), "")


def http_failure(status: int, body: str) -> CamoufoxError:
    if status in GONE:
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


def status_of(error: CamoufoxError) -> int | None:
    """The HTTP status behind an error, if there was one."""
    return error.result.http_status if isinstance(error.result, Page) else None


def require_success(response: Response) -> None:
    if response.status and is_error(response.status):
        raise http_failure(response.status, "")
