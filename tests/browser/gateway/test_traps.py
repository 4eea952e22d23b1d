"""The ways in which the real gateway loses other callers' tabs, or misleads."""

import psutil
import pytest

from camoufox_client import Client
from tests.support.processes import eventually, failure, says
from tests.support.relay import Relay
from tests.support.rpc import Raw
from tests.support.web import LAB, Reply, article

FORM = f"{LAB}/form"
DEAD = "https://missing.example.com/"


@pytest.fixture
def relay(gateway, daemon):
    """Stands between the daemon and the real gateway."""
    with Relay(gateway.url) as between:
        daemon.base_config, base = {"gatewayUrl": between.url}, daemon.base_config
        daemon.configure()
        yield between
        daemon.base_config = base
        daemon.configure()
        daemon.client.status()


def tabs_of(relay, gateway):
    user = next(call.fields["userId"] for call in relay.calls if call.route == "POST /tabs")
    return gateway.api("GET", "/tabs", userId=user)["tabs"]


def urls_of(relay, gateway):
    return [tab["url"] for tab in tabs_of(relay, gateway)]


def test_a_tab_is_not_closed_under_a_call(client, daemon, relay, gateway, web):
    """Which would destroy the session, open pages and all."""
    stall = "<script>for (const end = Date.now() + 3000; Date.now() < end; );</script>"
    with client.open(FORM) as page:
        with Raw(daemon) as leaver:
            url = web.page(article(stall))
            leaver.send("read", url=url)
            eventually(lambda: web.hits(url) and relay.has_been_waiting("evaluate", 0.5))
        eventually(lambda: url not in urls_of(relay, gateway))
        assert "MARK-SCROLLED" in page.scroll().changes


def test_failed_navigations_never_count_and_leave_no_tab(client, relay, gateway, web):
    with client.open(FORM) as page:
        for _ in range(4):
            assert failure(client.read, DEAD).code == "navigation_failed"
        assert client.read(web.page(Reply("a,b", type="text/csv"))).text == "a,b"
        assert "MARK-SCROLLED" in page.scroll().changes
    eventually(lambda: urls_of(relay, gateway) == ["about:blank"])
    opens = [call.fields for call in relay.calls if call.route == "POST /tabs"]
    assert not any("url" in fields for fields in opens)
    assert len({fields["sessionKey"] for fields in opens}) == len(opens)


def test_only_safe_routes_are_used_and_limits_are_kept(
    client, daemon, relay, gateway, web, threads
):
    """/tabs/open loses tabs, /wait ignores selectors, and /navigate stalls on Google."""
    pages = [client.open(FORM).page_id for _ in range(4)]
    assert failure(client.open, FORM).code == "busy"
    with Raw(daemon) as other:
        other.notify("hello", client="other", agent="other")
        other.send("open", url=FORM)
        pages.append(other.answer()["result"]["pageId"])
    web.route("https://www.google.com/search", article("<div id=botstuff></div>"))
    failure(client.search, "tides", engine="google", fresh=True)
    urls = [web.page(article()) + "?_delay=300" for _ in range(10)]
    reads = threads.map(lambda url: Client(daemon.socket).read(url, wait_for="h1"), urls)
    assert [(page.url, page.notes) for page in reads] == [(url, []) for url in urls]
    for page in pages:
        assert client.view(page).text
        client.close(page)
    assert {call.route for call in relay.calls} <= {
        "GET /",
        "GET /health",
        "POST /tabs",
        "GET /tabs",
        "evaluate",
        "stats",
        "DELETE /tabs",
        "DELETE /sessions",
    }
    assert relay.most_at_once("evaluate") <= 3
    assert not [event for event in gateway.events() if "recycled" in event["msg"]]


def test_pages_that_hang_do_not_hold_up_other_reads(own_gateway, own_daemon, web, threads):
    daemon = own_daemon({"gatewayUrl": own_gateway().url}).start()
    page = daemon.client.open(FORM)
    hanging = [web.page(article("<script>for (;;);</script>")) for _ in range(3)]
    with Raw(daemon) as other:
        for url in hanging:
            other.send("read", url=url)
        eventually(lambda: all(map(web.hits, hanging)))
        read = eventually(
            lambda: says(got := daemon.client.read(web.page(article())), "without its") and got
        )
    assert "Gauge A" in read.text
    assert page.view().text


def test_where_a_script_cannot_navigate_tabs_are_opened_plainly(client, daemon, relay, web):
    daemon.configure(timeoutMs=12_000)
    relay.script = lambda call: (
        {"result": {"value": True}} if "window.stop()" in str(call.fields) else None
    )
    with client.open(FORM) as page:
        for _ in range(4):
            assert failure(client.read, DEAD).code == "navigation_failed"
        assert "Gauge A" in client.read(web.page(article())).text
        assert "MARK-SCROLLED" in page.scroll().changes


def test_a_tab_whose_answer_was_lost_is_swept(client, relay, gateway, web):
    def lose_the_first_open(call):
        if call.route == "POST /tabs":
            relay.script = None
            gateway.api("POST", "/tabs", **call.fields | {"sessionKey": "stray"})
            return Relay.HANG_UP

    relay.script = lose_the_first_open
    with client.open(FORM) as page:
        eventually(lambda: urls_of(relay, gateway).count("about:blank") <= 1)
        eventually(lambda: "stray" not in [tab["listItemId"] for tab in tabs_of(relay, gateway)])
        assert page.view().text


