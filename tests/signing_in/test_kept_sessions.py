"""Sessions that outlast the browser and the daemon."""

import json
import os
import random
import resource
import shutil
import subprocess
import time
import zlib
from pathlib import Path

import psutil
import pytest

from camoufox_client.client import exchange
from camoufox_client.framing import Exchange
from camoufox_client.wire import Result
from camoufoxd.state.folders import folders_of
from tests.support.processes import BIN, eventually, failure, is_alive, says
from tests.support.web import FIXTURES, LAB, Reply, article

COOKIES = FIXTURES / "cookies"
SHOWS_TOKEN = article("<p id=o></p><script>o.textContent = `Token ${localStorage.token}.`</script>")


def folder_of(daemon):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(daemon.home))
        patch.delenv("XDG_STATE_HOME", raising=False)
        return folders_of(str(daemon.socket)).state / "sessions"


def on_disk(daemon):
    return "".join(file.read_text() for file in folder_of(daemon).glob("[!.]*.json"))


def ctl(daemon, *words):
    done = daemon.ctl(*words)
    assert done.returncode == 0, done.stderr
    return done.stdout


def signing_in(web, cookie, token, then=""):
    script = f"<script>localStorage.token = '{token}'; {then}</script>"
    return web.page(Reply(article(script), headers={"Set-Cookie": f"sid={cookie}; HttpOnly"}))


def state(daemon, web, session):
    """The cookie and the token that the site finds."""
    url = web.page(SHOWS_TOKEN)
    text = daemon.client.read(url, session=session).text
    return web.hits(url)[-1].headers.get("Cookie"), text.partition("Token ")[2].partition(".")[0]


def kill(process):
    process.kill()
    eventually(lambda: not is_alive(process))


def test_a_kept_session_outlasts_everything_but_forget(own_daemon, web):
    daemon = own_daemon().start()
    client = daemon.client
    client.read(signing_in(web, "ONE", "FIRST"), session="work")
    client.read(signing_in(web, "BRIEF", "BRIEF"), session="brief")
    assert "lab.example.com" in ctl(daemon, "session", "keep", "work")
    assert "ONE" in on_disk(daemon) and "FIRST" in on_disk(daemon)
    assert [file.stat().st_mode & 0o777 for file in folder_of(daemon).iterdir()] == [0o600]

    kill(psutil.Process(client.status().browser.pid))
    assert state(daemon, web, "brief") == ("sid=BRIEF", "BRIEF")
    for number in range(9):
        client.read(web.page(article()), session=f"other{number}", render=False)
    assert says(failure(client.read, f"{LAB}/absent", session="brief").result, "evicted")
    ctl(daemon, "reset")
    assert state(daemon, web, "work") == ("sid=ONE", "FIRST")

    away = f"location = '{web.page(article(), site='https://www.example.org')}'"
    client.read(signing_in(web, "TWO", "SECOND", away), session="work")
    assert "TWO" in on_disk(daemon) and "SECOND" in on_disk(daemon)
    kill(daemon.process)
    assert state(daemon.start(), web, "work") == ("sid=TWO", "SECOND")
    listing = ctl(daemon, "session", "list")
    assert "work" in listing and "lab.example.com" in listing and "TWO" not in listing

    # A page that stays open signs out by itself.
    out = web.page(Reply(headers={"Set-Cookie": "sid=; Max-Age=0"}, gate=(gate := web.gate())))
    script = f"<script>fetch('{out}').then(() => localStorage.clear())</script>"
    page = client.open(web.page(article(script)), session="work")
    gate.set()
    eventually(lambda: "TWO" not in on_disk(daemon) and "SECOND" not in on_disk(daemon))

    client.read(cached := web.page(article()), session="work")
    ctl(daemon, "session", "forget", "work")
    assert "forgotten" in failure(page.view).message
    assert not list(folder_of(daemon).iterdir())
    assert not client.read(cached, session="work", render=True).from_cache


