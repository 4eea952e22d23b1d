"""httpcore's connections, made over the guard's links and kept alive between requests.

httpcore's own pool is not used. It would reuse a connection without a new check of the name, and
it multiplexes HTTP/2, where one cancelled request can break the stream under the others. Here a
connection serves one request at a time, and only for the very route that was just checked.
"""

import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import cache
from typing import Any

import h2.exceptions
import h11
import httpcore
import trio
from cachetools import LRUCache

from camoufoxd.guard.dialer import Dialer, Endpoint, Link, Route, connection_failed
from camoufoxd.guard.streams import STREAM_ERRORS, Headers, start_tls, system_trust

IDLE_SECONDS = 30
MAX_IDLE = 64

# OpenSSL's codes for a chain in which an issuer is missing.
_NO_ISSUER = (2, 20, 21)
# Each holds a copy of the system's authorities.
_MAX_COMPLETED = 16
_NOT_HTTP = (httpcore.ProtocolError, httpcore.ConnectionNotAvailable, h2.exceptions.H2Error)
_FAILURES = (*STREAM_ERRORS, *_NOT_HTTP, ValueError)


class _Backend(httpcore.AsyncNetworkBackend, httpcore.AsyncNetworkStream):
    """Gives httpcore the link that the guard made, whichever host it asks to connect to."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._stream = link.stream
        self._tls: trio.SSLStream[trio.abc.Stream] | None = None

    async def connect_tcp(self, *_: Any, **__: Any) -> httpcore.AsyncNetworkStream:
        return self

    async def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: Any = None
    ) -> httpcore.AsyncNetworkStream:
        self._stream = self._tls = await start_tls(self._stream, self._link.route.host, ssl_context)
        return self

    async def read(self, max_bytes: int, timeout: Any = None) -> bytes:
        return bytes(await self._stream.receive_some(max_bytes))

    async def write(self, buffer: bytes, timeout: Any = None) -> None:
        if buffer:
            await self._stream.send_all(buffer)

    async def aclose(self) -> None:
        self._link.socket.close()

    def get_extra_info(self, info: str) -> Any:
        return self._tls if info == "ssl_object" else None


class Exchange:
    """A response whose headers have arrived. Its body is read as sent, perhaps compressed."""

    def __init__(self, link: Link, response: httpcore.Response) -> None:
        self._link = link
        self._response = response
        self._chunks = response.aiter_stream()
        self.status = response.status
        self.headers = [(name.lower(), value) for name, value in response.headers]
        self.is_complete = False

    async def read(self) -> bytes:
        """Empty at the end."""
        with _translating_errors(self._link):
            async for chunk in self._chunks:
                if chunk:
                    return chunk
        self.is_complete = True
        return b""

    async def end(self) -> None:
        with trio.CancelScope(shield=True), suppress(*_FAILURES):
            if not self.is_complete:
                self._link.socket.close()
                # httpcore's nested generators all end only when an error passes through them.
                async for _ in self._chunks:
                    pass
            await self._response.aclose()


class _Connection:
    def __init__(self, link: Link, trust: ssl.SSLContext | None, owner: object) -> None:
        self.link = link
        self.trust = trust
        self.owner = owner
        scheme = b"https" if link.route.secure else b"http"
        # The host is only a placeholder: the link is made already, and gives the Host header.
        self._origin = httpcore.Origin(scheme, b"checked", link.route.port)
        self.http = httpcore.AsyncHTTPConnection(
            self._origin, trust, http2=True, network_backend=_Backend(link)
        )

    async def get(self, target: bytes, headers: Headers) -> httpcore.Response:
        origin = self._origin
        head = self.link.request(b"GET", target, headers, 443 if self.link.route.secure else 80)
        url = httpcore.URL(
            scheme=origin.scheme, host=origin.host, port=origin.port, target=head.target
        )
        request = httpcore.Request(head.method, url, headers=head.headers.raw_items())
        return await self.http.handle_async_request(request)


class Connections:
    def __init__(self, guard: Dialer, fetch_issuer: Callable[[str], Awaitable[bytes]]) -> None:
        self._guard = guard
        self._fetch_issuer = fetch_issuer
        # For the sites that send only a part of their chain of certificates.
        self._completed_trust: LRUCache[Endpoint, ssl.SSLContext] = LRUCache(_MAX_COMPLETED)
        self._idle: dict[_Connection, trio.CancelScope] = {}

    @asynccontextmanager
    async def exchange(
        self,
        route: Route,
        target: bytes,
        headers: Headers,
        *,
        owner: object,
        any_certificate: bool = False,
    ) -> AsyncIterator[Exchange]:
        """Each `owner` has its own connections, or a site could link two sessions."""
        secure = route.secure
        trust = None
        if secure and any_certificate:
            trust = _unverified_context()
        elif secure:
            completed = self._completed_trust.get((route.host, route.port))
            trust = completed or await system_trust(http2=True)
        reused = self._take_idle(route, trust, owner)
        may_complete = True
        while True:
            connection = reused or _Connection(
                await self._guard.connect(route, plain_http=not secure), trust, owner
            )
            link = connection.link
            exchange = None
            try:
                with _translating_errors(link):
                    try:
                        response = await connection.get(target, headers)
                    except _FAILURES as error:
                        if may_complete and _lacks_issuer(error):
                            may_complete = False
                            if trust := await self._complete_trust(route):
                                continue
                        if not reused or link.cut_by:
                            raise
                        # The site closed the idle connection just as we reused it.
                        reused = None
                        continue
                exchange = Exchange(link, response)
                if exchange.status == 407 and link.forwarder:
                    raise link.forwarder.unauthorized()
                yield exchange
                return
            finally:
                if exchange:
                    await exchange.end()
                if exchange and link.socket.fileno() >= 0 and connection.http.is_available():
                    self._keep_idle(connection)
                else:
                    connection.link.close()

    async def _complete_trust(self, route: Route) -> ssl.SSLContext | None:
        from camoufoxd.guard.intermediates import trust_with_issuers  # Seldom needed.

        # A handshake that failed does not tell the certificate. Nothing is sent on this one.
        with await self._guard.connect(route) as link:
            unverified = await start_tls(link.stream, route.host, _unverified_context())
            certificate = unverified.getpeercert(binary_form=True) or b""
        if trust := await trust_with_issuers(certificate, self._fetch_issuer):
            self._completed_trust[route.host, route.port] = trust
        return trust

    def _take_idle(
        self, route: Route, trust: ssl.SSLContext | None, owner: object
    ) -> _Connection | None:
        for connection in reversed(self._idle):
            is_same_way = connection.link.route == route and connection.trust is trust
            if is_same_way and connection.owner is owner and not connection.link.cut_by:
                self._idle.pop(connection).cancel()
                return connection
        return None

    def _keep_idle(self, connection: _Connection) -> None:
        if len(self._idle) >= MAX_IDLE:
            self._drop(next(iter(self._idle)))
        self._idle[connection] = scope = trio.move_on_after(IDLE_SECONDS)
        trio.lowlevel.spawn_system_task(self._watch, connection, scope)

    def _drop(self, connection: _Connection) -> None:
        self._idle.pop(connection).cancel()
        connection.link.close()

    async def _watch(self, connection: _Connection, scope: trio.CancelScope) -> None:
        """Closes an idle connection once it is old, or the site or the guard has ended it."""
        try:
            with scope, suppress(*_FAILURES):
                if not scope.cancel_called:
                    await trio.lowlevel.wait_readable(connection.link.socket)
        finally:
            if self._idle.get(connection) is scope:
                self._drop(connection)


def _lacks_issuer(error: Exception) -> bool:
    cause = error.__cause__
    return isinstance(cause, ssl.SSLCertVerificationError) and cause.verify_code in _NO_ISSUER


@cache
def _unverified_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    context.set_alpn_protocols(["http/1.1", "h2"])
    return context


@contextmanager
def _translating_errors(link: Link) -> Iterator[None]:
    try:
        yield
    except _FAILURES as error:
        # `describe` recognises a malformed response by h11's exception.
        cause = h11.RemoteProtocolError("") if isinstance(error, _NOT_HTTP) else error
        raise link.cut_by or connection_failed(link.route, cause) from None
