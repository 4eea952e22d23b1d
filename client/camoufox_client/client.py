"""The blocking client."""

from __future__ import annotations

import os
import socket
from collections.abc import Callable, Sequence
from typing import Any, Concatenate, Self

from camoufox_client import paths
from camoufox_client.connecting import connect
from camoufox_client.declaring import LazySignature, Method, P, Params, R
from camoufox_client.framing import Exchange, Progress, checked, hello
from camoufox_client.methods import METHODS, Methods
from camoufox_client.wire import CamoufoxError, Dialog, Page


def exchange(call: Exchange[R], path: str, name: str, progress: Progress | None, start: bool) -> R:
    """Makes a call on a connection of its own. Failures come back as results.

    Connecting costs microseconds, and with it threads share nothing, a restart needs no
    handling, and an interrupted call is cancelled by hanging up.
    """
    return exchange_over(lambda: connect(path, start=start), lambda: hello(name), call, progress)


def exchange_over(
    connection: Callable[[], socket.socket],
    greeting: Callable[[], bytes],
    call: Exchange[R],
    progress: Progress | None,
) -> R:
    """Takes a new connection for each attempt."""
    try:
        while True:
            request = call.request()
            with connection() as sock:
                reached = sock.getpeername()
                try:
                    # The greeting is made while the daemon accepts the connection.
                    return _converse(sock, greeting() + request, call, progress)
                except (ConnectionError, EOFError, TimeoutError) as error:
                    call.connection_lost(error, reached)
    except CamoufoxError as error:
        return call.failed(error)


def _converse(
    sock: socket.socket, request: bytes, call: Exchange[R], progress: Progress | None
) -> R:
    sock.sendall(request)
    while True:
        messages, result = call.receive(sock.recv(1 << 17))
        if progress:
            for message in messages:
                progress(message)
        if result is not None:
            return result


def describe_as(function: Any, method: Method[..., Any], without: str = "") -> None:
    """Gives a generated function its name, docstring and signature, for `help` and `inspect`."""
    function.__name__ = function.__qualname__ = method.name
    function.__doc__ = f"{method.summary}."
    function.__wrapped__ = LazySignature(method.params, without=without)


def _calling(method: Method[..., Any]) -> Callable[..., Any]:
    def function(client: Client, /, *args: Any, **options: Any) -> Any:
        return client._call(method, method.params(*args, **options))

    describe_as(function, method)
    return function


def _opening(method: Method[P, Page]) -> Callable[Concatenate[Any, P], OpenPage]:
    def function(client: Client, /, *args: P.args, **options: P.kwargs) -> OpenPage:
        return OpenPage(client, client._call(method, method.params(*args, **options)))

    describe_as(function, method)
    return function


def _on_this_page(method: Method[Concatenate[str, P], R]) -> Callable[Concatenate[Any, P], R]:
    def function(page: OpenPage, /, *args: P.args, **options: P.kwargs) -> R:
        return page._client._call(method, method.params(page.page_id, *args, **options))

    describe_as(function, method, without="page_id")
    return function


class Client(Methods):
    """Calls the daemon, starting it if need be. One client may serve many threads.

    Every method returns a typed result or raises `CamoufoxError`.
    """

    def __init__(
        self,
        socket_path: str | os.PathLike[str] | None = None,
        *,
        on_progress: Progress | None = None,
    ) -> None:
        self._path = paths.absolute(os.fspath(socket_path or paths.socket_path()))
        self._name = os.urandom(8).hex()
        self._on_progress = on_progress

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """A client holds nothing between calls."""

    open = _opening(Methods._open)

    def close(self, page_id: str) -> None:
        self._close(page_id)

    def _call(self, method: Method[..., R], params: Params) -> R:
        call = Exchange(method.name, params.to_wire(), method.result)
        # Asking for the status must not start a daemon.
        start = method.name != "status"
        return checked(exchange(call, self._path, self._name, self._on_progress, start))


for _method in METHODS.values():
    setattr(Client, _method.attribute, _calling(_method))


class OpenPage:
    """A page to act on. `opened` is how it first looked; leaving the `with` block closes it."""

    def __init__(self, client: Client, opened: Page) -> None:
        self._client = client
        self.opened = opened
        self.page_id = opened.page_id or ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.close()
        except CamoufoxError as error:
            if error.code != "tab_not_found":
                raise

    # The async page borrows these methods, so each must return what `_call` gives, untouched.
    act = _on_this_page(Methods.act)
    view = _on_this_page(Methods.view)
    screenshot = _on_this_page(Methods.screenshot)

    def click(self, target: str, *, dialog: Dialog | None = None, text: str | None = None) -> Page:
        return self.act("click", target=target, dialog=dialog, text=text)

    def double_click(self, target: str) -> Page:
        return self.act("double_click", target=target)

    def right_click(self, target: str) -> Page:
        return self.act("right_click", target=target)

    def hover(self, target: str) -> Page:
        return self.act("hover", target=target)

    def drag(self, target: str, to: str) -> Page:
        return self.act("drag", target=target, to=to)

    def type(self, target: str, text: str | None = None, *, secret: str | None = None) -> Page:
        return self.act("type", target=target, text=text, secret=secret)

    def replace(self, target: str, find: str, text: str) -> Page:
        return self.act("replace", target=target, find=find, text=text)

    def insert(self, text: str, *, target: str | None = None) -> Page:
        return self.act("insert", target=target, text=text)

    def select(self, target: str, values: Sequence[str]) -> Page:
        return self.act(
            "select", target=target, values=[values] if isinstance(values, str) else values
        )

    def upload(self, target: str, files: Sequence[str | os.PathLike[str]]) -> Page:
        return self.act("upload", target=target, files=files)

    def press(self, key: str, *, target: str | None = None) -> Page:
        return self.act("press", key=key, target=target)

    def scroll(self, direction: str | None = None, *, target: str | None = None) -> Page:
        return self.act("scroll", text=direction, target=target)

    def wait_for(self, target: str, *, timeout_ms: int | None = None) -> Page:
        return self.act("wait_for", target=target, timeout_ms=timeout_ms)

    def goto(self, url: str) -> Page:
        return self.act("goto", text=url)

    def back(self) -> Page:
        return self.act("back")

    def forward(self) -> Page:
        return self.act("forward")

    def reload(self, *, fresh: bool = False) -> Page:
        return self.act("reload", fresh=fresh)

    def resize(self, screen: str) -> Page:
        return self.act("resize", text=screen)

    def evaluate(self, script: str) -> Page:
        return self.act("evaluate", text=script)

    def ask_person(self, reason: str, *, timeout_ms: int | None = None) -> Page:
        return self.act("ask_person", text=reason, timeout_ms=timeout_ms)

    def close(self) -> None:
        self._client.close(self.page_id)
