"""The daemon's life: accepting connections, housekeeping, signals and an orderly end."""

import logging
import os
import signal
import socket

import trio

from camoufox_client.paths import peer_uid
from camoufox_client.wire import VERSION
from camoufoxd.daemon import Daemon
from camoufoxd.guard.guard import Guard
from camoufoxd.guard.policy import Policy
from camoufoxd.rpc import systemd
from camoufoxd.rpc.connection import Connection
from camoufoxd.rpc.listener import Listener
from camoufoxd.rpc.locks import AlreadyRunning
from camoufoxd.rpc.upgrade import DRAIN_SECONDS, Install

log = logging.getLogger(__name__)

_HOUSEKEEPING_SECONDS = 2.0
_HEARTBEAT_SECONDS = 15


async def serve(listener: Listener, install: Install) -> bool:
    """Returns True if the daemon's files were upgraded, and the new build is to get the socket."""
    with trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
        async with trio.open_nursery() as parts:
            guard = Guard(Policy.build())
            await parts.start(guard.serve)
            daemon = Daemon(parts, guard, listener, install)
            await daemon.housekeep()
            async with trio.open_nursery() as serving:
                acceptor = _Acceptor(listener, install, daemon, serving)
                serving.start_soon(acceptor.run)
                serving.start_soon(_do_housekeeping, listener, daemon, serving)
                serving.start_soon(_feed_watchdog, daemon)
                serving.start_soon(_send_heartbeats, daemon)
                log.info("camoufoxd %s (pid %d) listens on %s", VERSION, os.getpid(), listener.path)
                systemd.notify("READY=1")
                async for number in signals:
                    if number != signal.SIGHUP:
                        break
                    log.info("Reloading the config")
                    daemon.services.settings.reload()
                    await daemon.housekeep()
                    systemd.notify(f"STATUS={daemon.summary()}")
                serving.cancel_scope.cancel()
            log.info("Stopping")
            systemd.notify("STOPPING=1")
            await daemon.aclose()
            parts.cancel_scope.cancel()
    return acceptor.hands_over


class _Acceptor:
    """Accepts connections until the daemon is outdated. Later ones queue for its successor."""

    def __init__(
        self, listener: Listener, install: Install, daemon: Daemon, serving: trio.Nursery
    ) -> None:
        self._listener = listener
        self._install = install
        self._daemon = daemon
        self._serving = serving
        self._accepting = trio.CancelScope()
        self.hands_over = False

    async def run(self) -> None:
        try:
            with self._accepting:
                await self._accept()
            log.info("Making way for another build, once the calls in flight have ended")
            with trio.move_on_after(DRAIN_SECONDS):
                await self._drain()
            # systemd keeps its own socket, and starts the service again for whoever is queued.
            was_retired = self._accepting.cancel_called
            self.hands_over = not self._listener.is_from_systemd and not was_retired
            self._serving.cancel_scope.cancel()
        finally:
            if not self.hands_over:
                self._listener.stop_listening()

    async def _accept(self) -> None:
        while True:
            await trio.lowlevel.wait_readable(self._listener.socket)
            if self._install.has_changed():
                return
            try:
                client, _ = self._listener.socket.accept()
            except BlockingIOError:
                continue
            except OSError:
                # Out of file descriptors. Calls that end will free some.
                await trio.sleep(0.1)
                continue
            self._serving.start_soon(self._serve_client, client)

    async def _drain(self) -> None:
        # Give the clients that have just connected time to send their requests.
        await trio.sleep(0.1)
        for connection in self._daemon.connections:
            connection.is_closing = True
        self._daemon.services.is_closing.set()
        while any(connection.is_busy for connection in self._daemon.connections):
            await trio.sleep(0.02)

    async def _serve_client(self, client: socket.socket) -> None:
        daemon = self._daemon
        try:
            if (uid := peer_uid(client)) != os.geteuid():
                log.warning("Refused a connection from uid %d", uid)
                return
            with trio.socket.from_stdlib_socket(client) as adopted:
                commands = {
                    "stop": self._serving.cancel_scope.cancel,
                    "retire": self._accepting.cancel,
                }
                connection = Connection(trio.SocketStream(adopted), daemon.dispatcher, commands)
                daemon.connections.add(connection)
                try:
                    await connection.run()
                finally:
                    daemon.connections.remove(connection)
        except Exception:
            log.exception("A connection failed")
        finally:
            client.close()


async def _do_housekeeping(listener: Listener, daemon: Daemon, serving: trio.Nursery) -> None:
    while True:
        await trio.sleep(_HOUSEKEEPING_SECONDS)
        if not listener.has_socket_file():
            # No client could reach this daemon again.
            log.warning("The socket was removed")
            break
        try:
            listener.state_lock.acquire()
            await daemon.housekeep()
        except AlreadyRunning:
            log.warning("Another daemon has taken the state folder")
            break
        except Exception:
            log.exception("Housekeeping failed")
    serving.cancel_scope.cancel()


async def _send_heartbeats(daemon: Daemon) -> None:
    while True:
        await trio.sleep(_HEARTBEAT_SECONDS)
        for connection in daemon.connections:
            connection.heartbeat()


async def _feed_watchdog(daemon: Daemon) -> None:
    while systemd.notify(f"WATCHDOG=1\nSTATUS={daemon.summary()}"):
        await trio.sleep(systemd.watchdog_interval())
