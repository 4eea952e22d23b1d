"""A person at the watch page, as the daemon sees one."""

import socket
from contextlib import contextmanager

from camoufox_client.client import exchange
from camoufox_client.framing import Exchange, checked
from camoufox_client.watching import HAS_BEGUN, Overview, Picture
from camoufox_client.wire import Result
from tests.support.processes import eventually


class Person:
    def __init__(self, daemon, page_id):
        self._path = str(daemon.socket)
        self._page_id = page_id

    def _call(self, name, result=Result, **params):
        call = Exchange(f"watch.{name}", params, result)
        return checked(exchange(call, self._path, "person", None, False))

    def seen(self):
        pages = self._call("overview", Overview).pages
        return next(page for page in pages if page.page_id == self._page_id)

    def look(self):
        return self._call("picture", Picture, pageId=self._page_id)

    def send(self, kind, **fields):
        self._call("input", pageId=self._page_id, event={"type": kind, **fields})

    def click(self, x, y):
        for phase in ("down", "up"):
            self.send("mouse", phase=phase, x=x, y=y, button="left")

    def press(self, *keys):
        for key in keys:
            self.send("key", key=key)

    def answer(self, outcome="done"):
        self._call("answer", pageId=self._page_id, outcome=outcome)
        eventually(lambda: not self.seen().is_held)

    @contextmanager
    def holding(self):
        """Leaving the block hangs up, as a closed tab does."""
        call = Exchange("watch.hold", {"pageId": self._page_id}, Result)
        with socket.socket(socket.AF_UNIX) as sock:
            sock.settimeout(30)
            sock.connect(self._path)
            sock.sendall(call.request())
            assert call.receive(sock.recv(1 << 16)) == ([HAS_BEGUN], None)
            eventually(lambda: self.look().image)
            yield self
        eventually(lambda: not self.seen().is_held)
