"""What reaches the disk, and what outlives the daemon."""

import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from camoufoxd.config import schema
from camoufoxd.content.document import Document, View
from camoufoxd.content.retrieval import index
from camoufoxd.content.retrieval.query import parse_query
from camoufoxd.content.retrieval.ranking import rank
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.state.store import database
from camoufoxd.state.store.database import Database
from camoufoxd.state.store.reader import Record, StoreKey
from camoufoxd.state.store.store import Store
from tests.support.processes import eventually, failure, is_alive, on_disk, says
from tests.support.web import FIXTURES, Reply, article, redirect


@pytest.fixture
def client(daemon):
    """Cookies or a sign-in that another test left would keep a site's pages off the disk."""
    daemon.ctl("reset")
    return daemon.client


def test_pages_outlive_a_kill_and_damage_costs_only_them(own_daemon, web):
    daemon = own_daemon().start()
    client, url = daemon.client, web.page(article("<p>Herons wade.</p>"))
    client.gather([url])
    file, process = Path(client.status().store.path), daemon.process
    assert file.is_relative_to(daemon.home / ".cache")
    assert {each.stat().st_mode & 0o777 for each in file.parent.iterdir()} == {0o600}
    process.kill()
    eventually(lambda: not is_alive(process))
    daemon.start()
    (page,) = client.gather([url]).pages
    assert page.from_cache and page.age_ms > 0 and len(web.hits(url)) == 1
    assert "Herons" in client.gather(find="heron").passages[0].text
    assert client.read(url, max_age_ms=600_000).from_cache
    assert not client.read(url, render=False).from_cache
    assert "2 pages" in daemon.ctl("status").stdout

    daemon.configure(blockedHosts=["example.com"])
    assert client.gather(find="heron").passages == []
    assert client.gather([url]).pages[0].error.code == "host_blocked"
    daemon.configure()

    daemon.ctl("stop")
    file.write_bytes(file.read_bytes()[:100] + b"damage" * 9000)
    daemon.start()
    assert says(client.read(url, render=False), "was damaged")
    assert client.gather(find="heron").passages
    daemon.ctl("cache", "clear")
    assert on_disk(daemon) == b"" and says(client.gather(find="heron"), "No page has been stored")

    client.read(url, render=False)
    assert on_disk(daemon)
    daemon.configure(store={"enabled": False})
    assert client.status().store is None
    eventually(lambda: not file.exists())


