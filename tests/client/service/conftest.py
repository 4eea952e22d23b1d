"""A user's home with a stand-in for systemctl, so that no test reaches a real service manager."""

import socket
import subprocess
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from camoufox_client.gateway_versions import NAME
from tests.support.processes import (
    BIN,
    GATEWAYS,
    eventually,
    free_port,
    gateway_variables,
    kill_tree,
)

_SYSTEMCTL = """#!/bin/sh
echo "$*" >> "$HOME/systemctl.log"
case $2 in
  "$FAILING") echo "Failed to connect to bus" >&2; exit 1;;
  is-active) [ -n "$SOCKET_IS_ACTIVE" ];;
  show-environment) echo CAMOUFOX_INHERITED=1;;
esac
"""


@pytest.fixture
def user(own_daemon):
    """A daemon's home, not started yet. Doctor's look for a gateway finds a port of the test's."""
    with closing(socket.socket()) as closed_port:
        closed_port.bind(("127.0.0.1", free_port()))
        daemon = own_daemon(CAMOFOX_PORT=str(closed_port.getsockname()[1]))
        program = daemon.home / "bin" / "systemctl"
        program.parent.mkdir()
        program.write_text(_SYSTEMCTL)
        program.chmod(0o755)
        runtime = daemon.home / "runtime"
        (runtime / "systemd").mkdir(parents=True)
        runtime.chmod(0o700)
        (runtime / "systemd" / "private").touch()
        daemon.env["PATH"] = f"{program.parent}:{daemon.env['PATH']}"
        daemon.env["XDG_RUNTIME_DIR"] = str(runtime)
        daemon.units = Path(daemon.env["XDG_CONFIG_HOME"], "systemd", "user")
        yield daemon


@pytest.fixture
def gateway_command(chromium_folder):
    """Runs `camoufoxctl gateway`, with the packages and the browser already downloaded."""

    def is_up(url):
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/health", trust_env=False).json()["browserConnected"]

    @contextmanager
    def running(user, url, **variables):
        cache = user.home / ".cache"
        for name in ("camoufoxd", "camoufox"):
            (cache / name).mkdir(parents=True)
        (cache / "camoufoxd" / NAME).symlink_to(GATEWAYS / NAME)
        (cache / "camoufox" / "version.json").touch()
        env = user.env | gateway_variables(chromium_folder) | variables
        with subprocess.Popen([BIN / "camoufoxctl", "gateway"], env=env) as command:
            try:
                eventually(lambda: is_up(url), 60)
                yield
            finally:
                kill_tree(command.pid)

    return running
