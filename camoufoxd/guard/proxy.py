"""One client of the guard, speaking SOCKS5 or HTTP."""

import re
import socket
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

import h11
import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.guard import socks
from camoufoxd.guard.dialer import Dialer, Endpoint, Link, Route
from camoufoxd.guard.relay import is_upgrade, relay
from camoufoxd.guard.streams import HttpPeer, read_exactly, splice
from camoufoxd.web.addresses import split_port

HANDSHAKE_SECONDS = 10
KEEP_ALIVE_SECONDS = 60

_TLS_HANDSHAKE = b"\x16"
_ABSOLUTE_URI = re.compile(rb"(?:http|ws)://([^/?#]*)/?([^#]*)", re.IGNORECASE)


class Router(Protocol):
    async def __call__(self, host: str, port: int, *, secure: bool) -> Route: ...


class ProxySession:
    def __init__(self, dialer: Dialer, route: Router, client: trio.SocketStream) -> None:
        self._dialer = dialer
        self._route = route
        self._client = client

    async def run(self) -> None:
        with trio.fail_after(HANDSHAKE_SECONDS):
            first = await read_exactly(self._client, 1)
        if first[0] == socks.VERSION:
            await self._serve_socks()
        elif first.isalpha():
            await self._serve_http(first)

    async def _serve_socks(self) -> None:
        client = self._client
        with trio.fail_after(HANDSHAKE_SECONDS):
            (count,) = await read_exactly(client, 1)
            if socks.NO_AUTH not in await read_exactly(client, count):
                await client.send_all(bytes([socks.VERSION, socks.NO_METHOD]))
                return
            await client.send_all(bytes([socks.VERSION, socks.NO_AUTH]))
            command, host, port = await socks.read_message(client)
        if command != socks.CONNECT:
            await client.send_all(socks.message(socks.BAD_COMMAND))
            return
        try:
            route, link = await self._open_tunnel(host, port)
        except CamoufoxError as error:
            code = socks.NOT_ALLOWED if _is_refusal(error) else socks.UNREACHABLE
            await client.send_all(socks.message(code))
            return
        await self._run_tunnel(route, link, socks.message(socks.SUCCEEDED), b"")

    async def _serve_http(self, received: bytes, site: Endpoint | None = None) -> None:
        """`site` is set inside a tunnel, where the client believes it is talking to that site."""
        client = HttpPeer(self._client, h11.SERVER)
        client.state.receive_data(received)
        timeout = HANDSHAKE_SECONDS
        while True:
            with trio.fail_after(timeout):
                request = await client.receive()
            if not isinstance(request, h11.Request):
                return
            if request.method == b"CONNECT" and site is None:
                await self._serve_connect(client, request)
                return
            target = _target(request, site)
            if target is None:
                await _send_status(client, 400)
                return
            try:
                await self._forward(client, request, *target)
            except CamoufoxError as error:
                # For other failures we hang up, since a 502 of ours would be taken for the site's.
                if _is_refusal(error) and site is None:
                    await _send_status(client, 403)
                return
            if client.state.states != {h11.CLIENT: h11.DONE, h11.SERVER: h11.DONE}:
                return
            client.state.start_next_cycle()
            timeout = KEEP_ALIVE_SECONDS

    async def _serve_connect(self, client: HttpPeer, request: h11.Request) -> None:
        host, port = split_port(request.target.decode("latin-1"))
        if port is None:
            await _send_status(client, 400)
            return
        try:
            route, link = await self._open_tunnel(host, port)
        except CamoufoxError as error:
            await _send_status(client, 403 if _is_refusal(error) else 502)
            return
        early, _ = client.state.trailing_data
        await self._run_tunnel(route, link, b"HTTP/1.1 200 Connection established\r\n\r\n", early)

    async def _forward(
        self, client: HttpPeer, request: h11.Request, site: Endpoint, path: bytes
    ) -> None:
        route = await self._route(*site, secure=False)
        # Proxies pass WebSockets only through a tunnel.
        link = await self._dialer.connect(route, plain_http=not is_upgrade(request))
        with self._closing(link):
            if error := await relay(client, request, path, link):
                self._dialer.record_failure(*site, error)

    async def _open_tunnel(self, host: str, port: int) -> tuple[Route, Link | None]:
        """Gives no link yet where the way depends on whether the client goes on to speak TLS."""
        route = await self._route(host, port, secure=port == 443)
        for_tls = self._dialer.policy.upstream_for(route.host, port, route.addresses, secure=True)
        if not route.secure and (route.http_proxy or route.upstream != for_tls):
            return route, None
        return route, await self._dialer.connect(route)

    async def _run_tunnel(
        self, route: Route, link: Link | None, success: bytes, early: bytes
    ) -> None:
        if link is None:
            await self._client.send_all(success)
            success = b""
            with trio.fail_after(KEEP_ALIVE_SECONDS):
                early = early or await read_exactly(self._client, 1)
            if not early.startswith(_TLS_HANDSHAKE):
                await self._serve_http(early, (route.host, route.port))
                return
            route = await self._route(route.host, route.port, secure=True)
            link = await self._dialer.connect(route)
        with self._closing(link):
            if success:
                await self._client.send_all(success)
            if early:
                await link.stream.send_all(early)
            await splice(self._client, link.stream)

    @contextmanager
    def _closing(self, link: Link) -> Iterator[None]:
        try:
            with link:
                yield
        finally:
            if link.cut_by:
                # A reset, since a clean close would pass off half a page as the whole.
                reset = struct.pack("ii", 1, 0)
                self._client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, reset)


def _target(request: h11.Request, site: Endpoint | None) -> tuple[Endpoint, bytes] | None:
    if site is not None:
        return (site, request.target) if request.target.startswith(b"/") else None
    # A bare path is refused, so a web page in some other browser cannot use this port.
    match = _ABSOLUTE_URI.match(request.target)
    if match is None:
        return None
    host, port = split_port(match[1].decode("latin-1"))
    return (host, 80 if port is None else port), b"/" + match[2]


def _is_refusal(error: CamoufoxError) -> bool:
    return error.code != "navigation_failed"


async def _send_status(client: HttpPeer, status: int) -> None:
    # No body, which a browser would show as if it were the page.
    headers = [("Content-Length", "0"), ("Connection", "close")]
    await client.send(h11.Response(status_code=status, headers=headers), h11.EndOfMessage())
