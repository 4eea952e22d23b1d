"""The daemon's life: accepting connections, housekeeping, signals and an orderly end."""

import logging
import os
import signal
import socket

import trio

from camoufox_client.paths import peer_uid
from camoufox_client.wire import VERSION
from camoufoxd import systemd
from camoufoxd.daemon import Daemon
from camoufoxd.guard.guard import Guard
from camoufoxd.guard.policy import Policy
from camoufoxd.listener import Claim
from camoufoxd.rpc import Connection

log = logging.getLogger(__name__)

_TIDY_SECONDS = 2.0
_HEARTBEAT_SECONDS = 15


async def serve(claim: Claim) -> None:
    with trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
        async with trio.open_nursery() as parts:
            guard = Guard(Policy.build())
            await parts.start(guard.serve)
            daemon = Daemon(parts, guard, claim.path)
            await daemon.tidy()
            async with trio.open_nursery() as serving:
                serving.start_soon(_accept, claim, daemon, serving)
                serving.start_soon(_keep_house, claim, daemon, serving)
                serving.start_soon(_feed_watchdog, daemon)
                serving.start_soon(_send_heartbeats, daemon)
                log.info("camoufoxd %s (pid %d) listens on %s", VERSION, os.getpid(), claim.path)
                systemd.notify("READY=1")
                async for number in signals:
                    if number != signal.SIGHUP:
                        break
                    log.info("Reloading the config")
                    daemon.settings.reload()
                    await daemon.tidy()
                    systemd.notify(f"STATUS={daemon.summary()}")
                serving.cancel_scope.cancel()
            log.info("Stopping")
            systemd.notify("STOPPING=1")
            await daemon.browsers.aclose()
            parts.cancel_scope.cancel()


async def _accept(claim: Claim, daemon: Daemon, serving: trio.Nursery) -> None:
    try:
        while True:
            await trio.lowlevel.wait_readable(claim.socket)
            try:
                client, _ = claim.socket.accept()
            except BlockingIOError:
                continue
            except OSError:
                # Out of descriptors, which passes as calls end.
                await trio.sleep(0.1)
                continue
            serving.start_soon(_serve_client, client, daemon, serving.cancel_scope)
    finally:
        claim.stop_listening()


async def _serve_client(client: socket.socket, daemon: Daemon, serving: trio.CancelScope) -> None:
    try:
        if (uid := peer_uid(client)) != os.geteuid():
            log.warning("Refused a connection from uid %d", uid)
            return
        with trio.socket.from_stdlib_socket(client) as adopted:
            connection = Connection(trio.SocketStream(adopted), daemon.methods, serving.cancel)
            daemon.connections.add(connection)
            try:
                await connection.run()
            finally:
                daemon.connections.remove(connection)
    except Exception:
        log.exception("A connection failed")
    finally:
        client.close()


async def _keep_house(claim: Claim, daemon: Daemon, serving: trio.Nursery) -> None:
    while claim.is_intact():
        await trio.sleep(_TIDY_SECONDS)
        try:
            await daemon.tidy()
        except Exception:
            log.exception("Housekeeping failed")
    # No client could ever reach this daemon again, not even to stop it.
    log.warning("The socket was removed")
    serving.cancel_scope.cancel()


async def _send_heartbeats(daemon: Daemon) -> None:
    while True:
        await trio.sleep(_HEARTBEAT_SECONDS)
        for connection in daemon.connections:
            connection.heartbeat()


async def _feed_watchdog(daemon: Daemon) -> None:
    while systemd.notify(f"WATCHDOG=1\nSTATUS={daemon.summary()}"):
        await trio.sleep(systemd.feeding_interval())
