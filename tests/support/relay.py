"""Passes the daemon's calls on to the real gateway, noting them, and spoils some on request."""

import json
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import httpx


@dataclass
class Call:
    # "evaluate" for a tab's own routes, else such as "POST /tabs".
    route: str
    fields: dict
    began: float
    ended: float = float("inf")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        relay, url = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        parts = url.path.split("/")
        is_tabs_own = len(parts) == 4 and self.command != "DELETE"
        route = parts[3] if is_tabs_own else f"{self.command} /{parts[1]}"
        call = Call(
            route, json.loads(body) if body else dict(parse_qsl(url.query)), time.monotonic()
        )
        relay.calls.append(call)
        answer = relay.script and relay.script(call)
        if answer is None:
            real = relay.client.request(self.command, self.path, content=body)
            answer = real.status_code, real.json()
            if relay.rewrite:
                relay.rewrite(call, answer[1])
        call.ended = time.monotonic()
        if answer is not Relay.HANG_UP:
            status, fields = answer if isinstance(answer, tuple) else (200, answer)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(fields).encode())

    do_POST = do_DELETE = do_GET

    def log_message(self, *_):
        pass


class Relay(ThreadingHTTPServer):
    HANG_UP = object()
    request_queue_size = 128

    def __init__(self, gateway_url):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.client = httpx.Client(
            base_url=gateway_url,
            headers={"Content-Type": "application/json"},
            timeout=70,
            trust_env=False,
            limits=httpx.Limits(keepalive_expiry=1),
        )
        self.calls = []
        # Answers a call in the gateway's place, or returns None to pass it on.
        self.script = None
        # Edits the gateway's answer in place.
        self.rewrite = None
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        self.client.close()

    def handle_error(self, *_):
        """The daemon may hang up first."""

    def has_been_waiting(self, route, seconds):
        now = time.monotonic()
        return any(c.route == route and c.began + seconds < now < c.ended for c in self.calls)

    def most_at_once(self, route):
        calls = [call for call in self.calls if call.route == route]
        return max(sum(b.began <= a.began < b.ended for b in calls) for a in calls)
