"""The `camoufoxd` command."""

import argparse
import logging
import os
import resource
import sys
from contextlib import suppress

from camoufox_client.connecting import ALREADY_RUNNING, find_socket
from camoufox_client.paths import absolute, log_path, socket_path
from camoufox_client.wire import VERSION, CamoufoxError
from camoufoxd.rpc.listener import Listener
from camoufoxd.rpc.locks import AlreadyRunning
from camoufoxd.rpc.log import start_logging
from camoufoxd.rpc.takeover import replace_outdated
from camoufoxd.rpc.upgrade import Install, exec_new_build

_WANTED_DESCRIPTORS = 8192


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="camoufoxd",
        description="Run the daemon in the foreground. Clients start it by themselves otherwise.",
    )
    parser.add_argument("--version", action="version", version=f"camoufoxd {VERSION}")
    parser.add_argument("--detach", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--replace", action="store_true", help=argparse.SUPPRESS)
    flags = parser.parse_args()
    path = socket_path()
    install = Install()
    # Take the socket before the slow imports. A daemon that loses a race to start then exits at
    # once, and the winner's callers can queue on the socket.
    try:
        if flags.replace and not replace_outdated(find_socket(path)):
            raise AlreadyRunning
        listener = Listener(path, install.build)
    except AlreadyRunning:
        print(
            f"A daemon already serves {path} or its state folder. See `camoufoxctl status`.",
            file=sys.stderr,
        )
        return ALREADY_RUNNING
    except CamoufoxError as error:
        print(error.message, file=sys.stderr)
        return 1
    except OSError as error:
        print(f"{error}.", file=sys.stderr)
        return 1
    if config_path := os.environ.get("CAMOUFOX_CONFIG_PATH"):
        os.environ["CAMOUFOX_CONFIG_PATH"] = absolute(config_path)
    if flags.detach:
        _detach()
        listener.record_process()
    start_logging(log_path(listener.path) if flags.detach else None)
    _allow_more_descriptors()
    try:
        import trio

        from camoufoxd.server import serve

        if trio.run(serve, listener, install):
            exec_new_build(listener.hand_over())
    except Exception:
        logging.exception("camoufoxd failed")
        return 1
    return 0


def _detach() -> None:
    if os.fork():
        os._exit(0)
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        if value := os.environ.get(name):
            os.environ[name] = os.pathsep.join(map(absolute, value.split(os.pathsep)))
    os.chdir("/")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    os.close(nowhere)
    # If the caller is a systemd service, its notification socket is not meant for the daemon.
    os.environ.pop("NOTIFY_SOCKET", None)


def _allow_more_descriptors() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = min(_WANTED_DESCRIPTORS, hard) if hard > 0 else _WANTED_DESCRIPTORS
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