@pytest.mark.parametrize("cause", ["close", "session swept", "settings changed"])
def test_a_tab_that_could_not_be_closed_is_swept_later(client, daemon, relay, gateway, cause):
    page, refused = client.open(FORM, session=cause.split()[0]), []

    def refuse_until_a_sweep_has_failed(call):
        if call.route.startswith("DELETE") or call.route == "GET /tabs":
            refused.append(call.route)
            return 500, {}

    relay.script = refuse_until_a_sweep_has_failed
    if cause == "close":
        page.close()
    elif cause == "session swept":
        daemon.configure(pages={"idleMs": 1, "sessionIdleMs": 1})
    else:
        daemon.configure(apiKey="another")
    eventually(lambda: client.status() and "GET /tabs" in refused)
    assert FORM in urls_of(relay, gateway)
    relay.script = None
    eventually(lambda: FORM not in urls_of(relay, gateway), 60)


@pytest.mark.parametrize("route", ["POST /tabs", "stats", "evaluate"])
def test_a_read_outlives_an_interrupted_navigation(client, relay, web, route):
    def interrupt_once(call):
        if call.route == route and "noreferrer" not in str(call.fields):
            relay.script = None
            return 409, {"code": "navigation_race"}

    relay.script = interrupt_once
    assert "Gauge A" in client.read(web.page(article())).text
    assert relay.script is None


def test_errors_in_the_page_do_not_pass_for_the_gateways(client, web):
    spoil = "performance.getEntriesByType = () => { throw new Error('Browser closed') }"
    with client.open(FORM) as page:
        error = failure(client.read, web.page(article(f"<script>{spoil}</script>")))
        assert error.code == "unreadable_content"
        assert "MARK-SCROLLED" in page.scroll().changes


def test_a_popup_that_opens_by_itself_is_not_followed(client, web):
    url = web.page(article("<script>open('/static')</script>"))
    with client.open(url) as page:
        assert page.scroll().url == url


def test_a_restart_clears_what_was_left_and_keeps_cookies(own_gateway, own_daemon, web):
    gateway = own_gateway()
    daemon = own_daemon({"gatewayUrl": gateway.url}).start()
    daemon.client.open(FORM).click("text=Accept all")
    daemon.client.open(FORM)
    process = daemon.process
    process.kill()
    psutil.wait_procs([process], 5)
    url = web.page(article())
    daemon.start().client.read(url)
    assert "seen=yes" in web.hits(url)[0].headers["Cookie"]
    eventually(lambda: gateway.health()["activeTabs"] <= 1)
    daemon.ctl("stop")
    assert (gateway.health()["activeTabs"], gateway.health()["activeSessions"]) == (0, 0)


def test_a_gateway_in_production_with_a_key_that_loses_its_browser(own_gateway, own_daemon, web):
    gateway = own_gateway(NODE_ENV="production", CAMOFOX_ACCESS_KEY="sesame")
    daemon = own_daemon({"gatewayUrl": gateway.url, "apiKey": "wrong-key"}).start()
    client = daemon.client
    error = failure(client.search, "tides")
    assert (error.code, len(error.result.tried)) == ("gateway_unauthorized", 1)
    daemon.configure(apiKey="sesame")
    assert failure(client.read, DEAD).code == "navigation_failed"
    assert client.read(web.page(Reply("a,b", type="text/csv"))).text == "a,b"
    page = client.open(FORM)
    for process in psutil.Process(gateway.process.pid).children():
        process.kill()
    assert failure(page.scroll).code == "tab_not_found"
    assert "Gauge A" in client.read(web.page(article())).text
    assert "sesame" not in daemon.log + repr(client.status())
    gateway.stop()
    assert failure(client.read, web.page(article())).code == "gateway_unreachable"


def test_the_tab_list_is_asked_where_no_url_is_reported(client, daemon, relay, web):
    relay.rewrite = lambda call, answer: call.route == "stats" and answer.pop("url", None)
    url = web.page(article())
    assert client.read(url).url == url

    def silence(call, answer):
        for each in (answer, *answer.get("tabs", [])):
            each.pop("url", None)

    relay.rewrite = silence
    assert failure(client.read, url, fresh=True).code == "destination_unreported"
    daemon.configure(network={"allowPrivateHosts": True})
    assert says(client.read(url, fresh=True), "did not report")


def test_firefoxs_error_page_is_not_content(client, web):
    """It keeps the address that was asked for, and only its documentURI tells."""
    uri = "about:neterror?e=dnsNotFound"
    script = f"<script>Object.defineProperty(document, 'documentURI', {{value: '{uri}'}})</script>"
    assert failure(client.read, web.page(article(script))).code == "navigation_failed"


def test_health_is_asked_only_after_a_failure(client, relay, web):
    client.read(web.page(article()))
    client.read(web.page(article()))
    routes = [call.route for call in relay.calls]
    assert (routes.count("GET /"), routes.count("GET /health")) == (1, 0)

    def health_is(answer):
        relay.script = lambda call: answer if call.route == "GET /health" else None
        error = failure(client.read, DEAD)
        return error.message.splitlines()[1:], error.result.gateway_health

    recovering = {"ok": False, "recovering": True}
    assert health_is((503, recovering)) == (
        ["Gateway health: ok=false, recovering=true."],
        recovering,
    )
    assert "Gauge A" in client.read(web.page(article())).text
    assert health_is((404, {})) == ([], None)
    assert health_is(Relay.HANG_UP) == (["Gateway health: no answer within 2 s."], None)


def test_plain_http_is_refused(client, web):
    assert failure(client.read, FORM, render=False).code == "unsupported"
    assert web.requests == []
