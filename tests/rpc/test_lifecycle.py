"""Starting, finding, losing and stopping the daemon."""

import json
import os
import signal
import socket
import stat
import subprocess
import sys
from functools import partial

import psutil
import pytest
import trio

from camoufox_client import Client
from camoufox_client.aio import AsyncClient
from tests.support.processes import BIN, eventually, failure, is_alive, says
from tests.support.rpc import Raw
from tests.support.web import LAB, Reply, article

STATIC = f"{LAB}/static"
NOBODY = 65534
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="acting as another user needs root")


def daemons_of(daemon):
    def is_ours(process):
        words, env = process.info["cmdline"] or [], process.info["environ"] or {}
        return "--detach" in words and env.get("CAMOUFOXD_SOCKET") == str(daemon.socket)

    return list(filter(is_ours, psutil.process_iter(["cmdline", "environ"])))


def test_eight_clients_at_once_leave_one_daemon_also_after_a_kill(own_daemon, threads):
    daemon = own_daemon()
    for _ in range(2):
        # Output is captured, so a daemon that held a caller's pipe would hang this.
        runs = list(threads.map(lambda _: daemon.ctl("read", STATIC, "--no-render"), range(8)))
        assert all("MARK-STATIC" in run.stdout for run in runs), [run.stderr for run in runs]
        (process,) = daemons_of(daemon)
        assert stat.S_IMODE(daemon.socket.stat().st_mode) == 0o600
        assert stat.S_IMODE(daemon.socket.parent.stat().st_mode) == 0o700
        process.kill()
        eventually(lambda process=process: not is_alive(process))


def test_one_home_has_one_daemon_whatever_the_runtime_folder(own_daemon, threads):
    daemon = own_daemon()
    del daemon.env["CAMOUFOXD_SOCKET"]
    shell, cron = (partial(daemon.ctl, XDG_RUNTIME_DIR=str(daemon.home / name)) for name in "ab")
    for name in "ab":
        (daemon.home / name).mkdir(mode=0o700)
    daemon.env["XDG_RUNTIME_DIR"] = str(daemon.home / "a")

    def pid(ctl):
        return json.loads(ctl("status", "--json").stdout)["pid"]

    for first, second in ((cron, shell), (shell, cron)):
        first("secret", "set", "wiki", "--site", "a.example", stdin="sesame")
        assert pid(first) == pid(second) != 0
        assert second("secret", "forget", "wiki").returncode == 0
        assert "No secrets" in first("secret", "list").stdout
        assert second("stop").stdout.startswith("Stopped")

    shell("restart")
    killed = psutil.Process(pid(shell))
    killed.kill()
    eventually(lambda: not is_alive(killed))
    assert all(run.returncode == 0 for run in threads.map(lambda c: c("config"), [shell, cron] * 2))
    program = (
        "import asyncio, camoufox_client as blocking, camoufox_client.aio as aio\n"
        f"asyncio.run(aio.AsyncClient().read({STATIC!r}, render=False))\n"
        "print(blocking.Client().status().pid)"
    )
    for name in "ab":
        env = daemon.env | {"XDG_RUNTIME_DIR": str(daemon.home / name)}
        assert int(subprocess.check_output([sys.executable, "-c", program], env=env)) == pid(cron)


def test_status_and_stop_start_nothing_and_autostart_can_be_off(own_daemon):
    daemon = own_daemon()
    status, stop = daemon.ctl("status"), daemon.ctl("stop")
    read = daemon.ctl("read", STATIC, CAMOUFOXD_NO_AUTOSTART="1")
    assert (status.returncode, stop.returncode, read.returncode) == (1, 0, 1)
    assert status.stderr.startswith("daemon_unreachable: ")
    assert "CAMOUFOXD_NO_AUTOSTART" in read.stderr
    assert not daemon.socket.exists()


@pytest.mark.parametrize("how", ["stop", "term", "kill", "kill with the browser frozen"])
def test_nothing_outlives_the_daemon(own_daemon, how):
    daemon = own_daemon().start()
    daemon.client.open(STATIC)
    process = daemon.process
    family = [process, *process.children(recursive=True)]
    assert list(daemon.home.glob("camoufoxd-*"))
    if "frozen" in how:
        os.killpg(daemon.client.status().browser.pid, signal.SIGSTOP)
    if how == "stop":
        assert daemon.ctl("stop").stdout.startswith("Stopped")
    else:
        process.send_signal(signal.SIGTERM if how == "term" else signal.SIGKILL)
    eventually(lambda: not any(map(is_alive, family)))
    assert not list(daemon.home.glob("camoufoxd-*"))


