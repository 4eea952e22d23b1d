"""The daemon and its clients, where systemd holds the socket and listens for notifications."""

import fcntl
import os
import shutil
import signal
import socket
import stat
import subprocess
from contextlib import ExitStack

import pytest

from camoufoxd.rpc import locks
from tests.support.processes import BIN, eventually
from tests.support.web import Reply, article


@pytest.fixture
def spawn():
    """Starts processes that end with the test."""
    with ExitStack() as closers:

        def start(*arguments, **options):
            process = closers.enter_context(subprocess.Popen(*arguments, **options))
            closers.callback(process.terminate)
            return process

        yield start


@pytest.fixture
def notified(user):
    """Waits for a notification that starts with the given words, and returns it."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        user.env["NOTIFY_SOCKET"] = str(user.home / "notify")
        listener.bind(user.env["NOTIFY_SOCKET"])
        listener.settimeout(30)

        def wait_for(words):
            for _ in range(200):
                for line in listener.recv(4096).decode().splitlines():
                    if line.startswith(words):
                        return line
            pytest.fail(f"{words} never came")

        yield wait_for


@pytest.mark.skipif(not shutil.which("systemd-socket-activate"), reason="systemd is not installed")
def test_only_a_real_call_activates_the_daemon(user, spawn):
    variables = [f"--setenv={name}={value}" for name, value in user.env.items()]
    activator = spawn(
        ["systemd-socket-activate", "-l", user.socket, *variables, BIN / "camoufoxd"],
        stderr=subprocess.PIPE,
        text=True,
    )
    assert "Listening" in activator.stderr.readline()
    status, stop = user.ctl("status"), user.ctl("stop")
    assert (status.returncode, stop.returncode) == (1, 0)
    assert status.stderr.startswith("daemon_unreachable: No daemon is running")
    assert stop.stdout == "No daemon is running.\n"
    assert not os.path.exists(f"{user.socket}.lock")

    assert user.ctl("config").returncode == 0
    # The activator turns into the daemon.
    assert user.client.status().pid == activator.pid
    assert f"Stopped the daemon (pid {activator.pid})" in user.ctl("stop").stdout
    assert activator.wait(20) == 0
    assert stat.S_ISSOCK(user.socket.stat().st_mode)


@pytest.mark.skipif(not shutil.which("systemd-socket-activate"), reason="systemd is not installed")
def test_the_service_replaces_a_daemon_from_cron_and_cron_finds_it(user, spawn):
    del user.env["CAMOUFOXD_SOCKET"]
    path = user.home / "runtime/camoufoxd/daemon.sock"
    (user.home / "cron").mkdir(mode=0o700)
    cron = {"XDG_RUNTIME_DIR": str(user.home / "cron")}
    user.ctl("secret", "set", "wiki", "--site", "a.example", stdin="sesame", **cron)
    user.ctl("service", "install")
    variables = [f"--setenv={name}={value}" for name, value in user.env.items()]

    def activate():
        command = ["systemd-socket-activate", "-l", path, *variables, BIN / "camoufoxd"]
        activator = spawn(command, stderr=subprocess.PIPE, text=True)
        assert "Listening" in activator.stderr.readline()
        return activator

    for first_caller in ({}, cron):
        activator = activate()
        assert "wiki" in user.ctl("secret", "list", **first_caller).stdout
        assert f"Stopped the daemon (pid {activator.pid})" in user.ctl("stop", **cron).stdout
        activator.wait(20)


def test_calls_across_a_restart_wait_and_are_answered(user, spawn, web, threads):
    user.socket.parent.mkdir(mode=0o700)
    with socket.socket(socket.AF_UNIX) as held:
        held.bind(str(user.socket))
        held.listen()

        def activate():
            script = 'LISTEN_FDS=1 LISTEN_PID=$$ exec "$0" 3<&0 </dev/null'
            return spawn(["sh", "-c", script, BIN / "camoufoxd"], stdin=held, env=user.env)

        first, gate = activate(), web.gate()
        slow = web.page(Reply(article(), gate=gate))
        in_flight = threads.submit(user.client.read, slow, render=False)
        eventually(lambda: web.hits(slow))
        first.terminate()
        assert first.wait(20) == 0
        gate.set()
        meanwhile = threads.submit(user.client.read, web.page(article()), render=False)
        assert "No daemon is running" in user.ctl("status").stderr
        assert not in_flight.done() and not meanwhile.done()

        second = activate()
        assert "Gauge A" in in_flight.result(30).text
        assert "Gauge A" in meanwhile.result(30).text
        assert user.client.status().pid == second.pid


def test_systemd_hears_of_each_stage(user, spawn, notified):
    journal = user.home / "journal"
    with journal.open("w") as stream:
        info = os.fstat(stream.fileno())
        variables = {"WATCHDOG_USEC": "150000", "JOURNAL_STREAM": f"{info.st_dev}:{info.st_ino}"}
        daemon = spawn([BIN / "camoufoxd"], env=user.env | variables, stderr=stream)
    notified("READY=1")
    assert user.client.status().pid == daemon.pid
    for _ in range(3):
        notified("WATCHDOG=1")
    assert "0 open pages" in notified("STATUS=")

    user.configure(timeoutMs="soon")
    daemon.send_signal(signal.SIGHUP)
    assert "timeoutMs" in notified("STATUS=config_error")
    user.configure()
    daemon.send_signal(signal.SIGHUP)
    notified("STATUS=0 reads")

    daemon.terminate()
    notified("STOPPING=1")
    assert daemon.wait(20) == 0
    lines = journal.read_text().splitlines()
    assert lines[0].startswith("<6>camoufoxd ")
    assert "<6>Reloading the config" in lines
    assert any(line.startswith("<4>config_error") for line in lines)


def test_a_client_starts_no_daemon_on_the_units_socket(user):
    assert user.ctl("service", "install").returncode == 0
    for words in (["read", "https://lab.example.com/static"], ["status"]):
        done = user.ctl(*words)
        assert done.stderr.startswith("daemon_unreachable: ")
        assert "camoufoxd.socket is not listening. Run `camoufoxctl restart`" in done.stderr
    assert not user.socket.exists()

    elsewhere = str(user.home / "other" / "daemon.sock")
    try:
        assert user.ctl("config", CAMOUFOXD_SOCKET=elsewhere).returncode == 0
    finally:
        user.ctl("stop", CAMOUFOXD_SOCKET=elsewhere)


def test_a_client_that_looks_at_the_lock_is_not_taken_for_a_daemon(tmp_path, monkeypatch):
    with (file := tmp_path / "lock").open("w") as client:
        fcntl.flock(client, fcntl.LOCK_SH)
        monkeypatch.setattr(locks.time, "sleep", lambda _: fcntl.flock(client, fcntl.LOCK_UN))
        with open(locks.take_lock(str(file))), pytest.raises(locks.AlreadyRunning):
            locks.take_lock(str(file))
