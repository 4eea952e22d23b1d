"""Byte-level plumbing that the proxy, its upstreams and the fetcher share."""

import os
import ssl
import sys
from collections.abc import Sequence
from functools import cache

import h11
import trio
import truststore

READ_SIZE = 256 * 1024
# Chromium's limit; some sites send tens of kilobytes of cookies and security policy.
MAX_HEAD_BYTES = 256 * 1024
NEXT_ADDRESS_SECONDS = 0.25
HALF_CLOSED_SECONDS = 30

Headers = list[tuple[bytes, bytes]]
# What a peer can cause by hanging up or talking nonsense.
STREAM_ERRORS = (trio.BrokenResourceError, trio.ClosedResourceError, h11.ProtocolError, OSError)


class HttpPeer:
    """HTTP/1.1 events over a stream, in the role given."""

    def __init__(self, stream: trio.abc.Stream, role: type[h11.CLIENT] | type[h11.SERVER]) -> None:
        self.stream = stream
        self.state = h11.Connection(role, max_incomplete_event_size=MAX_HEAD_BYTES)

    async def send(self, *events: h11.Event) -> None:
        if data := b"".join(self.state.send(event) or b"" for event in events):
            await self.stream.send_all(data)

    async def receive(self) -> object:
        while (event := self.state.next_event()) is h11.NEED_DATA:
            self.state.receive_data(bytes(await self.stream.receive_some(READ_SIZE)))
        return event

    async def final_response(self) -> h11.Response:
        while isinstance(event := await self.receive(), h11.InformationalResponse):
            pass
        if not isinstance(event, h11.Response):
            raise trio.BrokenResourceError("no HTTP response")
        return event


async def read_exactly(stream: trio.abc.ReceiveStream, count: int) -> bytes:
    data = b""
    while len(data) < count:
        chunk = await stream.receive_some(count - len(data))
        if not chunk:
            raise trio.BrokenResourceError("closed during a handshake")
        data += chunk
    return data


async def connect_address(address: str, port: int) -> trio.SocketStream:
    """The one place where the guard opens a socket. Trio turns TCP_NODELAY on."""
    family = trio.socket.AF_INET6 if ":" in address else trio.socket.AF_INET
    sock = trio.socket.socket(family)
    try:
        await sock.connect((address, port))
        return trio.SocketStream(sock)
    except BaseException:
        sock.close()
        raise


async def connect_any(addresses: Sequence[str], port: int) -> trio.SocketStream:
    """Happy eyeballs. Trio's own takes a name, and would look it up a second time."""
    connected: list[trio.SocketStream] = []
    errors: list[OSError] = []

    async def attempt(address: str, failed: trio.Event) -> None:
        try:
            connected.append(await connect_address(address, port))
            nursery.cancel_scope.cancel()
        except OSError as error:
            errors.append(error)
            failed.set()

    try:
        async with trio.open_nursery() as nursery:
            for address in addresses:
                failed = trio.Event()
                nursery.start_soon(attempt, address, failed)
                with trio.move_on_after(NEXT_ADDRESS_SECONDS):
                    await failed.wait()
        if connected:
            return connected.pop(0)
    finally:
        for spare in connected:
            spare.socket.close()
    # A refusal says more than "no route", which is all that IPv6 gives on many networks.
    raise next((e for e in errors if isinstance(e, ConnectionRefusedError)), errors[0])


async def splice(one: trio.abc.Stream, other: trio.abc.Stream) -> None:
    """Copies both ways until both have ended, one breaks, or one has ended and the other idles."""
    half_closed = False

    async def pump(source: trio.abc.Stream, sink: trio.abc.Stream) -> None:
        nonlocal half_closed
        try:
            while data := await source.receive_some(READ_SIZE):
                await sink.send_all(data)
                if half_closed:
                    scope.deadline = trio.current_time() + HALF_CLOSED_SECONDS
            half_closed = True
            scope.deadline = trio.current_time() + HALF_CLOSED_SECONDS
            if isinstance(sink, trio.abc.HalfCloseableStream):
                await sink.send_eof()
        except STREAM_ERRORS:
            scope.cancel()

    async with trio.open_nursery() as nursery:
        scope = nursery.cancel_scope
        nursery.start_soon(pump, one, other)
        await pump(other, one)


async def system_trust(*, http2: bool = False) -> ssl.SSLContext:
    # Loading the store takes tens of milliseconds the first time.
    return await trio.to_thread.run_sync(
        _system_trust, os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"), http2
    )


async def start_tls(
    stream: trio.abc.Stream, host: str, context: ssl.SSLContext | None = None
) -> trio.SSLStream[trio.abc.Stream]:
    context = context or await system_trust()
    secured = trio.SSLStream(stream, context, server_hostname=host, https_compatible=True)
    await secured.do_handshake()
    return secured


def describe(error: BaseException) -> str:
    """Why a connection failed. It never quotes the peer, whose text is untrusted."""
    cause = error.__cause__ or error
    if isinstance(cause, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({cause.verify_message.rstrip('.')})"
    if isinstance(cause, ssl.SSLError):
        return "TLS could not be agreed"
    if isinstance(error, h11.ProtocolError):
        return "its answer was cut short or was not HTTP"
    if isinstance(error, trio.TooSlowError):
        return "it did not answer in time"
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno).lower()
    return "the connection was lost"


@cache
def _system_trust(cert_file: str | None, cert_dir: str | None, http2: bool) -> ssl.SSLContext:
    paths = ssl.get_default_verify_paths()
    openssl_has_store = sys.platform != "darwin" and (paths.cafile or paths.capath)
    context: ssl.SSLContext
    if cert_file or cert_dir or openssl_has_store:
        context = ssl.create_default_context()
        # Python 3.13 turns this on; browsers accept the company CAs that it rejects.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    else:
        # Knows the macOS keychain and each distribution's bundle, but reloads for each connection.
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.set_alpn_protocols(["http/1.1", "h2"] if http2 else ["http/1.1"])
    return context