def test_a_read_is_retried_once_after_a_disconnect_and_an_open_is_not(own_daemon, web, threads):
    daemon = own_daemon().start()
    gate = web.gate()
    urls = [web.page(Reply(article(), gate=gate)) for _ in range(2)]
    read = threads.submit(daemon.ctl, "read", urls[0], "--no-render")
    opened = threads.submit(daemon.ctl, "open", urls[1])
    eventually(lambda: all(map(web.hits, urls)))
    daemon.process.kill()
    assert "may or may not have taken effect" in opened.result().stderr
    gate.set()
    assert "Gauge A" in read.result().stdout
    assert daemon.client.read(urls[0], render=False).from_cache


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells of unread requests")
@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize(
    ("method", "fates", "said"),
    [
        ("read", ["read", "unread", "answered"], "busy"),
        ("read", ["begun", "unread", "answered"], "busy"),
        ("read", ["begun", "begun"], "hung up"),
        ("close", ["unread", "answered"], "busy"),
        ("close", ["unread", "read"], "may or may not"),
        ("read", ["unread"] * 5, "hung up"),
    ],
)
def test_a_request_that_was_never_read_is_no_attempt(
    own_daemon, threads, is_async, method, fates, said
):
    path = own_daemon().home / "dying.sock"
    call = getattr((AsyncClient if is_async else Client)(path), method)
    with socket.socket(socket.AF_UNIX) as dying:
        dying.bind(str(path))
        dying.listen()
        dying.settimeout(20)
        error = threads.submit(failure, partial(trio.run, call) if is_async else call, STATIC)
        for fate in fates:
            with dying.accept()[0] as connection:
                connection.recv(4096, socket.MSG_PEEK if fate == "unread" else 0)
                if fate == "begun":
                    connection.sendall(b'{"method": "progress", "params": {"message": ""}}\n')
                if fate == "answered":
                    connection.sendall(b'{"result": {"error": {"code": "busy", "message": ""}}}\n')
        assert said in str(error.result())


def test_a_broken_pipe_in_the_callers_progress_repeats_no_open(daemon):
    heard = []

    def show(message):
        heard.append(message)
        raise BrokenPipeError

    error = failure(Client(daemon.socket, on_progress=show).open, STATIC)
    assert (len(heard), "may or may not" in error.message) == (1, True)


def test_a_caller_that_differs_is_told(daemon):
    other = daemon.ctl("read", STATIC, "--json", CAMOUFOX_API_KEY="sesame")
    (note,) = [note for note in json.loads(other.stdout)["notes"] if "restart" in note]
    assert "CAMOUFOX_API_KEY" in note
    assert "sesame" not in other.stdout
    assert not says(daemon.client.read(STATIC), "restart")
    with Raw(daemon) as old:
        old.notify("hello", client="old", version="0.0.1")
        old.send("status")
        assert "`camoufoxctl restart`" in old.answer()["result"]["notes"][0]


def test_a_caller_with_a_gateway_never_gets_the_local_browser(daemon, web):
    url, gateway = web.page(article()), web.canary
    file = daemon.home / "theirs.json"
    file.write_text(json.dumps({"gatewayUrl": gateway}))
    (daemon.home / "theirs/camoufoxd").mkdir(parents=True)
    (daemon.home / "theirs/camoufoxd/config.json").symlink_to(file)
    for variables in (
        {"CAMOUFOX_GATEWAY_URL": gateway},
        {"CAMOUFOX_CONFIG_PATH": str(file)},
        {"XDG_CONFIG_HOME": str(daemon.home / "theirs")},
    ):
        assert daemon.ctl("read", url, **variables).stderr.startswith("config_error: ")
    assert not web.hits(url)


def test_a_socket_in_a_shared_directory_is_refused(own_daemon):
    daemon = own_daemon()
    daemon.socket.parent.mkdir(mode=0o755)
    (daemon.socket.parent / "diary").touch()
    assert "chmod 700" in daemon.ctl("read", STATIC).stderr
    (daemon.socket.parent / "diary").unlink()
    daemon.start()
    assert stat.S_IMODE(daemon.socket.parent.stat().st_mode) == 0o700


def test_a_daemon_whose_socket_is_gone_ends(own_daemon):
    daemon = own_daemon().start()
    process = daemon.process
    daemon.socket.unlink()
    eventually(lambda: not is_alive(process))


@as_root
def test_another_uid_is_refused(own_daemon):
    daemon = own_daemon().start()
    for path in (daemon.home, daemon.socket.parent, daemon.socket):
        path.chmod(0o777)
    script = (
        f"import os, socket; os.setuid({NOBODY}); s = socket.socket(socket.AF_UNIX);"
        f"s.connect({str(daemon.socket)!r}); print(s.recv(1))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], timeout=30) == b"b''\n"
    assert f"uid {NOBODY}" in daemon.log


@as_root
def test_nothing_is_sent_to_another_users_socket(own_daemon):
    daemon = own_daemon()
    path = daemon.home / "theirs.sock"
    with socket.socket(socket.AF_UNIX) as theirs:
        theirs.bind(str(path))
        theirs.listen()
        theirs.setblocking(False)
        os.chown(path, NOBODY, NOBODY)
        assert "another user" in failure(Client(path).read, STATIC).message
        with pytest.raises(BlockingIOError):
            theirs.accept()


def test_a_sandbox_that_forbids_the_socket(daemon):
    forbid = (
        "import socket, sys\n"
        "def refuse(*_): raise PermissionError(1, 'Operation not permitted')\n"
        "socket.socket.connect = refuse\n"
        "from camoufoxctl.main import main; sys.exit(main())"
    )
    before = daemon.socket.stat().st_ino
    run = subprocess.run(
        [BIN / "python", "-c", forbid, "read", STATIC],
        env=daemon.env,
        capture_output=True,
        text=True,
    )
    assert run.stderr.startswith("daemon_unreachable: ")
    assert "sandbox" in run.stderr
    assert daemon.socket.stat().st_ino == before


def test_the_log_is_bounded(own_daemon):
    daemon = own_daemon()
    daemon.socket.parent.mkdir(mode=0o700)
    daemon.socket.with_suffix(".log").write_text("old\n" * 2**18)
    daemon.start()
    assert "listens on" in daemon.log
    assert len(daemon.log) < 1000