def test_a_change_is_on_disk_before_its_answer(own_daemon, web):
    daemon = own_daemon().start()
    client = daemon.client
    ctl(daemon, "session", "keep", "work")

    def sets(value, status=200):
        return web.page(Reply(article(), status, headers={"Set-Cookie": f"sid={value}"}))

    page = client.open(sets("OPEN"), session="work")
    assert "OPEN" in on_disk(daemon)
    page.evaluate("document.cookie = 'sid=ACT'; localStorage.token = 'STORED'")
    assert "ACT" in on_disk(daemon) and "STORED" in on_disk(daemon)
    client.download(sets("DOWNLOAD"), session="work")
    assert "DOWNLOAD" in on_disk(daemon)
    client.gather([sets("GATHER")], session="work")
    assert "GATHER" in on_disk(daemon)
    failure(client.read, sets("FAILED", 500), session="work")
    assert "FAILED" in on_disk(daemon)

    (file,) = folder_of(daemon).iterdir()
    written = file.stat().st_mtime_ns
    client.read(web.page(article()), session="work")
    assert file.stat().st_mtime_ns == written


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux has prlimit")
def test_a_failed_write_is_shown_and_retried_and_undoes_no_sign_out(own_daemon, web):
    daemon = own_daemon().start()

    def sets(cookie):
        url = web.page(Reply(article(), headers={"Set-Cookie": cookie}))
        return daemon.client.read(url, session="work", render=False)

    def limit_files_to(size):
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    sets("sid=ENDED")
    sets("other=STAYS")
    ctl(daemon, "session", "keep", "work")
    limit_files_to(3000)
    assert says(sets(f"large={'x' * 3500}"), "not on disk")
    assert says(sets("sid=; Max-Age=0"), "not on disk")
    assert "ENDED" not in on_disk(daemon) and "STAYS" in on_disk(daemon)
    assert says(daemon.client.status(), "not on disk")
    limit_files_to(resource.RLIM_INFINITY)
    eventually(lambda: not daemon.client.status().notes)
    assert "large" in on_disk(daemon)


def test_unusable_files_are_shown_while_they_last_and_newer_ones_left_alone(own_daemon, web):
    daemon = own_daemon({"browser": {"executable": "/no/such/browser"}})
    shutil.copytree(FIXTURES / "state", folder := folder_of(daemon).parent)
    files = list(folder.glob("*/*.json"))
    for file in files:
        file.write_text('{"version": 2}')
    assert (
        "newer camoufoxd"
        in daemon.ctl("read", f"{LAB}/static", "--no-render", "--session", "work").stdout
    )
    for words in (
        ["session", "import", "work", COOKIES / "cookies.txt"],
        ["session", "forget", "work"],
        ["secret", "set", "wiki", "--site", "a.example"],
        ["secret", "forget", "wiki"],
    ):
        assert "newer camoufoxd" in daemon.ctl(*words, stdin="sesame").stderr
    assert [file.read_text() for file in files] == ['{"version": 2}'] * 2
    assert ctl(daemon, "status").count("newer camoufoxd") == 2

    for file in files:
        file.write_text("{")
    ctl(daemon, "session", "list")
    assert ctl(daemon, "restart").count("is damaged") == 2
    assert daemon.ctl("doctor").stdout.count("is damaged") == 2
    ctl(daemon, "session", "forget", "work")
    ctl(daemon, "secret", "forget", "wiki")
    assert not daemon.client.status().notes


def test_forget_says_where_the_sessions_downloads_remain(daemon, web):
    url = web.page(Reply("a,b", type="text/csv"))
    saved = Path(daemon.client.download(url, session="leaving").saved_to)
    daemon.client.download(url)
    said = ctl(daemon, "session", "forget", "leaving")
    assert f"(1 file) were not deleted, and are in {saved.parents[1]}." in said
    assert saved.exists()


def test_import_and_export(daemon, browser, web, tmp_path):
    assert state(daemon, web, "moved") == (None, "undefined")
    said = ctl(daemon, "session", "import", "moved", COOKIES / "playwright.json")
    assert "2 cookies" in said and "example.org, lab.example.com" in said
    is_local = browser == "chromium"
    assert is_local or "cannot import localStorage" in said
    expected = ("sid=VALUE-1", "VALUE-2" if is_local else "undefined")
    assert state(daemon, web, "moved") == expected

    bad = daemon.ctl(
        "session", "import", "moved", "-", stdin=f"{LAB[8:]}\tFALSE\t/\tTRUE\t0\tsid\tx\n?"
    )
    assert bad.returncode == 1 and "Line 2" in bad.stderr
    ctl(daemon, "reset")
    assert state(daemon, web, "moved") == expected

    exported = daemon.ctl("session", "export", "moved", file := tmp_path / "state.json")
    if is_local:
        sample = json.loads((COOKIES / "playwright.json").read_text())
        written = json.loads(file.read_text())
        assert written["origins"] == sample["origins"]
        assert sample["cookies"][1] in written["cookies"]
        assert file.stat().st_mode & 0o777 == 0o600
    else:
        assert "gateway does not hand out" in exported.stderr
        assert "session import" in daemon.ctl("login", LAB, DISPLAY=":0").stderr
        assert state(daemon.start(), web, "moved") == expected
    ctl(daemon, "session", "forget", "moved")
    assert state(daemon, web, "moved") == (None, "undefined")


