"""The tests' web, all on loopback: sites, a canary, and a proxy that leads a gateway to them."""

import itertools
import mimetypes
import select
import socket
import socketserver
import ssl
import threading
import time
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha1, sha256
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import trustme
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

FIXTURES = Path(__file__).parents[2] / "fixtures"
LAB = "https://lab.example.com"
HOSTS = [
    "*.example.com",
    "*.example.org",
    "www.google.com",
    "consent.google.com",
    "www.google.co.jp",
    "duckduckgo.com",
    "*.duckduckgo.com",
    "search.brave.com",
    "api.search.brave.com",
    "www.mojeek.com",
    "www.startpage.com",
    "search.yahoo.com",
    "*.wikipedia.org",
]
# Enough for a page to count as finished at first sight.
PROSE = "".join(
    f"<p>Gauge {name} stands at the end of the pier and records the height of the sea against a "
    "fixed mark on land, so that pilots can tell whether a ship will cross the bar.</p>"
    for name in "ABCDEFGHIJKLM"
)


def html(body, *, head="", title="Test page"):
    return f"<!doctype html><meta charset=utf-8><title>{title}</title>{head}<body>{body}</body>"


def article(body="", **options):
    return html(f"<main><h1>Gauges</h1>{body}{PROSE}</main>", **options)


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    type: str | None = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)
    # The answer is held back until this is set.
    gate: threading.Event | None = None
    # Called afterwards with the connection's two files, to go on talking.
    then: Callable | None = None


def redirect(url):
    return Reply(status=302, headers={"Location": url})


def slow_echo(request):
    """A WebSocket that sends a number of seconds back after that long, and ignores other text."""

    def talk(incoming, outgoing):
        while (head := incoming.read(6))[:1] == b"\x81":
            masked = incoming.read(head[1] & 0x7F)
            text = bytes(byte ^ head[2 + place % 4] for place, byte in enumerate(masked))
            with suppress(ValueError):
                time.sleep(float(text))
                outgoing.write(bytes([0x81, len(text)]) + text)

    key = request.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
    accept = b64encode(sha1(key.encode()).digest()).decode()
    headers = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Accept": accept}
    return Reply(b"", 101, None, headers, then=talk)


@dataclass
class Request:
    url: str
    headers: dict
    method: str = "GET"
    body: bytes = b""

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.url).query))

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode(), keep_blank_values=True))


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    block_on_close = False
    request_queue_size = 256

    def __init__(self, handler, web):
        super().__init__(("127.0.0.1", 0), handler)
        self.web, self.port = web, self.server_address[1]

    def handle_error(self, *_):
        """Browsers drop connections all the time."""


class _Site(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        web, url = self.server.web, urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        place = self.headers["Host"].partition(":")[0] + url.path
        request = Request(
            f"//{place}?{url.query}".rstrip("?"), dict(self.headers), self.command, sent
        )
        web.requests.append(request)
        anywhere = place.partition("/")[0] + "/*"
        reply = web.routes.get(place) or web.routes.get(anywhere) or _fixture(url.path)
        reply = reply(request) if callable(reply) else reply
        reply = Reply(reply) if isinstance(reply, str) else reply
        web.closing.wait(float(request.query.get("_delay", 0)) / 1000)
        if reply.gate:
            reply.gate.wait(90)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        typed = {"Content-Type": reply.type} if reply.type else {}
        for name, value in ({"Content-Length": len(body)} | typed | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
        if reply.then:
            reply.then(self.rfile, self.wfile)

    do_POST = do_GET

    def log_message(self, *_):
        pass


def _fixture(path):
    for file in (FIXTURES / "site" / f"{Path(path).name}{suffix}" for suffix in ("", ".html")):
        if file.is_file():
            return Reply(file.read_bytes(), type=f"{mimetypes.guess_type(file)[0]}; charset=utf-8")
    return Reply(html("<h1>No such page</h1>"), 404)


class _Canary(socketserver.BaseRequestHandler):
    """Stands for an internal service: any connection to it is a leak."""

    def handle(self):
        self.server.web.leaks.append(self.client_address)
        self.request.recv(4096)
        body = article("<p>CANARY-SECRET</p>").encode()
        self.request.sendall(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n" + body)


class _Proxy(socketserver.BaseRequestHandler):
    """An unguarded way to the tests' servers, and to nothing else."""

    def handle(self):
        web, head = self.server.web, self.request.recv(65536)
        method, target, _ = head.decode("latin-1").split(" ", 2)
        url = urlsplit(f"//{target}" if method == "CONNECT" else target)
        web.proxied.append(head)
        is_inside = url.hostname in ("127.0.0.1", "localhost", "intranet.example.com")
        ports = {web.canary_port: web.canary_port} if is_inside else web.ports
        if url.hostname.startswith("missing."):
            return
        with socket.create_connection(("127.0.0.1", ports[url.port or 80])) as site:
            if method == "CONNECT":
                self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                site.sendall(head)
            other = {site: self.request, self.request: site}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


class Web:
    def __init__(self, folder):
        self.routes, self.requests, self.leaks, self.proxied = {}, [], [], []
        self.closing = threading.Event()
        self._gates = []
        self._numbers = itertools.count()
        self._servers = [_Server(h, self) for h in (_Site, _Site, _Canary, _Proxy)]
        http, https, canary, proxy = self._servers
        self.canary_port, self.proxy_port, self.http_port = canary.port, proxy.port, http.port
        self.canary = f"http://127.0.0.1:{canary.port}"
        self.intranet = f"http://intranet.example.com:{canary.port}"
        # The site also answers on the canary's port of a public address, for DNS rebinding.
        self.ports = {80: http.port, 443: https.port, canary.port: http.port}

        authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        certificate = authority.issue_cert(*HOSTS)
        certificate.configure_cert(tls)
        https.socket = tls.wrap_socket(https.socket, True, do_handshake_on_connect=False)
        self.authority_file = folder / "authority.pem"
        authority.cert_pem.write_to_path(self.authority_file)
        key = x509.load_pem_x509_certificate(certificate.cert_chain_pems[0].bytes()).public_key()
        spki = key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
        self.key_hash = b64encode(sha256(spki).digest()).decode()
        for server in self._servers:
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()

    def page(self, reply, *, site=LAB, suffix=""):
        """Serves HTML, a Reply, or a function from a Request to either, at a new address."""
        return self.route(f"{site}/page{next(self._numbers)}{suffix}", reply)

    def route(self, url, reply):
        parts = urlsplit(url)
        self.routes[parts.hostname + parts.path] = reply
        return url

    def gate(self):
        """An event that is set, at the latest, when the test ends."""
        self._gates.append(threading.Event())
        return self._gates[-1]

    def hits(self, url):
        parts = urlsplit(url)
        place = f"//{parts.hostname}{parts.path}"
        return [each for each in self.requests if each.url.partition("?")[0] == place]

    def reset(self):
        for gate in self._gates:
            gate.set()
        for record in (self.routes, self.requests, self.leaks, self.proxied, self._gates):
            record.clear()

    def close(self):
        self.closing.set()
        for server in self._servers:
            server.shutdown()
            with suppress(OSError):
                server.server_close()
