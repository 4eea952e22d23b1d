"""A small internet on loopback: its DNS, its sites, and proxies to put in front of them."""

import errno
import socket
import ssl
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import h11
import trio

from camoufoxd.guard import socks, streams
from camoufoxd.guard.streams import STREAM_ERRORS, HttpPeer, read_exactly, splice

# Never dialled: `World.connect` stands in for the route there.
PUBLIC = "93.184.215.14"
OTHER_PUBLIC = "93.184.215.15"

connect_for_real = streams.connect_address
Answer = bytes | Callable[[trio.abc.Stream], Awaitable[None]]


def response(body: bytes = b"hello", status: int = 200, **headers: str) -> bytes:
    fields = {"content_length": str(len(body))} | headers
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in fields.items())
    return f"HTTP/1.1 {status} X\r\n{lines}\r\n".encode() + body


def redirect(location: str, **headers: str) -> bytes:
    return response(b"", 302, location=location, **headers)


async def echo(stream: trio.abc.Stream) -> None:
    async for data in stream:
        await stream.send_all(data)


async def switch_to_echo(stream: trio.abc.Stream) -> None:
    await stream.send_all(b"HTTP/1.1 101 X\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\nhi")
    await echo(stream)


@dataclass
class Seen:
    method: str
    target: str
    headers: dict[str, str]
    body: bytes = b""


@dataclass
class Server:
    port: int = 0
    connections: int = 0
    seen: list[Seen] = field(default_factory=list)
    answers: dict[str, Answer] = field(default_factory=dict)


class Dns(trio.abc.HostnameResolver):
    def __init__(self) -> None:
        self.names: dict[str, list[str]] = {"site.test": [PUBLIC], "other.test": [OTHER_PUBLIC]}
        self.asked: list[str] = []

    async def getaddrinfo(self, host, port, family=0, type=0, proto=0, flags=0):
        name = host.decode()
        self.asked.append(name)
        if name.endswith(".stuck.test"):
            # As a real lookup that hangs does, hold a slot of the shared thread limiter.
            async with trio.to_thread.current_default_thread_limiter():
                await trio.sleep_forever()
        if name not in self.names:
            raise socket.gaierror(socket.EAI_NONAME, "no such name")
        return [(0, type, 0, "", (address, port)) for address in self.names[name]]

    async def getnameinfo(self, sockaddr, flags):
        raise AssertionError("nothing needs a reverse lookup")


class World:
    def __init__(self, nursery: trio.Nursery) -> None:
        self.nursery = nursery
        self.dns = Dns()
        self.dialled: list[tuple[str, int]] = []
        self.routes: dict[tuple[str, int], int] = {}
        self.silent: set[str] = set()

    async def connect(self, address: str, port: int) -> trio.SocketStream:
        """Reaches this test's own servers and nothing else, whatever the guard asks for."""
        self.dialled.append((address, port))
        if address in self.silent:
            await trio.sleep_forever()
        if (address, port) not in self.routes:
            raise ConnectionRefusedError(errno.ECONNREFUSED, "refused")
        return await connect_for_real("127.0.0.1", self.routes[address, port])

    async def serve(self, handler, at=None, tls: ssl.SSLContext | None = None) -> Server:
        server = Server()

        async def accept(tcp: trio.SocketStream) -> None:
            server.connections += 1
            stream = tcp
            if tls:
                stream = trio.SSLStream(tcp, tls, server_side=True, https_compatible=True)
            try:
                await handler(server, stream)
            except* STREAM_ERRORS:
                pass

        (listener,) = await trio.open_tcp_listeners(0, host="127.0.0.1")
        await self.nursery.start(trio.serve_listeners, accept, [listener])
        server.port = listener.socket.getsockname()[1]
        self.routes[at or ("127.0.0.1", server.port)] = server.port
        return server

    async def site(self, at=None, tls=None) -> Server:
        return await self.serve(_answer_request, at, tls)

    async def echo(self, at=None) -> Server:
        return await self.serve(lambda _, stream: echo(stream), at)

    async def http_proxy(self, behind: Server | None = None, tls=None) -> Server:
        """Answers absolute-URI requests itself, and joins every tunnel to `behind`."""

        async def tunnel(stream: trio.abc.Stream) -> None:
            await stream.send_all(b"HTTP/1.1 200 OK\r\n\r\n")
            await _join(stream, behind)

        proxy = await self.site(tls=tls)
        proxy.answers["CONNECT"] = tunnel
        return proxy

    async def socks_proxy(self, behind: Server | None, login: bytes | None = None) -> Server:
        async def handle(server: Server, stream: trio.abc.Stream) -> None:
            _, count = await read_exactly(stream, 2)
            methods = await read_exactly(stream, count)
            wanted = 2 if login else 0
            await stream.send_all(bytes([5, wanted if wanted in methods else 0xFF]))
            if login:
                accepted = await stream.receive_some() == login
                await stream.send_all(b"\x01\x00" if accepted else b"\x01\x01")
            _, host, port = await socks.read_message(stream)
            server.seen.append(Seen("CONNECT", f"{host}:{port}", {}))
            await stream.send_all(bytes([5, 0 if behind else 5, 0, 1, 0, 0, 0, 0, 0, 0]))
            await _join(stream, behind)

        return await self.serve(handle)


