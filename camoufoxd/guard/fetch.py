"""The daemon's own HTTP client: redirects, cookies and limits, over the guard's connections.

It dials in process. Through the guard's port, a refusal would arrive as a proxy error, and
`trusted` would have to travel over a socket that pages use too.
"""

import re
import string
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext, suppress
from typing import TYPE_CHECKING
from urllib.parse import quote

import trio
from msgspec.structs import replace

from camoufox_client.wire import CamoufoxError
from camoufoxd.guard.dialer import Dialer
from camoufoxd.guard.policy import public_to_private
from camoufoxd.guard.streams import Headers
from camoufoxd.web import cookie_rules, decompression
from camoufoxd.web.cookies import Jar
from camoufoxd.web.credentials import (
    Sites,
    SiteSettings,
    basic_token,
    login_in,
    settings_for,
    without_credentials,
)
from camoufoxd.web.file_names import own_compression
from camoufoxd.web.response import Response, header_dict
from camoufoxd.web.urls import MAX_URL_CHARS, Destination, parse
from camoufoxd.web.whatwg import URL

if TYPE_CHECKING:
    from camoufoxd.guard.connections import Connections, Exchange

MAX_REDIRECTS = 20
USER_AGENT = (
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/150.0.0.0 Safari/537.36"
)

_DEFAULT_HEADERS = {
    "User-Agent": USER_AGENT,
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Language": "en-US,en;q=0.9",
    "Accept-Encoding": decompression.ACCEPTED,
}
_REDIRECTS = (301, 302, 303, 307, 308)
# For the body of a redirect, which is read only so that its connection can be used again.
_DRAIN_SECONDS = 0.05
_MAX_ISSUER_BYTES = 64 * 1024
# Enough of a gzip stream to unpack its first bytes.
_PEEK_BYTES = 4096

# Waits for a place among the requests to a destination, and holds it.
Slot = Callable[[Destination], AbstractAsyncContextManager[object]]


class StreamedResponse:
    """A response whose body is read, and decompressed, on demand."""

    def __init__(self, head: Response, exchange: "Exchange") -> None:
        self.head = head
        self._exchange = exchange
        self._encodings = decompression.encodings_in(head)
        self._peeked = b""
        self._body = bytearray()
        self._decompressor: decompression.Decompressor | None = None
        self._pieces: Iterator[bytes] = iter(())

    @property
    def length(self) -> int | None:
        """The size of the body, where the site gives it."""
        headers = self.head.headers
        if self.head.status in (204, 304) or self.head.location:
            return 0
        is_known = re.fullmatch(r"[0-9]{1,20}", headers.get("content-length", ""))
        return int(is_known[0]) if is_known and not self._encodings else None

    async def keep_own_compression(self) -> None:
        """Makes `read` give a file such as a `.tar.gz` as it was published.

        Servers often name that file's own compression as the Content-Encoding. Others compress it
        once more, under the same header, which only the bytes can tell.
        """
        if self._encodings[:1] != [own_compression(self.head)]:
            return
        while len(self._peeked) < _PEEK_BYTES and (data := await self._exchange.read()):
            self._peeked += data
        if self._encodings != ["gzip"] or not decompression.holds_gzip(self._peeked):
            del self._encodings[0]

    async def read(self) -> bytes:
        """The next piece, decompressed. Empty at the end."""
        await trio.lowlevel.checkpoint()
        while not (piece := next(filter(None, self._pieces), b"")):
            data = b"" if self.head.location else self._peeked or await self._exchange.read()
            self._peeked = b""
            if not data:
                if self._decompressor and not self._decompressor.is_finished():
                    raise decompression.damaged()
                break
            if self._decompressor is None:
                self._decompressor = decompression.decompressor_for(self._encodings)
            self._pieces = self._decompressor.feed(data)
        return piece

    async def fits(self, limit: int) -> bool:
        """Reads ahead for `whole`, until the body ends or is known to be over `limit`."""
        while max(len(self._body), self.length or 0) <= limit:
            if not (piece := await self.read()):
                return True
            self._body += piece
        return False

    async def whole(self, limit: int) -> Response:
        if await self.fits(limit):
            return replace(self.head, body=bytes(self._body))
        raise CamoufoxError(
            "too_large",
            f"The answer is over the limit of {limit:,} bytes. Look for a smaller version.",
        )


