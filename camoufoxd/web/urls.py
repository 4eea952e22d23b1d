"""URLs, read as a browser reads them. No message echoes one: a page may have chosen it."""

import re
from functools import lru_cache

from msgspec import Struct

from camoufox_client.wire import CamoufoxError
from camoufoxd.web.addresses import canonical_host, is_private
from camoufoxd.web.whatwg import URL

MAX_URL_CHARS = 8192
DEFAULT_PORTS = {"http:": 80, "https:": 443, "ws:": 80, "wss:": 443}

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# `localhost:3000` has a port, not a scheme.
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?![0-9]+([/?#]|\Z))", re.IGNORECASE)
_FILE_PATH = re.compile(r"/(?!/)|///|[.~\\]")
_EXAMPLE = "Give a web address such as https://example.com/page."


class Destination(Struct, frozen=True):
    url: str
    host: str
    port: int

    @property
    def fragment(self) -> str:
        # After ":~:" comes text to highlight, which the page never sees.
        return self.url.partition("#")[2].partition(":~:")[0]


@lru_cache(maxsize=256)
def parse(text: str) -> Destination:
    """Reads an address as a user types it. Raises `blocked_url` if it is not one."""
    text = text.strip()
    _check_length(text)
    if _CONTROL.search(text):
        raise _blocked("The URL has a control character in it. Remove or percent-encode it.")
    if _FILE_PATH.match(text):
        raise _blocked(f"That is a path with no host. {_EXAMPLE}")
    try:
        url = URL(text if _SCHEME.match(text) else _with_scheme(text))
    except ValueError:
        raise _blocked(f"That is not a valid URL. {_EXAMPLE}") from None
    if url.protocol not in ("http:", "https:"):
        raise _blocked(f"Only http and https URLs can be opened. {_EXAMPLE}")
    _check_length(url.href)
    host = canonical_host(url.hostname)
    if host is None:
        raise invalid_host()
    return Destination(url.href, host, _port(url))


@lru_cache(maxsize=512)
def endpoint(url: str) -> tuple[str, int] | None:
    """Host and port of an absolute http, https, ws or wss URL that a browser reported."""
    try:
        parsed = URL(url.encode(errors="replace").decode())
    except ValueError:
        return None
    if parsed.protocol not in DEFAULT_PORTS:
        return None
    # An odd host is passed on for the policy to refuse: None would read as "nothing to check".
    return canonical_host(parsed.hostname) or parsed.hostname, _port(parsed)


def hostname_of(url: str) -> str:
    """Empty if `endpoint` finds none."""
    place = endpoint(url)
    return place[0] if place else ""


def host_of(url: str) -> str:
    """The key for limits by host. The ports of http and https count as one, and others do not."""
    host, port = endpoint(url) or ("", 80)
    return host if port in (80, 443) else f"{host}:{port}"


def is_route(fragment: str) -> bool:
    """Whether the text after "#" looks like another page of an application, and not a place."""
    return fragment.startswith(("/", "!"))


def invalid_host() -> CamoufoxError:
    return _blocked(f"The URL's host is not a valid name or IP address. {_EXAMPLE}")


def _with_scheme(bare: str) -> str:
    # Dev servers seldom have a certificate. Read as http, a typed `:443` stays visible.
    plain = URL(f"http://{bare}")
    return plain.href if is_private(plain.hostname) and plain.port != "443" else f"https://{bare}"


def _port(url: URL) -> int:
    return int(url.port) if url.port else DEFAULT_PORTS[url.protocol]


def _check_length(url: str) -> None:
    if len(url) > MAX_URL_CHARS:
        raise _blocked(f"The URL is over {MAX_URL_CHARS:,} characters long. Use a shorter one.")


def _blocked(message: str) -> CamoufoxError:
    return CamoufoxError("blocked_url", message)


def as_pages_see_it(url: str) -> str:
    """`location.href` has no password, and no text to highlight."""
    try:
        parsed = URL(url)
    except ValueError:
        return url
    parsed.username = parsed.password = ""
    address, _, fragment = parsed.href.partition("#")
    return f"{address}#{fragment.partition(':~:')[0]}"