def test_the_first_format_is_read_and_damage_costs_one_session(own_daemon, web):
    daemon = own_daemon()
    shutil.copytree(FIXTURES / "state" / "sessions", folder_of(daemon))
    ctl(daemon, "session", "import", "broken", COOKIES / "cookies.txt")
    ctl(daemon, "session", "import", "--shared", COOKIES / "cookie-editor.json")
    (file,) = folder_of(daemon).glob("broken*")
    file.write_text(file.read_text()[:40])
    page = daemon.start().client.read(web.page(article()), session="broken", render=False)
    assert says(page, str(file.with_suffix(".damaged"))) and not file.exists()
    assert state(daemon, web, "work") == ("sid=VALUE-1", "VALUE-2")
    assert state(daemon, web, None)[0] == "sid=VALUE-1"
    ctl(daemon, "session", "forget", "--shared")
    assert state(daemon, web, None)[0] is None

    beside = str(daemon.socket.with_name("other.sock"))
    try:
        assert "No sessions" in daemon.ctl("session", "list", CAMOUFOXD_SOCKET=beside).stdout
    finally:
        daemon.ctl("stop", CAMOUFOXD_SOCKET=beside)


def test_a_daemon_killed_while_it_writes_loses_nothing_that_it_confirmed(own_daemon, threads):
    daemon, chance, confirmed = own_daemon(), random.Random(17), [0]

    def write_until_killed():
        while True:
            number = str(confirmed[-1] + 1)
            items = [{"name": "bulk", "value": f"{number:>8}" * 300_000}]
            tree = {
                "cookies": [{"name": "n", "value": number, "domain": "lab.example.com"}],
                "origins": [{"origin": LAB, "localStorage": items}],
            }
            params = {"session": "work", "packed": zlib.compress(json.dumps(tree).encode())}
            call = Exchange("session.import", params, Result)
            if exchange(call, str(daemon.socket), "test", None, False).error:
                return
            confirmed.append(int(number))

    for _ in range(int(os.environ.get("KILLS", 3))):
        process, before = daemon.start().process, len(confirmed)
        writer = threads.submit(write_until_killed)
        eventually(lambda before=before: len(confirmed) > before)
        time.sleep(chance.random() * 0.15)
        kill(process)
        writer.result()
        saved = json.loads(on_disk(daemon))
        number = saved["cookies"][0]["value"]
        assert int(number) - confirmed[-1] in (0, 1)
        assert saved["localStorage"][LAB]["bulk"] == f"{number:>8}" * 300_000
    assert "kept" in ctl(daemon, "session", "list")
    assert len(list(folder_of(daemon).iterdir())) == 1


@pytest.fixture
def display():
    if not shutil.which("Xvfb"):
        pytest.skip("Xvfb is not installed")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        yield f":{int(server.stdout.readline())}"
        server.terminate()


def test_login_refuses_a_browser_that_goes_round_the_guard(
    own_daemon, chromium_folder, web, display, tmp_path
):
    wrapper = tmp_path / "browser"
    wrapper.write_text(f'#!/bin/sh\nexec {chromium_folder}/chromium --no-proxy-server "$@"\n')
    wrapper.chmod(0o755)
    daemon = own_daemon({"browser": {"executable": str(wrapper)}})
    done = daemon.ctl("login", LAB, "--session", "work", DISPLAY=display, stdin="")
    assert "would not go through the guard" in done.stderr and not web.requests


@pytest.mark.parametrize("browser", ["chromium"])
@pytest.mark.parametrize("ending", ["enter", "close"])
def test_login(daemon, web, display, ending):
    assert "private_network" in daemon.ctl("login", web.canary).stderr
    assert "private_network" in daemon.ctl("login", web.canary, DISPLAY=display).stderr
    daemon.client.read(signing_in(web, "OLD", "OLD"), session=ending)
    done = web.page("")
    script = f"""<script>const was = localStorage.token; localStorage.token = 'NEW';
        fetch('{web.canary}').catch(() => fetch('{done}?was=' + was))
          .then(() => {"setInterval(close, 100)" if ending == "close" else "0"})</script>"""
    url = web.page(Reply(script, headers={"Set-Cookie": "sid=NEW; HttpOnly"}))
    with subprocess.Popen(
        [BIN / "camoufoxctl", "login", url, "--session", ending],
        env=daemon.env | {"DISPLAY": display},
        text=True,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as login:
        try:
            eventually(lambda: web.hits(done), 60)
            out, err = login.communicate("\n" if ending == "enter" else "", timeout=30)
        finally:
            login.kill()
    assert login.returncode == 0 and "is kept" in out, err
    assert (web.hits(url)[0].headers["Cookie"], web.hits(done)[0].query) == (
        "sid=OLD",
        {"was": "OLD"},
    )
    assert "NEW" in on_disk(daemon) and not web.leaks
    assert state(daemon, web, ending) == ("sid=NEW", "NEW")
    ctl(daemon, "session", "forget", ending)