class Fetcher:
    def __init__(self, guard: Dialer) -> None:
        self._guard = guard
        self._connections: Connections | None = None

    @asynccontextmanager
    async def open(
        self,
        url: str,
        *,
        follow: bool = True,
        trusted: bool = False,
        headers: Mapping[str, str] | None = None,
        cookies: Jar | None = None,
        slot: Slot = nullcontext,
        sites: Sites | None = None,
        check: Callable[[str, int], None] = lambda host, port: None,
    ) -> AsyncIterator[StreamedResponse]:
        """Returns error statuses too. The caller sets the deadline.

        `trusted` lets the origin of `url` be private. That and `headers` are dropped when a
        redirect leaves the origin. `slot` is entered around each request. `check` may refuse
        its host and port, before even the name is looked up.
        """
        if self._connections is None:
            made = await trio.to_thread.run_sync(self._new_connections)
            self._connections = self._connections or made
        here = parse(url)
        hops: list[str] = []
        identified_to: set[str] = set()
        given = _title_case(headers or {})
        # Even with no session: some sites set a cookie and redirect to see whether it comes back.
        jar = {} if cookies is None else cookies
        was_public = False
        while len(hops) <= MAX_REDIRECTS:
            check(here.host, here.port)
            address = URL(here.url)
            if login := login_in(here.url):
                given["Authorization"] = f"Basic {basic_token(login)}"
                here = replace(here, url=without_credentials(here.url))
            hops.append(here.url)
            site = settings_for(sites or {}, here.url) or SiteSettings()
            sent = _encode(
                _title_case(site.headers) | given, cookie_rules.header_for(jar, here.url)
            )
            secure = address.protocol == "https:"
            if any(name in (b"Cookie", b"Authorization") for name, _ in sent):
                identified_to.add(here.url)
            route = await self._guard.route(here.host, here.port, secure=secure, trusted=trusted)
            # As in a tab, a public address may not redirect to a host of `network.allowHosts`.
            is_public = not (trusted or route.needs_allow_hosts)
            if was_public and not is_public:
                raise public_to_private()
            was_public = is_public
            async with (
                slot(here),
                self._connections.exchange(
                    route,
                    (address.pathname + address.search).encode(),
                    sent,
                    owner=cookies,
                    any_certificate=site.insecure_tls,
                ) as exchange,
            ):
                _store_cookies(jar, here.url, exchange.headers)
                named = header_dict(
                    (k.decode("latin-1"), v.decode("latin-1")) for k, v in exchange.headers
                )
                head = Response(
                    here.url, exchange.status, named, b"", hops, identified_to=identified_to
                )
                location = head.location = _location(head, here.url)
                if location is None or not follow:
                    yield StreamedResponse(head, exchange)
                    return
                with trio.move_on_after(_DRAIN_SECONDS), suppress(CamoufoxError):
                    while await exchange.read():
                        pass
            here = _redirect_target(location)
            if URL(here.url).origin != address.origin:
                trusted = False
                given = {}
        raise CamoufoxError(
            "navigation_failed",
            f"The site redirected more than {MAX_REDIRECTS} times. Use another source.",
        )

    def _new_connections(self) -> "Connections":
        from camoufoxd.guard.connections import Connections  # Slow to import.

        return Connections(self._guard, self._fetch_issuer)

    async def _fetch_issuer(self, url: str) -> bytes:
        async with self.open(url, follow=False) as streamed:
            return (await streamed.whole(_MAX_ISSUER_BYTES)).body


def _title_case(headers: Mapping[str, str]) -> dict[str, str]:
    return {name.title(): value.strip() for name, value in headers.items()}


def _encode(given: dict[str, str], cookies: str) -> Headers:
    sent = _DEFAULT_HEADERS | given
    if cookies:
        sent["Cookie"] = "; ".join(filter(None, [given.get("Cookie"), cookies]))
    if any(re.search(r"[\x00-\x08\n-\x1f\x7f]", value) for value in sent.values()):
        raise CamoufoxError(
            "config_error", "A key or header has a line break or control character. Remove it."
        )
    return [(name.encode(), value.encode()) for name, value in sent.items()]


def _store_cookies(jar: Jar, url: str, headers: Headers) -> None:
    lines = [value.decode(errors="replace") for name, value in headers if name == b"set-cookie"]
    for line in lines[: cookie_rules.MAX_FOR_A_DOMAIN]:
        cookie_rules.store(jar, url, line)


def _location(head: Response, base: str) -> str | None:
    if head.status not in _REDIRECTS or not head.headers.get("location"):
        return None
    target = quote(head.headers["location"].encode("latin-1"), safe=string.punctuation)
    if "#" not in target:
        target += URL(base).hash
    # The length comes first, since a very long host takes seconds to parse.
    if len(target) <= MAX_URL_CHARS:
        with suppress(ValueError):
            return URL(target, base).href
    raise CamoufoxError(
        "blocked_url", "The site redirected to an invalid or too long URL. Use another source."
    )


def _redirect_target(location: str) -> Destination:
    # `parse` would take `tel:123` for a host and port, and its advice is for whoever typed the URL.
    if location.startswith(("http://", "https://")):
        with suppress(CamoufoxError):
            return parse(location)
    raise CamoufoxError(
        "blocked_url",
        "The site redirected to a URL that is not http or https, is too long or has an invalid "
        "host. Use another source.",
    )
