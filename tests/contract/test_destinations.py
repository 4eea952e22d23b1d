"""Where a read may go, and what a page may reach."""

import socket
import sys
from contextlib import suppress
from functools import partial

import pytest

from camoufox_client import CamoufoxError
from tests.benchmarks.process_tree import kill_services
from tests.support.processes import eventually, failure, free_port, says
from tests.support.web import LAB, Reply, article, html, redirect


def reaching_in(web, site=LAB):
    """A page that tries each way that a browser has of making a connection."""
    inside, named = web.canary, web.intranet
    script = web.page(redirect(f"{inside}/hop"))
    worker = web.page(Reply(f"fetch('{inside}/worker')", type="text/javascript"), site=site)
    body = f"""<img src="{inside}/img"><iframe src="{named}/frame"></iframe>
        <link rel=prefetch href="{inside}/prefetch"><link rel=preconnect href="{named}">
        <script src="{script}"></script><object data="{inside}/object"></object>
        <script type=speculationrules>{{"prefetch": [{{"urls": ["{named}/guess"]}}]}}</script>
        <script>
        fetch("{named}/fetch", {{mode: "no-cors"}}); new Worker("{worker}");
        new WebSocket("{inside.replace("http", "ws")}/socket"); navigator.sendBeacon("{inside}/b");
        open("{inside}/popup"); new EventSource("{inside}/events");
        setTimeout(() => document.body.id = "tried", 700);
        </script>"""
    return article(body)


def test_refused_addresses_are_never_opened(client, daemon, web):
    daemon.configure(blockedHosts=["Bücher.example.", "example.org"])
    port = web.canary_port
    private = [
        f"{host}:{port}"
        for host in ("localhost", "http://127.1", "http://2130706433", "http://0x7f.0.0.1")
    ]
    expected = {
        "private_network": [*private, f"http://[::ffff:127.0.0.1]:{port}", web.intranet],
        "host_blocked": ["https://WWW.Example.ORG./x", "xn--bcher-kva.example", "a.bücher.example"],
        "blocked_url": ["file:///etc/hosts", "javascript:1", f"{LAB}:25/", f"{LAB}/{'a' * 8200}"],
    }
    for code, urls in expected.items():
        assert [failure(client.read, url).code for url in urls] == [code] * len(urls)
    assert f'"localhost:{port}"' in failure(client.read, private[0]).message
    assert (web.leaks, web.requests) == ([], [])


@pytest.mark.parametrize("how", ["http", "script", "name"])
def test_a_redirect_inside_returns_nothing_of_it(client, browser, web, how):
    by_script = html(f"<script>setTimeout(() => location = '{web.canary}', 100)</script>")
    reply = {"http": redirect(web.canary), "script": by_script, "name": redirect(web.intranet)}
    error = failure(client.read, web.page(reply[how], site="http://lab.example.com"))
    assert error.code == "private_network"
    assert "CANARY" not in repr(error.result)
    assert browser == "gateway" or web.leaks == []


def test_a_redirect_to_a_blocked_host_or_a_download_there(client, daemon, web):
    daemon.configure(blockedHosts=["example.org"])
    for reply in (article(), Reply("a,b", type="text/csv")):
        url = web.page(redirect(web.page(reply, site="https://www.example.org")))
        assert failure(client.read, url).code == "host_blocked"


def test_the_page_cannot_say_where_it_is(client, web):
    lie = """<base href="https://www.example.org/"><script>
        for (const key of ["URL", "documentURI"])
          Object.defineProperty(document, key, {value: "https://www.example.org/"});</script>"""
    url = web.page(article(lie))
    assert client.read(url).url == url


@pytest.mark.parametrize("browser", ["chromium"])
@pytest.mark.parametrize("site", [LAB, "http://lab.example.com"])
def test_a_page_reaches_nothing_inside(client, web, site):
    url = web.page(reaching_in(web, site), site=site)
    page = client.read(url, wait_for="#tried")
    assert "Gauge A" in page.text
    assert says(page, "The guard refused")
    assert not says(page, "did not appear")
    with client.open(url) as opened:
        opened.wait_for("#tried")
    assert web.leaks == []


@pytest.mark.parametrize("browser", ["chromium"])
def test_udp_offers_no_way_round(client, web):
    with socket.socket(type=socket.SOCK_DGRAM) as canary:
        canary.bind(("127.0.0.1", 0))
        canary.setblocking(False)
        place = f"127.0.0.1:{canary.getsockname()[1]}"
        turn = f"turn:127.0.0.1:{web.canary_port}?transport=tcp"
        script = f"""const peer = new RTCPeerConnection({{iceServers: [{{urls: "stun:{place}"}},
              {{urls: "{turn}", username: "a", credential: "b"}}]}});
            peer.createDataChannel(""); peer.setLocalDescription();
            new WebTransport("https://{place}/").ready.catch(() => 0);
            setTimeout(() => document.body.id = "tried", 1000);"""
        page = client.read(web.page(article(f"<script>{script}</script>")), wait_for="#tried")
        assert not says(page, "did not appear")
        with pytest.raises(BlockingIOError):
            canary.recv(1)
    assert web.leaks == []