def test_a_deletion_that_failed_is_made_before_the_daemon_stops(own_daemon, web):
    daemon = own_daemon().start()
    url = web.page(article("<p>Withdrawn</p>"))
    daemon.client.gather([url])
    web.route(url, Reply(status=410))
    with closing(sqlite3.connect(daemon.client.status().store.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        failure(daemon.client.read, url, fresh=True)
        eventually(lambda: says(daemon.client.status(), "locked"))
    assert b"Withdrawn" not in on_disk(daemon.start())


def test_nothing_private_reaches_the_disk_but_gather_still_answers(daemon, client, web, browser):
    def page(word, site="https://open.example.org", **headers):
        return web.page(Reply(article(f"<p>{word}</p><input>"), headers=headers), site=site)

    local = f"127.0.0.1:{web.http_port}"
    daemon.configure(network={"allowHosts": [local]})
    club = "https://club.example.com"
    with client.open(page("form", club)) as form:
        form.type("input", "me")
    urls = [
        page("hushstore", **{"Cache-Control": "private, No-Store"}),
        page("hushlogin", "https://www.google.co.jp").replace("//", "//me:hushword@"),
        page("hushtyped", club),
        web.page(redirect(page("hushmoved", club)), site="https://open.example.org"),
        page("hushlocal", f"http://{local}"),
        page("published"),
    ]
    try:
        found = client.gather(urls, find="hushlocal hushtyped")
        assert "hush" in found.passages[0].text
        # The tests' gateway has no way to loopback.
        assert [bool(each.error) for each in found.pages].count(True) == (browser == "gateway")
        assert client.gather([page("hushnamed")], find="hushnamed", session="work").passages
        assert client.gather(find="hushnamed", session="work").passages
        assert client.gather(find="hushnamed hushtyped hushstore").passages == []
        assert b"published" in on_disk(daemon) and b"hush" not in on_disk(daemon)
    finally:
        daemon.ctl("reset")


@pytest.mark.parametrize("browser", ["chromium"])
@pytest.mark.parametrize(
    ("given", "asked"), [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")]
)
def test_a_plain_page_is_revalidated(client, web, given, asked):
    version = ["one"]

    def reply(request):
        if request.headers.get(asked) == version[0]:
            return Reply(status=304)
        return Reply(article(f"<p>Version {version[0]}.</p>"), headers={given: version[0]})

    url = web.page(reply)
    client.read(url, render=False)
    same = client.read(url, render=False, max_age_ms=0)
    assert "Version one" in same.text and says(same, "has not changed") and same.http_status == 200
    version[0] = "two"
    assert "Version two" in client.read(url, render=False, max_age_ms=0).text
    assert len(web.hits(url)) == 3


@pytest.mark.parametrize("browser", ["chromium"])
def test_not_modified_does_not_vouch_for_an_older_conversion(daemon, client, web):
    def reply(request):
        is_known = request.headers.get("If-None-Match") == "one"
        return Reply(status=304) if is_known else Reply(article(), headers={"ETag": "one"})

    url = web.page(reply)
    client.read(url, render=False)
    daemon.ctl("secret", "set", "new", "--site", "lab.example.com", stdin="n3w-s3cr3t")
    try:
        assert not says(client.read(url, render=False, max_age_ms=0), "has not changed")
        assert says(client.read(url, render=False, max_age_ms=0), "has not changed")
    finally:
        daemon.ctl("secret", "forget", "new")


def entry(number, age=0):
    text = " ".join(f"word{number}x{n}" for n in range(1500))
    url = f"https://example.com/{number}"
    page = LoadedPage(document=Document("", View(text)), url=url, status=200, served_by="http")
    return StoreKey(url, "", True), Record(page, time.time() - age)


def test_the_oldest_pages_go_first_and_the_file_stays_in_bounds(tmp_path):
    limits = schema.Store(max_bytes=500_000, keep_ms=100_000)
    with closing(Database(tmp_path / "pages")) as file:
        for number in range(40):
            file.save(dict([entry(number), entry(-1, age=101)]), limits)
            assert file.size() <= limits.max_bytes + 2**16
        with file.reading() as reading:
            held = [n for n in range(-1, 40) if reading.find(entry(n)[0])]
    assert 3 < len(held) < 30 and held == list(range(held[0], 40))


async def test_a_full_disk_is_told_once_and_costs_no_call(tmp_path, nursery, monkeypatch):
    schema_of_a_small_disk = database._SCHEMA + "PRAGMA max_page_count = 20;"
    monkeypatch.setattr(database, "_SCHEMA", schema_of_a_small_disk)
    store = Store(nursery, tmp_path)
    store.configure(schema.Store())
    for number in range(9):
        store.put(*entry(number))
    assert await store.search(lambda reading: reading.counts()) == (0, 0)
    (note,) = store.take_news()
    assert "disk is full" in str(note) and store.take_news() == []


async def test_a_saved_store_is_read(tmp_path, nursery):
    file = tmp_path / "store/pages.sqlite"
    file.parent.mkdir()
    shutil.copy(FIXTURES / "store-1.sqlite", file)
    store = Store(nursery, tmp_path)
    store.configure(schema.Store(keep_ms=10**13))
    name = StoreKey("https://example.com/herons", "", True)
    assert (
        await store.get(name, lambda record: {"example.com"})
    ).page.view.text == "# Herons\n\nThey wade."

    def search(reading):
        return rank([index.Corpus(reading.db, None, 1)], parse_query("wading"))

    assert [each.row.heading for each in await store.search(search)] == ["Herons"]


async def test_a_store_of_the_first_format_is_indexed_again_where_spelling_is_folded(
    tmp_path, nursery
):
    file = tmp_path / "store/pages.sqlite"
    file.parent.mkdir()
    shutil.copy(FIXTURES / "store-1.sqlite", file)
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("UPDATE passages SET body = 'Ο ερωδιός wades.'")
    store = Store(nursery, tmp_path)
    store.configure(schema.Store(keep_ms=10**13))
    store.put(*entry(1))

    def search(reading):
        corpus = index.Corpus(reading.db, None, 2)
        return [rank([corpus], parse_query(word))[0].row.heading for word in ("ΕΡΩΔΙΟΣ", "wading")]

    assert await store.search(search) == ["Herons", "Herons"]
