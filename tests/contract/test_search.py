"""The engine chain from end to end, on both browsers."""

import json
from pathlib import Path

import pytest

from tests.search.test_engines import ORGANIC
from tests.support.processes import eventually, failure, says
from tests.support.web import FIXTURES, Reply, article, html, redirect

PAGES = {
    "google": ["https://www.google.com/search"],
    "duckduckgo": ["https://html.duckduckgo.com/html/", "https://duckduckgo.com/"],
    "startpage": ["https://www.startpage.com/sp/search"],
    "brave": ["https://search.brave.com/search"],
    "mojeek": ["https://www.mojeek.com/search"],
}
CAPTURES = Path(__file__).parents[3] / "shared" / "search-pages"


def fixture(name):
    return (FIXTURES / "search" / f"{name}.html").read_text()


@pytest.fixture
def engines(daemon, web):
    """Serves each engine's results, or what a test says instead. No engine is resting."""

    def serve(**replies):
        for name, urls in PAGES.items():
            for url in urls:
                web.route(url, replies.get(name, fixture(f"{name}-results")))

    # A reset costs a new browser, so it is kept for where nothing less will do.
    words = ["reset"] if daemon.client.status().resting else ["cache", "clear"]
    assert daemon.ctl(*words).returncode == 0
    serve()
    # One engine at a time, so that a busy machine cannot change which one serves.
    base = daemon.base_config
    daemon.base_config = base | {"search": {"hedgeMs": 600_000}}
    daemon.configure()
    yield serve
    daemon.base_config = base


def test_the_default_engine_and_its_way_in(client, daemon, browser, engines, web):
    daemon.ctl("reset")
    query = '潮位 & "tide" #1 +gauge consent.google.com /sorry/'
    found = client.search(query)
    assert (found.results, found.tried, found.query) == (ORGANIC, [], query)
    assert found.engine == {"chromium": "duckduckgo", "gateway": "google"}[browser]
    (request,) = web.hits(PAGES[found.engine][0])
    assert (request.form or request.query)["q"] == query
    if browser == "chromium":
        assert client.status().browser.pid is None
    printed = daemon.ctl("search", query, "-n", "2").stdout
    assert printed.splitlines()[0] == f"2 results via {found.engine}."
    assert "carried 3 results; n cut them to 2" in printed
    assert "From the cache" in printed


def test_each_engine_can_be_picked(client, engines):
    for name in PAGES:
        found = client.search("tide gauge", engine=name)
        assert (found.engine, found.engine_verified, found.results) == (name, True, ORGANIC)


def test_the_chain_moves_on_and_rests_a_walled_engine(client, daemon, engines, web):
    daemon.configure(
        engines=["google", "duckduckgo", "brave", "mojeek"],
        read={"waitForSettleMs": 400, "waitForTimeoutMs": 400},
    )
    web.route("https://www.google.com/sorry/index", Reply(fixture("google-wall"), 429))
    engines(
        google=redirect("/sorry/index"),
        duckduckgo=fixture("duckduckgo-no-results"),
        brave=fixture("unknown-layout"),
    )
    found = client.search("tide gauge")
    assert found.engine == "mojeek"
    assert [each.code for each in found.tried] == ["consent_wall", "empty_results", "parse_error"]
    assert list(client.status().resting) == ["google"]
    assert client.search("tide table").tried == []
    assert len(web.hits(PAGES["google"][0])) == 1
    saved = daemon.home / "brave.html"
    assert daemon.ctl("capture", "brave", "-o", saved).returncode == 0
    assert "<html" in saved.read_text()


def test_a_timeout_a_bare_refusal_and_a_blocked_host_move_on(client, daemon, engines, web):
    daemon.configure(
        engines=["google", "mojeek", "duckduckgo", "brave"],
        blockedHosts=["duckduckgo.com"],
        timeoutMs=10_000,
        read={"waitForTimeoutMs": 400},
    )
    engines(google=Reply(gate=web.gate()), mojeek=Reply("", 403))
    found = client.search("tide gauge")
    assert found.engine == "brave"
    assert [each.code for each in found.tried] == ["timeout", "consent_wall", "host_blocked"]


def test_results_count_only_on_the_engines_own_domain(client, engines, web):
    for site, code in (("www.google.co.jp", None), ("google.example.com", "empty_results")):
        engines(google=redirect(web.page(fixture("google-results"), site=f"https://{site}")))
        if code:
            error = failure(client.search, site, engine="google")
            assert (error.code, error.result.results) == (code, [])
        else:
            assert client.search(site, engine="google").results == ORGANIC


