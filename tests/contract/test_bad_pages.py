"""One bad page harms nobody else."""

import os
import subprocess
import sys

import pytest

from tests.support.processes import failure, says, slow
from tests.support.web import LAB, Reply, article, html

local = pytest.mark.parametrize("browser", ["chromium"])


@pytest.mark.parametrize(
    "tag",
    [
        "<script src='{}'></script>",
        "<script defer src='{}'></script>",
        """<script>document.write(`<script src="{}?${{Math.random()}}"><\\/script>`)</script>""",
        "<link rel=stylesheet href='{}'>",
    ],
    ids=["script", "deferred", "new address each time", "stylesheet"],
)
def test_a_script_or_stylesheet_that_never_arrives_costs_no_text(client, daemon, web, tag):
    daemon.configure(read={"waitForSettleMs": 700})
    never = web.page(Reply(gate=web.gate()), site="https://cdn.example.org")
    page = client.read(web.page(article(head=tag.format(never))))
    assert ("Gauge M" in page.text, page.settled) == (True, False)


@local
def test_hanging_requests_hold_up_no_other_read(client, web):
    never = web.page(Reply(gate=web.gate()))
    script = f"""for (let n = 0; n < 300; n++) {{
        fetch(`https://h${{n}}.example.org/hang`); fetch("{never}?" + n) }}"""
    for number in range(300):
        web.route(f"https://h{number}.example.org/hang", Reply(gate=web.gate()))
    with client.open(web.page(article(f"<script>{script}</script>"))):
        assert len([each for each in web.requests if "/hang" in each.url]) < 40
        for site in (LAB, "https://www.example.com"):
            assert "Gauge A" in client.read(web.page(article(), site=site)).text


@local
def test_hanging_beacons_end_with_their_read(client, daemon, web):
    daemon.configure(timeoutMs=20_000, read={"waitForSettleMs": 400})
    never = web.page(Reply(gate=web.gate()))
    script = f"""for (let n = 0; n < 8; n++) {{ navigator.sendBeacon("{never}?" + n);
        fetch("{never}?k" + Math.random(), {{keepalive: true}}) }}"""
    # Even while another tab has a request open to that host.
    with client.open(web.page(article(f"<script>fetch('{never}')</script>"))):
        for _ in range(3):
            assert "Gauge A" in client.read(web.page(article(f"<script>{script}</script>"))).text


@local
@slow
def test_a_page_that_allocates_without_end_is_killed(client, web):
    script = "const all = []; for (;;) all.push(new Uint8Array(2e7).fill(1))"
    assert (
        "crashed" in failure(client.read, web.page(article(f"<script>{script}</script>"))).message
    )
    assert "Gauge A" in client.read(web.page(article())).text


@local
def test_a_vast_table_is_refused(client, web):
    error = failure(client.read, web.page(html("<table>" + "<tr><td>1<td>tide" * 100_000)))
    assert (error.code, "render: false" in error.message) == ("too_large", True)


@local
def test_only_a_call_or_its_own_pages_reach_an_allowed_host(client, daemon, web):
    own = f"http://127.0.0.1:{web.http_port}"
    daemon.configure(network={"allowHosts": [u.removeprefix("http://") for u in (own, web.canary)]})
    inside = web.canary
    prying = f"""<iframe src="{inside}" width=400 height=200></iframe><img src="{inside}/i"><script>
        fetch("{inside}/f", {{mode: "no-cors"}}); new WebSocket("{inside.replace("http", "ws")}")
        </script>"""
    public = web.page(article(prying), site="http://www.example.org")
    page = client.read(public, full=True)
    assert ("CANARY" in page.text, says(page, "guard refused")) == (False, True)
    moved = web.page(Reply(status=302, headers={"Location": inside}))
    assert failure(client.read, moved).code == "private_network"
    assert web.leaks == []
    assert "CANARY" in client.read(web.page(article(prying), site=own), full=True).text


@local
@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs root on Linux")
def test_another_user_cannot_use_the_guards_port(client, daemon, web):
    client.read(web.page(article()))
    (port,) = (c.laddr.port for c in daemon.process.net_connections() if c.status == "LISTEN")
    greet = f"""import os, socket, sys; os.setuid(int(sys.argv[1])); s = socket.socket()
s.connect(("127.0.0.1", {port})); s.send(bytes([5, 1, 0])); sys.exit(s.recv(2) != bytes([5, 0]))"""
    ends = [subprocess.run([sys.executable, "-c", greet, uid]).returncode for uid in ("0", "65534")]
    assert ends == [0, 1]
