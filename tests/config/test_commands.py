"""The config as callers meet it, and the commands that look after the daemon."""

import json
import os
import re
import subprocess

import pytest

from camoufox_client.wire import VERSION
from camoufoxctl.commands import COMMANDS
from camoufoxctl.parser import command_parser
from tests.support.processes import BIN, eventually, failure
from tests.support.web import Reply, article


def test_a_bad_config_stops_every_load_until_it_is_fixed(own_daemon, web):
    daemon = own_daemon({"timeoutMS": 1}, CAMOUFOX_API_KEY="SECRET").start()
    client, url = daemon.client, web.page(article())
    pid = client.status().pid
    errors = [failure(call, url) for call in (client.read, client.search, client.open)]
    for error in errors:
        assert error.code == "config_error"
        assert f"{daemon.config_file}: 'timeoutMS'" in error.message
    assert not web.hits(url)
    status, config = daemon.ctl("status"), daemon.ctl("config")
    assert (status.returncode, config.returncode) == (0, 1)
    assert "Note: config_error" in status.stdout
    assert "failures  open config_error" in status.stdout

    daemon.config_file.write_text('{"read": {"defaultMaxChars": 100}}')
    assert 0 < len(client.read(url, render=False).text) <= 100
    daemon.config_file.write_text("{")
    # Not even from the cache.
    assert failure(client.read, url, render=False).code == "config_error"
    daemon.config_file.write_text("{}")
    assert client.status().pid == pid
    assert "SECRET" not in f"{daemon.ctl('config').stdout} {daemon.log} {status} {errors}"


def test_a_call_sees_one_version_from_start_to_end(own_daemon, web, threads):
    daemon, gate = own_daemon().start(), web.gate()
    url = web.page(Reply(article(), gate=gate))
    earlier = threads.submit(daemon.client.read, url, render=False)
    eventually(lambda: web.hits(url))
    daemon.configure(read={"defaultMaxChars": 100})
    assert daemon.client.read(web.page(article()), render=False).has_more
    gate.set()
    assert not earlier.result(30).has_more


def test_set_lasts_until_a_restart_and_save_for_good(own_daemon):
    daemon = own_daemon({"timeoutMs": 9000})
    changed = daemon.ctl("config", "set", "read.maxLinks=3", "browser.blockMedia=false")
    assert re.search(r"read\.maxLinks +config set +3\n", changed.stdout)
    refused = daemon.ctl("config", "set", "read.maxLinks=4", "network.allowPrivateHosts=true")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert refused.stderr.startswith("unsupported: network.allowPrivateHosts can be changed only")
    assert json.loads(daemon.config_file.read_text()) == {"timeoutMs": 9000}
    assert "Keys saved: 2." in daemon.ctl("config", "save").stdout

    daemon.ctl("config", "set", "read.maxLinks=5")
    daemon.start()
    settings = json.loads(daemon.ctl("config", "--json").stdout)["settings"]
    assert {"key": "read.maxLinks", "value": 3, "source": "file"} in settings
    assert {"key": "timeoutMs", "value": 9000, "source": "file"} in settings


def test_a_change_to_the_browser_relaunches_it_between_calls(own_daemon, web, threads):
    daemon, gate = own_daemon().start(), web.gate()
    client, slow, later = daemon.client, web.page(Reply(article(), gate=gate)), web.page(article())
    in_flight = threads.submit(client.read, slow)
    eventually(lambda: web.hits(slow))
    old = client.status().browser.pid
    assert daemon.ctl("config", "set", "browser.blockMedia=false").returncode == 0
    waiting = threads.submit(client.read, later)
    eventually(lambda: client.status().cache.misses == 2)
    assert (client.status().browser.pid, web.hits(later)) == (old, [])
    gate.set()
    assert "Gauge A" in in_flight.result(30).text
    assert "Gauge A" in waiting.result(30).text
    assert client.status().browser.pid not in (old, None)


def test_status_and_cache_clear(own_daemon, web, threads):
    daemon, gate = own_daemon({"engines": ["duckduckgo"]}).start(), web.gate()
    client, url = daemon.client, web.page(Reply(article(), gate=gate))
    both = [threads.submit(client.read, url, render=False) for _ in range(2)]
    eventually(lambda: client.status().cache.shared_loads)
    gate.set()
    assert all(each.result(30).text for each in both)
    assert client.read(url, render=False).from_cache
    failure(client.read, "ftp://lab.example.com/")

    rows = dict(line.split(None, 1) for line in daemon.ctl("status").stdout.splitlines())
    assert re.fullmatch(
        rf"camoufoxd {VERSION}, pid {client.status().pid}, up \d+ s", rows["daemon"]
    )
    assert rows["browser"] == "chromium: not running; starts when needed"
    assert rows["cache"] == (
        "1 entry, 0.0 of 128 MiB, hit rate 33% (1 of 3), 1 load saved by sharing"
    )
    assert rows["resting"] == "none"
    assert re.fullmatch(r"read blocked_url \(\d+ s ago\)", rows["failures"])

    assert daemon.ctl("cache", "clear").stdout == "Dropped 1 entry.\n"
    assert not client.read(url, render=False).from_cache

    # As under `| head`, which has left by the time that the answer comes.
    for words in (["config"], ["read", url, "--no-render"], ["--help"]):
        reader, writer = os.pipe()
        os.close(reader)
        with open(writer, "wb") as pipe:
            done = subprocess.run(
                [BIN / "camoufoxctl", *words], env=daemon.env, stdout=pipe, stderr=subprocess.PIPE
            )
        assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize(
    ("words", "status", "start"),
    [
        ("--version", 0, f"camoufoxctl {VERSION}\n"),
        ("--help", 0, "usage: camoufoxctl"),
        ("stop", 0, "No daemon is running."),
        ("status", 1, "daemon_unreachable: No daemon is running"),
        ("fetch", 2, "unsupported: "),
        ("config set", 2, "unsupported: KEY=VALUE"),
        ("config set timeoutMs", 2, "unsupported: 'timeoutMs' is not KEY=VALUE"),
        ("config save a=1", 2, "unsupported: KEY=VALUE"),
    ],
)
def test_exit_statuses_of_commands_that_start_nothing(own_daemon, words, status, start):
    daemon = own_daemon()
    done = daemon.ctl(*words.split())
    said, silent = (done.stderr, done.stdout) if status else (done.stdout, done.stderr)
    assert (done.returncode, silent) == (status, "")
    assert said.startswith(start)
    assert not daemon.socket.parent.exists()


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_examples(name):
    assert f"examples:\n  camoufoxctl {name}" in command_parser(name).format_help()
