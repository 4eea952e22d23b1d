"""The activity log says who did what, and holds nothing private."""

import json
import os
import subprocess
import time

import pytest

from camoufox_client.control import ActivityEntry
from camoufoxd.state import activity
from tests.support.processes import BIN, failure
from tests.support.web import LAB, article

FORM = """<form action="/found"><input name="q" aria-label="Search"></form>
<button onclick="history.pushState(0, '', '/search/' + q.value.replace(' ', '-'))">Go</button>
<script>const q = document.querySelector("input")</script>"""


@pytest.fixture
def browser():
    return "chromium"


def last(daemon, count):
    return json.loads(daemon.ctl("activity", "--json", "-n", count).stdout)["entries"]


def test_calls_and_refusals_are_listed_with_their_agent(daemon, client, web):
    url = web.page(article())
    client.read(url, session="work", render=False)
    daemon.ctl("read", web.canary)
    failure(client.read, url, max_chars=0, session="a\x1b[2Jb")
    entries = last(daemon, 3)
    assert [(e["session"], e["call"], e["address"], e["outcome"]) for e in entries] == [
        ("work", "read", url, "ok"),
        ("", "read", f"{web.canary}/", "private_network"),
        ("a?[2Jb", "read", url, "unsupported"),
    ]
    # A command counts as the program that ran it.
    assert all(each["agent"].endswith(f"[{os.getpid()}]") for each in entries)
    assert "private_network" in daemon.ctl("activity").stdout


def test_a_page_that_a_gather_was_refused_is_listed(daemon, client, web):
    client.gather([url := web.page(article()), web.canary], render=False)
    assert [(each["address"], each["outcome"]) for each in last(daemon, 2)] == [
        (url, "ok"),
        (f"{web.canary}/", "private_network"),
    ]


def test_the_log_outlasts_a_crash(own_daemon):
    daemon = own_daemon().start()
    failure(daemon.client.close, "p_0")
    daemon.process.kill()
    (file,) = daemon.home.rglob("activity.jsonl")
    assert file.stat().st_mode & 0o777 == 0o600
    file.write_bytes(file.read_bytes() + b'{"id": 9, "agent": "\xc3')
    assert [each["call"] for each in last(daemon, 9)] == ["close"]
    assert file.read_text().endswith("}\n")


def test_the_file_is_bounded_in_size_and_age(tmp_path, monkeypatch):
    monkeypatch.setattr(activity, "MAX_ENTRIES", 20)
    log = activity.ActivityLog(tmp_path)
    for number in range(50):
        log.add(ActivityEntry(ms=number))
    saved = [each.ms for each in activity.ActivityLog(tmp_path).entries]
    assert saved in (list(range(30, 50)), list(range(31, 50)))
    later = time.time() + activity.MAX_AGE_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    log.sweep()
    assert (tmp_path / "activity.jsonl").read_text() == ""


def test_nothing_typed_or_secret_is_listed(daemon, client, web):
    web.route(f"{LAB}/found", article())
    with client.open(url := web.page(article(FORM))) as page:
        page.type("input", "Zebra quilt")
        page.click("text=Go")
        (listed,) = [p for p in client.status().open_pages if p.page_id == page.page_id]
        assert listed.address == f"{LAB}/search/…"
        assert listed.agent in daemon.ctl("status").stdout
        page.press("Enter", target="input")
        failure(page.act, "click", target="text=Zebra crossing", timeout_ms=1)
    signed = "https://ann:zebra@lab.example.com/reset/Zq9Xk2Lm7Pw;id=zebra?key=zebra#zebra"
    failure(client.read, signed, find="zebra", render=False)
    failure(client.search, "zebra", engine="zebra", site="zebra.example.com")
    entries = last(daemon, 8)
    assert "zebra" not in json.dumps(entries).lower()
    assert (entries[0]["address"], entries[0]["pageId"]) == (url, page.page_id)
    assert (entries[3]["actions"], entries[3]["ledTo"]) == (["press"], f"{LAB}/found")
    assert entries[6]["address"] == f"{LAB}/reset/…"


def test_follow_prints_each_new_call_once(daemon, client):
    failure(client.read, "first://")
    command = [BIN / "camoufoxctl", "activity", "--follow", "--json", "-n", "1"]
    with subprocess.Popen(command, env=daemon.env, stdout=subprocess.PIPE) as following:
        try:
            assert json.loads(following.stdout.readline())["outcome"] == "blocked_url"
            failure(client.close, "p_0")
            assert json.loads(following.stdout.readline())["call"] == "close"
        finally:
            following.terminate()
