"""A company's own certificate authority, with a browser that has no flag to trust the tests'."""

import os
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from camoufoxd.browser.chromium import executable
from tests.support.chains import Certificate
from tests.support.processes import failure
from tests.support.web import article


class _Page(BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n" + article().encode())


@contextmanager
def serving(contexts):
    """Gives the port of a server that has a certificate for each name."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.sni_callback = lambda connection, name, _: setattr(connection, "context", contexts[name])
    with ThreadingHTTPServer(("127.0.0.1", 0), _Page) as server:
        server.handle_error = lambda *_: None
        server.socket = tls.wrap_socket(server.socket, True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server.server_port
        server.shutdown()


def test_ssl_cert_file_adds_an_authority_and_weakens_no_check(own_daemon, tmp_path):
    company = Certificate("Company")
    sites = {
        "good.example.com": Certificate("good.example.com", company),
        "misnamed.example.com": Certificate("another.example.com", company),
        "expired.example.com": Certificate("expired.example.com", company, days=-1),
        "unknown.example.com": Certificate("unknown.example.com", Certificate("Unknown")),
    }
    bundle = tmp_path / "company ca.pem"
    text = b"# Soci\xe9t\xe9\n" + Certificate("Other").pem + company.pem
    bundle.write_bytes(text.replace(b"\n", b"\r\n"))
    with serving({name: each.server_context(tmp_path) for name, each in sites.items()}) as port:
        daemon = own_daemon(
            {"browser": {"executable": executable.find(None)}},
            SSL_CERT_FILE=os.path.relpath(bundle),
            TEST_PORTS=f'{{"443": {port}}}',
        )
        client = daemon.start().client
        for session in (None, "named"):
            assert client.read("good.example.com", session=session).served_by == "chromium"
        for name, cause in [
            ("misnamed", "another host name"),
            ("expired", "out of date"),
            ("unknown", "SSL_CERT_FILE"),
        ]:
            assert cause in failure(client.read, f"{name}.example.com").message
    stores = [file.read_bytes() for file in daemon.home.rglob("cert9.db")]
    assert not any(company.der in store for store in stores)
