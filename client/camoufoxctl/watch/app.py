"""The web application. It serves the page's files, and passes the page's calls to the daemon."""

import secrets
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec
import trio
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketClose, WebSocketDisconnect

from camoufox_client.aio import exchange
from camoufox_client.declaring import R
from camoufox_client.framing import Exchange, Progress
from camoufox_client.paths import socket_path
from camoufox_client.watching import HAS_BEGUN, Overview, Picture
from camoufox_client.wire import Result

_CALLS: dict[str, type[Result]] = {"overview": Overview, "picture": Picture, "answer": Result}
# With any port, since an SSH tunnel may listen on another.
_HOSTS = ("127.0.0.1", "localhost", "[::1]")
# The page sends something twice a minute, or once from a tab in the background.
_SILENCE_SECONDS = 180
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


async def call_daemon(
    method: str,
    result_type: type[R],
    params: Mapping[str, object],
    progress: Progress | None = None,
    *,
    start: bool = False,
) -> R:
    return await exchange(
        Exchange(method, params, result_type), socket_path(), "watch", progress, start
    )


def create_app(token: str) -> Starlette:
    routes = [
        *(Route(f"/call/{name}", _pass_on, methods=["POST"]) for name in _CALLS),
        WebSocketRoute("/hold/{page_id}", _hold),
        Mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True)),
    ]
    return Starlette(
        routes=[Mount(f"/{token}", routes=routes)], middleware=[Middleware(_Gate, token=token)]
    )


class _Gate:
    """Lets a request in only if its path starts with the token, and it is from our own page."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        if scope["type"] == "websocket" and not self._admits(scope):
            app = WebSocketClose()
        elif scope["type"] == "http" and not self._admits(scope):
            app = PlainTextResponse("Use the whole address that `camoufoxctl watch` printed.", 403)
        await app(scope, receive, send_with_headers)

    def _admits(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        name, _, port = host.rpartition(":")
        is_ours = headers.get("origin") == f"http://{host}"
        # A browser names the origin in every request but a plain GET.
        is_plain = scope.get("method") == "GET" and "origin" not in headers
        given = scope["path"].removeprefix("/").partition("/")[0]
        return (
            (name if port.isdecimal() else host) in _HOSTS
            and (is_ours or is_plain)
            and secrets.compare_digest(given.encode(errors="replace"), self._token)
        )


async def _pass_on(request: Request) -> Response:
    name = request.url.path.rpartition("/")[2]
    try:
        params = msgspec.json.decode(await request.body(), type=dict[str, object])
    except msgspec.DecodeError:
        return PlainTextResponse("Send a JSON object.", 400)
    result = await call_daemon(f"watch.{name}", _CALLS[name], params)
    return Response(msgspec.json.encode(result), media_type="application/json")


async def _hold(socket: WebSocket) -> None:
    """The person has the page for as long as this socket lives, and sends their input over it.

    A result goes back when the takeover has begun, one for each input, and one if it fails.
    """
    page = {"pageId": socket.path_params["page_id"]}

    async def send(result: Result) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):
            await socket.send_text(msgspec.json.encode(result).decode())

    async def on_progress(message: str) -> None:
        if message == HAS_BEGUN:
            await send(Result())

    async def pass_input_on() -> None:
        with suppress(WebSocketDisconnect, trio.TooSlowError, ValueError, KeyError):
            while True:
                with trio.fail_after(_SILENCE_SECONDS):
                    event = await socket.receive_json()
                # An empty message only shows that the page is still there.
                if event:
                    await send(await call_daemon("watch.input", Result, page | {"event": event}))
        nursery.cancel_scope.cancel()

    await socket.accept()
    async with trio.open_nursery() as nursery:
        nursery.start_soon(pass_input_on)
        result = await call_daemon("watch.hold", Result, page, on_progress)
        if result.error:
            await send(result)
        nursery.cancel_scope.cancel()
    with suppress(WebSocketDisconnect, RuntimeError):
        await socket.close()
