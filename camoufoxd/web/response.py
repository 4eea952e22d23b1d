"""What a site answered, whether a browser or our own client asked."""

from collections.abc import Iterable
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz

from msgspec import Struct

# The statuses that say that a page does not exist.
GONE = (404, 410)


class Response(Struct):
    # None where a gateway would not say.
    url: str | None
    status: int | None
    # By lower-case name. A browser that does not show them gives only the content type.
    headers: dict[str, str]
    body: bytes
    # Every URL that was requested, in order.
    hops: list[str] = []
    # Where a redirect that was not followed leads. Absolute, but not checked.
    location: str | None = None
    # The addresses that were sent cookies or authorization. None where the browser does not tell.
    identified_to: set[str] | None = None

    @property
    def content_type(self) -> str:
        """The whole header, charset included."""
        return self.headers.get("content-type", "")


def is_error(status: int | None) -> bool:
    return status is not None and status >= 400


def media_type(content_type: str) -> str:
    """The header without its charset."""
    return content_type.partition(";")[0].strip().lower()


def is_html(content_type: str) -> bool:
    return media_type(content_type) in ("text/html", "application/xhtml+xml")


def parse_date(header: str) -> float | None:
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(header):
            return mktime_tz(date)
    return None


def header_dict(fields: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The last of a repeated header counts, but every Cache-Control does."""
    headers: dict[str, str] = {}
    for name, value in fields:
        name = name.lower()
        if name == "cache-control" and name in headers:
            value = f"{headers[name]}, {value}"
        headers[name] = value
    return headers
