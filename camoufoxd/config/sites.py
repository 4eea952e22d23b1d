"""Validates and masks the `sites` setting. No error message contains a header's value."""

import re
from typing import Any

from camoufoxd.web.credentials import Sites, scope_of

# The HTTP client sets these headers itself, and cookies come from the session.
_RESERVED_HEADERS = re.compile(
    r"(?i)host|connection|keep-alive|upgrade|te|trailer|transfer-encoding|content-length|proxy-.*"
    r"|accept-encoding|cookie2?"
)


def check_sites(sites: Sites) -> None:
    seen = set()
    for key, site in sites.items():
        if (scope := scope_of(key)) is None or re.search(r"[^/]/[^/\s]", key):
            raise ValueError("sites has a key that is not one host, such as api.example.com:8443")
        if scope in seen:
            raise ValueError(f"sites has {scope.host} twice")
        seen.add(scope)
        for name, value in site.headers.items():
            if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
                raise ValueError(f"sites has a header for {scope.host} whose name is not valid")
            if _RESERVED_HEADERS.fullmatch(name):
                raise ValueError(
                    f"sites cannot set the header {name}; for cookies, use `session import`"
                )
            if not re.fullmatch(r"[ -~]{1,8192}", value.strip()):
                raise ValueError(
                    f"sites has a header for {scope.host}, {name[:80]}, whose value is not 1 to "
                    "8192 characters of ASCII on one line"
                )


def masked(site: dict[str, Any]) -> dict[str, Any]:
    return site | {"headers": dict.fromkeys(site["headers"], "***")}
