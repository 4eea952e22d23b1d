"""The async client, for trio and asyncio."""

from __future__ import annotations

import inspect
import os
import socket
from collections.abc import Awaitable, Callable, Coroutine, Generator
from contextlib import suppress
from functools import wraps
from typing import Any, Concatenate, Self, TypeVar

import anyio
import anyio.to_thread
from anyio.abc import UNIXSocketStream
from anyio.lowlevel import RunVar

from camoufox_client.client import Client, OpenPage, describe_as
from camoufox_client.connecting import connect, find_socket, is_outdated, try_connect
from camoufox_client.declaring import Awaited, Method, P, Params, R
from camoufox_client.framing import SILENCE_SECONDS, Exchange, Progress, checked, hello
from camoufox_client.methods import METHODS, Methods
from camoufox_client.wire import CamoufoxError, Page

__all__ = ["AsyncClient", "AsyncOpenPage"]

T = TypeVar("T")

# How long a cancelled task waits for its page to close. The daemon closes idle pages later anyway.
_CLOSE_SECONDS = 5
_starting: RunVar[anyio.CapacityLimiter] = RunVar("camoufoxd_starting")


async def exchange(
    call: Exchange[R], path: str, name: str, progress: Progress | None, start: bool
) -> R:
    """As the blocking `exchange`. Cancelling it hangs up, which cancels the call in the daemon."""
    try:
        while True:
            request = hello(name) + call.request()
            with await _connect(path, start) as sock:
                reached = sock.getpeername()
                try:
                    return await _converse(sock, request, call, progress)
                except anyio.BrokenResourceError:
                    call.connection_lost(ConnectionResetError(), reached)
                except (anyio.EndOfStream, TimeoutError) as error:
                    call.connection_lost(error, reached)
    except CamoufoxError as error:
        return call.failed(error)


async def _connect(path: str, start: bool) -> socket.socket:
    # Connecting to a Unix socket never waits. Only starting the daemon needs a thread.
    if not start:
        return connect(path, start=False)
    while is_outdated(found := find_socket(path)) or (sock := try_connect(found)) is None:
        # One thread at a time, so that a burst of calls launches one daemon.
        limiter = _starting.get(anyio.CapacityLimiter(1))
        _starting.set(limiter)
        await anyio.to_thread.run_sync(
            # The thread may be abandoned, so it must not return an open socket.
            lambda: connect(path, start=True).close(),
            abandon_on_cancel=True,
            limiter=limiter,
        )
    return sock


async def _converse(
    sock: socket.socket, request: bytes, call: Exchange[R], progress: Progress | None
) -> R:
    async with await UNIXSocketStream.from_socket(sock) as stream:
        with anyio.fail_after(SILENCE_SECONDS):
            await stream.send(request)
        while True:
            with anyio.fail_after(SILENCE_SECONDS):
                data = await stream.receive(1 << 17)
            messages, result = call.receive(data)
            for message in messages:
                if progress and inspect.isawaitable(reported := progress(message)):
                    await reported
            if result is not None:
                return result


class _Deferring(Client):
    """A client whose methods give a coroutine in place of its result."""

    def _call(self, method: Method[..., R], params: Params) -> Any:
        return self._make(Exchange(method.name, params.to_wire(), method.result))

    async def _make(self, call: Exchange[R]) -> R:
        start = call.method != "status"
        return checked(await exchange(call, self._path, self._name, self._on_progress, start))


def _awaited(
    blocking: Callable[Concatenate[Any, P], T],
) -> Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]:
    """The async twin of a blocking method, so that each signature is written once."""

    @wraps(blocking)
    async def method(self: Any, /, *args: P.args, **options: P.kwargs) -> T:
        deferred: Any = blocking(self._deferring, *args, **options)
        result: T = await deferred
        return result

    return method


def _opening(method: Method[P, Page]) -> Callable[Concatenate[Any, P], _Opening]:
    def function(client: AsyncClient, /, *args: P.args, **options: P.kwargs) -> _Opening:
        params = method.params(*args, **options)
        return _Opening(client, lambda: client._deferring._call(method, params))

    describe_as(function, method)
    return function


class AsyncClient(Methods, Awaited):
    """Calls the daemon, starting it if need be. One client may serve many tasks.

    Its methods are those of `Client`, awaited. `on_progress` may be a plain or an async function.
    """

    def __init__(
        self,
        socket_path: str | os.PathLike[str] | None = None,
        *,
        on_progress: Progress | None = None,
    ) -> None:
        self._deferring = _Deferring(socket_path, on_progress=on_progress)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        """A client holds nothing between calls."""

    # Gives an `AsyncOpenPage`, through `async with` or `await`.
    open = _opening(Methods._open)

    async def close(self, page_id: str) -> None:
        await self._close(page_id)


for _method in METHODS.values():
    setattr(AsyncClient, _method.attribute, _awaited(getattr(Client, _method.attribute)))


class AsyncOpenPage:
    """A page to act on. `opened` is how it first looked; leaving `async with` closes it."""

    def __init__(self, client: AsyncClient, opened: Page) -> None:
        self._client = client
        self._deferring = OpenPage(client._deferring, opened)
        self.opened = opened
        self.page_id = self._deferring.page_id

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            await self.close()
        except CamoufoxError as error:
            if error.code != "tab_not_found":
                raise
        except anyio.get_cancelled_exc_class():
            with anyio.move_on_after(_CLOSE_SECONDS, shield=True), suppress(CamoufoxError):
                await self.close()
            raise

    act = _awaited(OpenPage.act)
    click = _awaited(OpenPage.click)
    double_click = _awaited(OpenPage.double_click)
    right_click = _awaited(OpenPage.right_click)
    hover = _awaited(OpenPage.hover)
    drag = _awaited(OpenPage.drag)
    select = _awaited(OpenPage.select)
    upload = _awaited(OpenPage.upload)
    goto = _awaited(OpenPage.goto)
    back = _awaited(OpenPage.back)
    forward = _awaited(OpenPage.forward)
    reload = _awaited(OpenPage.reload)
    evaluate = _awaited(OpenPage.evaluate)
    ask_person = _awaited(OpenPage.ask_person)
    type = _awaited(OpenPage.type)
    replace = _awaited(OpenPage.replace)
    insert = _awaited(OpenPage.insert)
    resize = _awaited(OpenPage.resize)
    press = _awaited(OpenPage.press)
    scroll = _awaited(OpenPage.scroll)
    wait_for = _awaited(OpenPage.wait_for)
    view = _awaited(OpenPage.view)
    screenshot = _awaited(OpenPage.screenshot)

    async def close(self) -> None:
        await self._client.close(self.page_id)


class _Opening:
    def __init__(self, client: AsyncClient, load: Callable[[], Awaitable[Page]]) -> None:
        self._client = client
        self._load = load

    def __await__(self) -> Generator[Any, None, AsyncOpenPage]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> AsyncOpenPage:
        self._page = AsyncOpenPage(self._client, await self._load())
        return self._page

    async def __aexit__(self, *_: object) -> None:
        await self._page.__aexit__()
