"""Blocking ads and trackers in reads."""

import os

import pytest

from camoufoxd.browser.chromium.trackers.rules import Rules
from tests.support.processes import eventually
from tests.support.web import PROSE, Reply, article, html

NEWS = "http://news.example.com"
TRACKER = "http://www.googletagmanager.com"
FILTERS = """[Adblock Plus 2.0]
! A comment
||ads.example.org^\r
||stats.example.net^$third-party
||cdn.example.org/ads/*
||fonts.example.org^$script
@@||stats.example.net/player.js$script,domain=tv.example|radio.example
example.com##.banner
"""


@pytest.fixture
def browser(chromium):
    return "chromium"


def script(web, site, code=""):
    return web.page(Reply(code, type="text/javascript"), site=site)


@pytest.mark.parametrize(
    ("host", "page_host", "is_blocked"),
    [
        ("ads.example.org", "news.example", True),
        ("eu.ads.example.org", "news.example", True),
        ("bads.example.org", "news.example", False),
        ("cdn.example.org", "news.example", False),
        ("fonts.example.org", "news.example", False),
        ("stats.example.net", "news.example", True),
        ("stats.example.net", "www.radio.example", False),
        ("www.google-analytics.com", "news.example", True),
    ],
)
def test_only_rules_for_whole_hosts_count(host, page_host, is_blocked):
    assert Rules(FILTERS).blocks(host, page_host) is is_blocked


def test_reads_block_trackers_and_open_pages_do_not(client, daemon, web):
    tracker = script(web, TRACKER)
    advert = web.page(html("Buy now"), site="http://ad.doubleclick.net")
    library = script(web, "http://cdn.example.org", "document.write('FROM-LIBRARY')")
    body = f'<script src="{tracker}"></script><p><script src="{library}"></script></p>'
    url = web.page(article(f'{body}<iframe src="{advert}"></iframe>'), site=NEWS)
    page = client.read(url)
    assert "FROM-LIBRARY" in page.text
    assert "not read" not in page.text
    assert (page.notes, page.settled) == ([], True)
    assert (len(web.hits(url)), web.hits(tracker), web.hits(advert)) == (1, [], [])
    client.open(url).close()
    assert len(web.hits(tracker)) == 1
    daemon.configure(browser={"blockTrackers": False})
    client.read(url, fresh=True)
    assert len(web.hits(tracker)) == 2


def test_the_asked_address_and_its_own_data_are_never_blocked(client, web):
    data = web.page(
        Reply("OWN-DATA", headers={"Access-Control-Allow-Origin": "*"}),
        site="http://api.googletagmanager.com",
    )
    fetching = f"fetch('{data}').then((r) => r.text()).then((t) => (out.textContent = t))"
    url = web.page(article(f"<p id=out></p><script>{fetching}</script>"), site=TRACKER)
    assert "OWN-DATA" in client.read(url).text


@pytest.mark.parametrize("shell", ["", "Loading…", "<h1>Tides</h1><p>Turn off your ad blocker."])
def test_a_page_that_comes_out_empty_is_loaded_again_without_blocking(client, web, shell):
    drawing = script(web, TRACKER, f"document.querySelector('main').innerHTML = `{PROSE}`")
    url = web.page(html(f'<main>{shell}</main><script src="{drawing}"></script>'), site=NEWS)
    page = client.read(url)
    assert "Gauge M" in page.text
    assert page.settled
    assert len(web.hits(url)) == 2


def test_a_link_that_may_work_only_once_is_loaded_once(client, web):
    tracker = script(web, TRACKER)
    url = web.page(html(f'<h1>Confirmed</h1><script src="{tracker}"></script>'), site=NEWS)
    assert "Confirmed" in client.read(f"{url}?token=4f9a1c").text
    assert len(web.hits(url)) == 1


def test_a_sheet_that_only_names_fonts_is_not_fetched(client, web):
    sheet = web.route("http://fonts.googleapis.com/css2", Reply("", type="text/css"))
    links = f"""<link rel=stylesheet href="{sheet}?family=Inter" onload="document.title = 'Loaded'">
        <link rel=stylesheet href="{sheet}?family=Material+Symbols">"""
    assert client.read(web.page(article(head=links), site=NEWS)).title == "Loaded"
    assert [each.query["family"] for each in web.hits(sheet)] == ["Material Symbols"]


def test_lists_are_fetched_cached_and_refreshed(own_daemon, web):
    def is_blocked():
        before = len(web.hits(advert))
        daemon.client.read(url, fresh=True)
        return len(web.hits(advert)) == before

    filters = web.page(Reply(FILTERS, type="text/plain"))
    advert = script(web, "http://ads.example.org")
    url = web.page(article(f'<script src="{advert}"></script>'), site=NEWS)
    daemon = own_daemon({"browser": {"filterLists": [filters]}}).start()
    eventually(is_blocked)

    # The copy is old, and the network's sign-in page answers in the list's place.
    (copy,) = daemon.home.rglob("filter-lists/*.txt")
    os.utime(copy, (0, 0))
    web.route(filters, html("Sign in"))
    daemon.start()
    eventually(lambda: is_blocked() and len(web.hits(filters)) == 2)
    assert is_blocked()
    assert "ads.example.org" in copy.read_text()
