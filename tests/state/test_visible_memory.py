"""What is stored can be listed, erased by site, and compared with."""

from datetime import datetime

import pytest

from tests.support.processes import failure, on_disk, says
from tests.support.web import Reply, article


@pytest.fixture
def browser():
    return "chromium"


def test_sites_are_listed_and_one_is_erased_everywhere(daemon, client, web):
    def file(site, words):
        return web.page(Reply(words, type="text/plain"), site=site, suffix=".txt")

    daemon.ctl("cache", "clear")
    assert "No page is stored" in daemon.ctl("cache", "list").stdout
    urls = [file("https://birds.example.org", f"zebrafinch {n}") for n in range(2)]
    kept = file("https://fish.example.org", "haddock")
    client.gather([*urls, kept])
    client.read(urls[0], session="own", changes=True)
    rows = [line.split()[:2] for line in daemon.ctl("cache", "list").stdout.splitlines()]
    assert sorted(rows) == [["birds.example.org", "2"], ["fish.example.org", "1"]]

    assert "No page of example.org" in daemon.ctl("cache", "clear", "example.org").stdout
    assert "Erased 2" in daemon.ctl("cache", "clear", "https://BIRDS.example.org/a").stdout
    assert b"zebrafinch" not in on_disk(daemon) and b"birds" not in on_disk(daemon)
    assert not client.read(urls[1]).from_cache and client.read(kept).from_cache
    assert client.read(urls[0], session="own", changes=True).compared_with is None


def prices(pro, extra=""):
    rows = f"<tr><th>Plan<th>Price<tr><td>Free<td>0<tr><td>Pro<td>{pro}"
    return article(f"<h2>Plans</h2><table>{rows}</table><h2>Terms</h2>{extra}")


def test_changes_are_against_the_stored_copy_even_after_a_restart(own_daemon, web):
    daemon = own_daemon().start()
    cookie = {"Set-Cookie": "visitor=1"}
    daemon.client.read(web.page(Reply(article(), headers=cookie)))
    url = web.page(prices(10, "<p>No refunds.</p>"))
    first = daemon.client.read(url, changes=True)
    assert says(first, "no stored copy") and "No refunds" in first.text
    daemon.ctl("restart")
    web.route(url, prices(12))
    page = daemon.client.read(url, changes=True, max_chars=40)
    rest = daemon.client.read(url, changes=True, offset=page.next_offset)
    assert (page.text + rest.text).split("\n") == [
        "  ## Plans",
        "  | Plan | Price |",
        "- | Pro | 10 |",
        "+ | Pro | 12 |",
        "",
        "  ## Terms",
        "- No refunds.",
    ]
    assert says(page, f"copy of {datetime.fromisoformat(page.compared_with):%Y-%m-%d %H:%M}")
    same = daemon.client.read(url, changes=True)
    assert same.text == "" and says(same, "No changes since")
    assert failure(daemon.client.read, url, changes=True, find="pro").code == "unsupported"


def test_a_private_page_is_compared_in_memory_after_the_cache_has_let_it_go(daemon, client, web):
    daemon.configure(cache={"pageMs": 0})
    private = {"Cache-Control": "private"}
    url = web.page(Reply(prices("hushy"), headers=private))
    assert says(client.read(url, changes=True), "not written to disk")
    web.route(url, Reply(prices(12), headers=private))
    assert "- | Pro | hushy |" in client.read(url, changes=True).text
    assert b"hushy" not in on_disk(daemon)


@pytest.mark.parametrize("session", [None, "own"])
def test_an_unrendered_copy_shows_what_is_new_and_none_of_its_own_lines(client, web, session):
    hidden = "<p id=old>No refunds.</p><script>old.remove()</script>"
    url = web.page(prices(10, hidden))
    client.read(url, render=False, session=session)
    web.route(url, prices(12, hidden))
    page = client.read(url, changes=True, session=session)
    assert page.text.split("\n") == ["  ## Plans", "  | Plan | Price |", "+ | Pro | 12 |"]
    assert page.compared_with and says(page, "It was not rendered")


def test_a_load_that_fails_does_not_lose_the_copy(client, web):
    url = web.page(prices(10))
    client.read(url, session="own")
    web.route(url, Reply("Down", status=500))
    assert failure(client.read, url, session="own", changes=True).code == "http_error"
    web.route(url, prices(12))
    assert "- | Pro | 10 |" in client.read(url, session="own", changes=True).text
