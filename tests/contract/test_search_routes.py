"""ddgs, Brave's API and Wikipedia, against stand-ins that enforce the real ones' rules."""

import json

import psutil
import pytest

from tests.search.fakes import fixture
from tests.search.test_engines import ORGANIC
from tests.support.processes import eventually, failure, says
from tests.support.web import Reply, html, redirect

YAHOO = "https://search.yahoo.com/*"
BRAVE_API = "https://api.search.brave.com/res/v1/web/search"
KEY = "BSA-very-secret-key"


def as_json(body, status=200):
    return Reply(body, status, type="application/json; charset=utf-8")


def test_ddgs_goes_through_the_guard_and_ends_with_its_search(own_daemon, web, threads):
    # Its client is not Python's, so only the guard can lead it to the tests' servers.
    daemon = own_daemon(NO_PROXY="*", no_proxy="*").start()
    web.route(YAHOO, fixture("yahoo-results"))
    found = daemon.client.search("tide gauge", engine="yahoo", since="week")
    assert (found.engine, found.engine_verified, found.results) == ("yahoo", True, ORGANIC)
    assert web.requests[0].query == {"p": "tide gauge", "btf": "w"}

    web.route("https://www.startpage.com/", html('<form id=search><input name=sc value="T1">'))
    web.route(
        "https://www.startpage.com/sp/search",
        lambda request: fixture(f"startpage-{'results' if request.form['sc'] == 'T1' else 'wall'}"),
    )
    assert daemon.client.search("tide gauge", engine="startpage").results == ORGANIC
    assert web.requests[-1].form["qsr"] == "all"

    web.route(YAHOO, redirect(web.canary))
    assert failure(daemon.client.search, "a", engine="yahoo").result.results == []
    assert web.leaks == []

    def askers():
        children = daemon.process.children()
        return [each for each in children if "ddgs_process" in " ".join(words_of(each))]

    gate = web.gate()
    web.route(YAHOO, Reply(gate=web.gate()))
    web.route("https://search.brave.com/search", Reply(fixture("brave-results"), gate=gate))
    daemon.configure(engines=["yahoo", "brave"])
    call = threads.submit(daemon.client.search, "tide gauge")
    eventually(askers)
    gate.set()
    assert call.result().engine == "brave"
    assert askers() == []


def words_of(process):
    try:
        return process.cmdline()
    except psutil.Error:
        return []


def test_braves_api_gets_the_key_and_nobody_else_does(own_daemon, web):
    def api(request):
        if request.headers.get("X-Subscription-Token") != KEY:
            error = {"type": "ErrorResponse", "error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}
            return as_json(json.dumps(error), 422)
        return {
            "moved": redirect("/elsewhere"),
            "echo": Reply(f"Unknown {KEY}"),
            "tide gauge": as_json(fixture("brave-api-results")),
        }[request.query["q"]]

    web.route(BRAVE_API, api)
    daemon = own_daemon({"braveApiKey": f" {KEY}\n", "search": {"hedgeMs": 600_000}}).start()
    found = daemon.client.search("tide gauge")
    assert (found.engine, found.results) == ("brave-api", ORGANIC)
    shown = [daemon.ctl("search", query, "--engine", "brave-api") for query in ("moved", "echo")]
    assert {request.url.partition("?")[0] for request in web.requests} == {BRAVE_API[6:]}
    shown += [daemon.ctl("config"), daemon.ctl("capture", "brave-api", "-o", daemon.home / "page")]
    assert "braveApiKey" in shown[2].stdout
    assert KEY not in f"{shown}{daemon.log}"
    assert (daemon.home / "page").read_text() == "Unknown ***"
    daemon.configure(braveApiKey="wrong")
    assert "rejected the key" in failure(daemon.client.search, "a", engine="brave-api").message


def test_wikipedia_is_a_last_resort_that_is_not_cached(client, daemon, browser, web):
    def api(request):
        if browser == "chromium" and not request.headers["User-Agent"].startswith("camoufoxd/"):
            return Reply("Please set a user-agent", 403)
        return as_json(fixture("wikipedia-results"))

    web.route("https://de.wikipedia.org/w/api.php", api)
    daemon.configure(engines=["wikipedia", "google"], blockedHosts=["google.com"])
    for _ in range(2):
        found = client.search("tide gauge", language="de")
        assert (found.tried[0].engine, found.from_cache) == ("google", False)
        assert found.results[0].url == "https://de.wikipedia.org/wiki/Tide_gauge"
        assert says(found, "no search of the web")


@pytest.mark.parametrize("browser", ["chromium"])
def test_mojeek_gets_its_filters_as_cookies(client, web):
    def site(request):
        return Reply("", 403) if {"lb", "arc"} & set(request.query) else fixture("mojeek-results")

    web.route("https://www.mojeek.com/search", site)
    found = client.search("tide gauge", engine="mojeek", language="de", region="CH", fresh=True)
    assert (found.results, found.notes) == (ORGANIC, [])
    assert web.requests[0].headers["Cookie"] == "lb=de; arc=ch"


def test_a_tab_waits_while_startpages_challenge_runs(client, web):
    def site(request):
        if "passed=1" in request.headers.get("Cookie", ""):
            return fixture("startpage-results")
        script = "setTimeout(() => { document.cookie = 'passed=1'; location.reload() }, 300)"
        return f"{fixture('startpage-wall')}<script>{script}</script>"

    web.route("https://www.startpage.com/sp/search", site)
    assert client.search("tide gauge", engine="startpage", fresh=True).results == ORGANIC