async def _join(stream: trio.abc.Stream, server: Server | None) -> None:
    if server:
        async with await connect_for_real("127.0.0.1", server.port) as onward:
            await splice(stream, onward)


async def _answer_request(server: Server, stream: trio.abc.Stream) -> None:
    peer = HttpPeer(stream, h11.SERVER)
    request = await peer.receive()
    if not isinstance(request, h11.Request):
        return
    headers = {name.decode(): value.decode() for name, value in request.headers}
    seen = Seen(request.method.decode(), request.target.decode(), headers)
    while isinstance(event := await peer.receive(), h11.Data):
        seen.body += event.data
    server.seen.append(seen)
    answer = server.answers.get(seen.target, server.answers.get(seen.method, response()))
    await (stream.send_all(answer) if isinstance(answer, bytes) else answer(stream))


class Client:
    """A browser's end of one connection to the guard, with the bytes spelled out."""

    def __init__(self, stream: trio.SocketStream) -> None:
        self.stream = stream

    async def socks(self, host: str | bytes, port: int, command: int = 1) -> int:
        """A string is sent as a name, bytes as an address. Returns the reply's code."""
        await self.stream.send_all(b"\x05\x01\x00")
        assert await read_exactly(self.stream, 2) == b"\x05\x00"
        if isinstance(host, str):
            target = bytes([3, len(host.encode())]) + host.encode()
        else:
            target = bytes([1 if len(host) == 4 else 4]) + host
        await self.stream.send_all(bytes([5, command, 0]) + target + port.to_bytes(2))
        return (await read_exactly(self.stream, 10))[1]

    async def ask(self, line: str, *headers: str, body: bytes = b"") -> int | None:
        """Returns the status, having read the head alone; None if the guard hung up."""
        if not any(header.startswith("Host:") for header in headers):
            headers = ("Host: site.test", *headers)
        await self.stream.send_all(
            "\r\n".join([f"{line} HTTP/1.1", *headers, "\r\n"]).encode() + body
        )
        self.head = b""
        try:
            while not self.head.endswith(b"\r\n\r\n"):
                self.head += await read_exactly(self.stream, 1)
        except trio.BrokenResourceError:
            return None
        return int(self.head.split()[1])

    async def read(self, count: int) -> bytes:
        return await read_exactly(self.stream, count)

    async def echoes(self) -> bool:
        try:
            await self.stream.send_all(b"\x16ping")
            return await self.read(5) == b"\x16ping"
        except trio.BrokenResourceError:
            return False

    async def rest(self) -> bytes:
        return b"".join([bytes(chunk) async for chunk in self.stream])
