"""A client with no manners: JSON lines on a bare socket, as socat would send them."""

import json
import socket


class Raw:
    def __init__(self, daemon):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(60)
        self.socket.connect(str(daemon.socket))
        self.lines = self.socket.makefile("rb")
        self._sent = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.lines.close()
        self.socket.close()

    def send(self, method, **params):
        self._sent += 1
        self._write(id=self._sent, method=method, params=params)
        return self._sent

    def notify(self, method, **params):
        self._write(method=method, params=params)

    def answer(self):
        """The next message that is not a notification."""
        return next(message for message in map(json.loads, self.lines) if "id" in message)

    def _write(self, **members):
        self.socket.sendall(json.dumps({"jsonrpc": "2.0", **members}).encode() + b"\n")
