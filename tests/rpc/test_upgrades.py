"""Installs that change under a daemon, and installs that share a socket."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from camoufoxd.rpc.upgrade import CHECK_SECONDS
from tests.support.processes import Daemon, eventually
from tests.support.web import LAB, Reply, article

ROOT = Path(__file__).parents[2]
PACKAGES = ("camoufoxd", "client/camoufox_client", "client/camoufoxctl")
READ = ("read", f"{LAB}/static", "--no-render")


class Install:
    """The packages in a folder of their own, on this environment's dependencies."""

    def __init__(self, daemon, name):
        self.folder, self.daemon = daemon.home / name, daemon
        self.env = daemon.env | {"PYTHONPATH": f"{self.folder}:{daemon.env['PYTHONPATH']}"}

    def put(self, change=""):
        shutil.rmtree(self.folder, ignore_errors=True)
        for package in PACKAGES:
            shutil.copytree(
                ROOT / package,
                self.folder / Path(package).name,
                copy_function=shutil.copy,
                ignore=shutil.ignore_patterns("__pycache__"),
            )
        with (self.folder / "camoufoxd/__init__.py").open("a") as file:
            file.write(change)
        return self

    def run(self, *words, **variables):
        done = subprocess.run(
            [sys.executable, "-P", *words],
            env=self.env | variables,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def ctl(self, *words, **variables):
        return self.run("-m", "camoufoxctl", *words, **variables)

    def reads(self, **variables):
        """The pid of the daemon that served a read."""
        assert "MARK-STATIC" in self.ctl(*READ, **variables)
        return self.daemon.client.status().pid


@pytest.fixture
def home(web, chromium_folder):
    with closing(Daemon(web, chromium_folder)) as daemon:
        yield daemon


@pytest.mark.parametrize("folder", ["old", "new"], ids=["in place", "beside it"])
def test_a_daemon_is_replaced_once_its_calls_have_ended(home, folder, web, threads):
    old = Install(home, "old").put()
    before = old.reads()
    gate = web.gate()
    slow = web.page(Reply(article(), gate=gate))
    in_flight = threads.submit(old.ctl, "read", slow, "--no-render")
    eventually(lambda: web.hits(slow))
    new = Install(home, folder).put(change="# upgraded\n")
    # Until its next look at its files, the old daemon still lets callers in.
    time.sleep(CHECK_SECONDS)
    later = [threads.submit(new.ctl, *READ) for _ in range(2)]
    restarts = Path(f"{home.socket}.restarts")
    eventually(lambda: "Making way" in home.log or restarts.exists())
    assert not any(call.done() for call in later)
    gate.set()
    assert "Gauge A" in in_flight.result()
    assert all("MARK-STATIC" in call.result() for call in later)
    assert len(web.hits(slow)) == 1

    status = json.loads(new.ctl("status", "--json"))
    assert status["pid"] != before and status["build"] and not status["notes"]
    assert [old.reads(), new.reads()] == [status["pid"]] * 2
    assert home.log.count("listens on") == 2, home.log


@pytest.mark.parametrize("folder", ["old", "new"], ids=["in place", "beside it"])
def test_an_endless_call_does_not_hold_up_an_upgrade(home, folder, web, threads):
    def drains_for(seconds):
        return f"from camoufoxd.rpc import upgrade\nupgrade.DRAIN_SECONDS = {seconds}\n"

    # In place the old daemon gives up by itself. Beside it, the new one must end it.
    old = Install(home, "old").put(change=drains_for(0.5 if folder == "old" else 1000))
    home.configure(timeoutMs=600_000)
    before = old.reads()
    endless = web.page(Reply(article(), gate=web.gate()))
    download = threads.submit(home.ctl, "download", endless, CAMOUFOXD_NO_AUTOSTART="1")
    eventually(lambda: web.hits(endless))
    new = Install(home, folder).put(change=drains_for(0.4))
    time.sleep(CHECK_SECONDS)
    assert new.reads() != before
    assert "hung up" in download.result().stderr


def test_an_upgrade_in_place_keeps_the_daemons_variables_and_serves_any_caller(home):
    install = Install(home, "only").put()
    before = install.reads(CAMOUFOX_ALLOW_PRIVATE_HOSTS="1")
    assert install.put().reads() == before, "the same build, written again"
    install.put(change="# upgraded\n")
    eventually(lambda: home.client.status().pid != before)
    assert "CAMOUFOX_ALLOW_PRIVATE_HOSTS" in home.client.status().notes[0]


def test_the_async_client_replaces_a_daemon_unless_autostart_is_off(home):
    before = Install(home, "old").put().reads()
    new = Install(home, "new").put(change="# upgraded\n")
    assert new.reads(CAMOUFOXD_NO_AUTOSTART="1") == before
    assert "another build" in new.ctl("status")
    new.run(
        "-c",
        "import asyncio, camoufox_client.aio as aio\n"
        f"asyncio.run(aio.AsyncClient().read({READ[1]!r}, render=False))",
    )
    assert home.client.status().pid != before


@pytest.mark.parametrize("folder", ["old", "new"], ids=["in place", "beside it"])
def test_a_service_restarts_and_does_so_once(home, folder, threads):
    service = Install(home, "old").put()
    home.socket.parent.mkdir(mode=0o700)
    with socket.socket(socket.AF_UNIX) as held, ExitStack() as closers:
        held.bind(os.fspath(home.socket))
        held.listen()

        def activate():
            script = 'LISTEN_FDS=1 LISTEN_PID=$$ exec "$0" -P -m camoufoxd 3<&0 </dev/null'
            command = ["sh", "-c", script, sys.executable]
            process = closers.enter_context(subprocess.Popen(command, stdin=held, env=service.env))
            closers.callback(process.terminate)
            return process

        first = activate()
        assert service.reads() == first.pid
        new = Install(home, folder).put(change="# upgraded\n")
        call = threads.submit(eventually, lambda: new.ctl(*READ) and first.poll() is not None)
        assert first.wait(60) == 0
        second = activate()
        assert call.result()
        assert [new.reads(), new.reads()] == [second.pid] * 2
        assert ("another build" in new.ctl("status")) == (folder == "new")


def test_a_newer_install_in_a_container_leaves_the_hosts_daemon(home):
    container = ["unshare", "--map-current-user", "--pid", "--fork"]
    if not shutil.which("unshare") or subprocess.run([*container, "true"]).returncode:
        pytest.skip("it needs a private pid namespace")
    pid = home.start().process.pid
    newer = Install(home, "newer").put("# newer")
    command = [*container, sys.executable, "-P", "-m", "camoufoxctl"]
    assert subprocess.run([*command, *READ], env=newer.env, capture_output=True).returncode == 0
    guest = newer.env | {"CAMOUFOXD_NO_AUTOSTART": "1"}
    assert (
        b"its host" in subprocess.run([*command, "restart"], env=guest, capture_output=True).stderr
    )
    assert home.process.pid == pid