@pytest.mark.parametrize("browser", ["chromium"])
def test_duckduckgo_is_asked_in_the_browser_if_plain_http_is_refused(client, daemon, engines, web):
    def site(request):
        return Reply("", 202) if "l" in request.query else fixture("duckduckgo-static")

    engines(duckduckgo=site)
    for query in ("tide gauge", "tide table"):
        assert client.search(query, engine="duckduckgo").results == ORGANIC
    # Only ddgs sends `l`.
    assert ["l" in each.query for each in web.hits(PAGES["duckduckgo"][0])] == [True, False, False]
    daemon.ctl("reset")


def test_filters_reach_the_engine_and_the_cache_key(client, daemon, engines, web):
    words = ["search", "tide", "!w", "--engine", "duckduckgo", "--site", "https://Example.org/"]
    printed = daemon.ctl(*words, "--since", "week", "--language", "fr", "--region", "CH").stdout
    assert printed.startswith("1 result via duckduckgo")
    (request,) = [each for url in PAGES["duckduckgo"] for each in web.hits(url)]
    wanted = {"q": "tide '!w' site:example.org", "df": "w", "kl": "ch-fr"}
    assert wanted.items() <= (request.form or request.query).items()
    same = {"engine": "duckduckgo", "site": "example.org", "language": "FR", "region": "ch"}
    assert client.search("tide !w", since="week", **same).from_cache
    other = client.search("tide !w", since="week", **same | {"language": "ja"})
    assert not other.from_cache
    assert says(other, "cannot honour `language`")


def test_wrappers_are_resolved_under_the_guard(client, engines, web):
    first, second = (web.page(article(), site="https://www.example.org") for _ in range(2))
    ways = {
        "TOKEN1": redirect(first),
        "TOKEN2": html(f"<script>setTimeout(() => location.replace('{second}'), 200)</script>"),
        "TOKEN3": Reply(html("Gone"), 404),
    }
    web.route("https://www.google.com/goto", lambda request: ways[request.query["url"]])
    engines(google=fixture("google-goto"))
    wrapped = client.search("tide gauge", engine="google").results
    assert wrapped[0].site == "tides.example.org"
    assert client.read(wrapped[0].url).url == first
    found = client.search("tide gauge", engine="google", resolve=True)
    assert [hit.url for hit in found.results] == [first, second, wrapped[2].url]
    assert says(found, "Could not resolve 1")


def test_searches_are_shared_cached_and_filtered(client, daemon, engines, web, threads):
    gate = web.gate()
    engines(brave=Reply(fixture("brave-results"), gate=gate))
    saved = client.status().cache.shared_loads
    calls = [threads.submit(client.search, "tide", engine="brave", n=n) for n in (1, 2, 99)]
    eventually(lambda: client.status().cache.shared_loads == saved + 2)
    gate.set()
    assert [len(call.result().results) for call in calls] == [1, 2, 3]
    daemon.configure(blockedHosts=["example.org"])
    hit = client.search("tide", engine="brave")
    assert hit.from_cache
    assert ORGANIC[0] not in hit.results
    assert says(hit, "blockedHosts")
    assert not client.search("tide", engine="brave", fresh=True).from_cache
    assert len(web.hits(PAGES["brave"][0])) == 2


def test_the_users_searxng_may_be_private_but_not_for_pages(client, daemon, engines, web):
    base = f"http://127.0.0.1:{web.http_port}"
    answer = (FIXTURES / "search" / "searxng-results.json").read_bytes()
    web.route(f"{base}/search", Reply(answer, type="application/json"))
    daemon.configure(engines=[{"name": "searxng", "url": base}])
    assert client.search("tide gauge").results == ORGANIC
    assert failure(client.read, f"{base}/search").code == "private_network"


@pytest.mark.parametrize("browser", ["chromium"])
def test_bad_arguments(client, daemon, web):
    daemon.configure(engines=["brave", {"name": "google", "enabled": False}])
    for words, query, options in [
        *(("n must", "tide", {"n": bad}) for bad in (2.5, 0, "5")),
        ("site must", "tide", {"site": "a.org OR b.org"}),
        ("query is empty", " ", {}),
        ("unknown engine", "tide", {"engine": "bing"}),
        ("disabled in your config", "tide", {"engine": "google"}),
    ]:
        error = failure(client.search, query, **options)
        assert (error.code, words in error.message) == ("unsupported", True)
    assert web.requests == []


@pytest.mark.skipif(not CAPTURES.exists(), reason="the real captures are not beside the project")
@pytest.mark.parametrize("browser", ["chromium"])
def test_real_captures_parse_after_a_browser_has_loaded_them(client, daemon, engines):
    closed = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
    for capture in json.loads((CAPTURES / "manifest.json").read_text()):
        name = capture["engine"]
        if capture["kind"] == "results" and name in ("google", "brave", "mojeek"):
            engines(**{name: Reply((CAPTURES / capture["file"]).read_bytes(), headers=closed)})
            titles = [hit.title for hit in client.search(capture["file"], engine=name).results]
            assert titles == [each["title"] for each in capture["expected"]][:10]