@pytest.mark.parametrize("browser", ["chromium"])
def test_rebinding_gains_nothing(client, web):
    url = f"http://rebind.example.com:{web.canary_port}/static"
    assert "MARK-STATIC" in client.read(url).text
    assert web.leaks == []


@pytest.mark.parametrize("browser", ["chromium"])
def test_names_that_only_the_proxy_knows(client, daemon, web):
    daemon.configure(network={"proxy": f"http://user:secret@127.0.0.1:{web.proxy_port}"})
    for render in (True, False):
        assert "MARK-STATIC" in client.read("proxied.example.com/static", render=render).text
    assert any(b"Basic dXNlcjpzZWNyZXQ=" in head for head in web.proxied)


def test_the_proxy_defaults_to_the_environments(own_daemon, web):
    proxy = f"http://127.0.0.1:{web.proxy_port}"
    client = own_daemon(HTTPS_PROXY=proxy, NO_PROXY="lab.example.com").start().client
    client.read(f"{LAB}/static", render=False)
    assert web.proxied == []
    client.read("https://www.example.org/static", render=False)
    assert len(web.proxied) == 1


def test_a_caller_with_a_proxy_is_not_served_without_it(own_daemon, web):
    daemon, proxy = own_daemon().start(), f"me:SECRET@127.0.0.1:{web.proxy_port}"
    read = ("read", f"{LAB}/static", "--no-render")
    refused = daemon.ctl(*read, ALL_PROXY=proxy)
    assert "camoufoxctl restart" in refused.stderr and "SECRET" not in refused.stderr
    assert web.requests == []
    daemon.ctl("restart", ALL_PROXY=proxy)
    assert (daemon.ctl(*read, ALL_PROXY=proxy).returncode, len(web.proxied)) == (0, 1)


def test_the_browser_and_plain_http_follow_curls_variables(own_daemon, web):
    client = own_daemon(http_proxy=f"127.0.0.1:{web.proxy_port}").start().client
    for render in (True, False):
        web.proxied.clear()
        client.read(web.page(article()), render=render)
        assert not any(b"lab.example.com" in head for head in web.proxied)
        client.read(web.page(article(), site="http://www.example.org"), render=render)
        assert web.proxied[0].startswith(b"GET http://www.example.org/")


@pytest.mark.parametrize("options", [{"PROXY_PROTOCOL": "socks5"}, {}], ids=["socks5", "http"])
def test_a_gateway_behind_the_guard_reaches_nothing_inside(own_daemon, own_gateway, web, options):
    port = free_port()
    gateway = own_gateway(proxy_port=port, **options)
    daemon = own_daemon({"gatewayUrl": gateway.url, "network": {"guardPort": port}}).start()
    page = daemon.client.read(web.page(reaching_in(web)), wait_for="#tried")
    assert (page.served_by, page.http_status) == ("gateway", 200)
    assert says(page, "The guard refused")
    for inside in (web.canary, web.intranet):
        assert failure(daemon.client.read, web.page(redirect(inside))).code == "private_network"
    assert failure(daemon.client.read, f"{LAB}/nothing").result.http_status == 404
    assert daemon.client.read(web.page(Reply("a,b", type="text/csv"))).text == "a,b"
    with daemon.client.open(f"{LAB}/form") as form:
        assert "MARK-DISMISSED" in form.click("#ask").changes
    eventually(lambda: gateway.health()["activeTabs"] <= 1)
    assert web.leaks == []


@pytest.mark.parametrize("kind", ["chromium", "gateway"])
def test_the_guard_outlives_the_browsers_services(own_daemon, own_gateway, web, kind):
    """A new network process forgets a proxy that was set for one context alone."""
    port = free_port()
    gateway = own_gateway(proxy_port=port) if kind == "gateway" else None
    config = {"network": {"guardPort": port}} | ({"gatewayUrl": gateway.url} if gateway else {})
    daemon = own_daemon(config).start()
    sessions = [None, "named"]
    for session in sessions:
        daemon.client.read(web.page(article()), session=session)
    networks = kill_services((gateway or daemon).process.pid)
    assert networks == (0 if kind == "chromium" and sys.platform == "linux" else 1)

    def read(session):
        url = web.page(reaching_in(web))
        with suppress(CamoufoxError):
            return daemon.client.read(url, wait_for="#tried", session=session)

    for session in sessions:
        assert says(eventually(partial(read, session)), "The guard refused")
    assert web.leaks == []
