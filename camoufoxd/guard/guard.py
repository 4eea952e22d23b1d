"""The proxy on loopback through which browsers reach the dialer."""

import logging
import os
import socket
from collections.abc import Mapping
from functools import partial

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.guard.callers import is_another_user
from camoufoxd.guard.dialer import Dialer, Route
from camoufoxd.guard.policy import Policy, outside_sites, public_to_private
from camoufoxd.guard.proxy import ProxySession
from camoufoxd.guard.session_access import SessionAccess
from camoufoxd.guard.streams import STREAM_ERRORS
from camoufoxd.web.addresses import canonical_host

log = logging.getLogger(__name__)

ACCEPT_RETRY_SECONDS = 0.1
_EXPECTED = (*STREAM_ERRORS, trio.TooSlowError, CamoufoxError)


class _Listener:
    def __init__(self, port: int) -> None:
        bound = socket.create_server(("127.0.0.1", port), backlog=socket.SOMAXCONN)
        self.port: int = bound.getsockname()[1]
        self.socket = trio.socket.from_stdlib_socket(bound)
        self.scope = trio.CancelScope()
        # Set if it is the port of a named session.
        self.access: SessionAccess | None = None


class Guard(Dialer):
    # Both are set once `serve` has started.
    port: int
    _nursery: trio.Nursery

    def __init__(self, policy: Policy) -> None:
        super().__init__(policy)
        self._gateway_listener: _Listener | None = None
        # The tabs that show a page of an allowed private host. While there is none, the browser
        # may not reach such hosts, since only a public page could be asking.
        self.tabs_on_allowed_hosts: set[object] = set()
        self._session_policies: Mapping[str, Policy] = {}
        self._sessions: set[SessionAccess] = set()

    async def serve(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        async with trio.open_nursery() as self._nursery:
            self.port = self._listen(0).port
            task_status.started()

    def limit_sessions(self, policies: Mapping[str, Policy]) -> None:
        self._session_policies = policies
        for access in self._sessions:
            access.apply(policies.get(access.name))

    async def serve_session(self, name: str, task_status: trio.TaskStatus[SessionAccess]) -> None:
        """Serves a named session's own ports, until it is cancelled."""
        requests, websockets = self._listen(0), self._listen(0)
        policy = self._session_policies.get(name)
        access = SessionAccess(name, requests.port, websockets.port, policy)
        requests.access = websockets.access = access
        self._sessions.add(access)
        try:
            task_status.started(access)
            with access.scope:
                await trio.sleep_forever()
        finally:
            self._sessions.remove(access)
            self._close(requests)
            self._close(websockets)

    async def listen_on(self, port: int | None) -> None:
        """Serves, moves or drops the extra listener of `network.guardPort`."""
        await trio.lowlevel.checkpoint()
        old = self._gateway_listener
        if port == (old.port if old else None):
            return
        try:
            self._gateway_listener = None if port is None else self._listen(port)
        except OSError as error:
            raise CamoufoxError(
                "config_error",
                f"network.guardPort: cannot listen on 127.0.0.1:{port} "
                f"({os.strerror(error.errno or 0).lower()}). Free that port or choose another.",
            ) from None
        if old:
            self._close(old)

    def _listen(self, port: int) -> _Listener:
        listener = _Listener(port)
        self._own_ports.add(listener.port)
        self._nursery.start_soon(self._accept, listener)
        return listener

    def _close(self, listener: _Listener) -> None:
        """Frees the port at once, and ends the connections that came through it."""
        listener.scope.cancel()
        listener.socket.close()
        self._own_ports.discard(listener.port)

    async def _accept(self, listener: _Listener) -> None:
        with listener.socket, listener.scope:
            async with trio.open_nursery() as sessions:
                while True:
                    try:
                        client, peer = await listener.socket.accept()
                    except OSError:
                        # Out of descriptors, or the client has already left. Neither lasts.
                        await trio.sleep(ACCEPT_RETRY_SECONDS)
                    else:
                        sessions.start_soon(self._serve_client, client, peer, listener)

    async def _route_for_a_page(
        self, listener: _Listener, host: str, port: int, *, secure: bool
    ) -> Route:
        """Tabs check which frame makes each request, but do not see WebSockets or workers."""
        if access := listener.access:
            is_websocket = listener.port == access.websocket_port
            if not access.may_connect(
                canonical_host(host) or host, port, is_websocket=is_websocket
            ):
                raise outside_sites(host, port)
        route = await self.route(host, port, secure=secure)
        if route.needs_allow_hosts and not self.tabs_on_allowed_hosts:
            self.record_failure(host, port, public_to_private())
            raise public_to_private()
        return route

    async def _serve_client(
        self, client: trio.socket.SocketType, peer: tuple[str, int], listener: _Listener
    ) -> None:
        access = listener.access
        connections = access.connections if access else set()
        with client, trio.CancelScope() as connection:
            connections.add(connection)
            stream = trio.SocketStream(client)
            try:
                # The port of `network.guardPort` is for a gateway, which may run as another user.
                if listener.port != self.port and not access:
                    await ProxySession(self, self.route, stream).run()
                elif not is_another_user(peer, listener.port):
                    await ProxySession(
                        self, partial(self._route_for_a_page, listener), stream
                    ).run()
            except* _EXPECTED:
                pass
            except* Exception:
                log.exception("A connection through the guard failed unexpectedly")
            finally:
                connections.remove(connection)
