"""A limited session goes nowhere else, and a pinned agent reaches no other session."""

import json

import pytest

from camoufoxd.config.settings import Settings
from tests.client.conftest import connect_agent  # noqa: F401
from tests.support.processes import eventually, failure, says
from tests.support.rpc import Raw
from tests.support.web import LAB, Reply, article, redirect

OTHER = "https://www.example.org"
OUT = f"{OTHER}/out"
SHOP = {"sites": ["lab.example.com"]}
# The host of its picture is open at the socket, so only the tab can stop these.
WAYS_OUT = f"""<img src="{OTHER}/picture"><script src="{OTHER}/script"></script>
<a href="{OUT}">Link</a> <a href="/away">Redirect</a> <a href="/away" download>Download</a>
<a href="{OUT}" target=_blank>Tab</a> <button onclick="window.open('{OUT}')">Popup</button>
<form method=post action="{OUT}"><button>Form</button></form>
<button onclick="location = '{OUT}'">Script</button> <a href="/inside">Inside</a>"""
local_only = pytest.mark.parametrize("browser", ["chromium"])


def sent_out(web):
    return [each.url for each in web.requests if "/out" in each.url]


@local_only
def test_an_open_page_cannot_leave(daemon, client, web):
    web.route(f"{LAB}/away", redirect(OUT))
    web.route(f"{LAB}/inside", article("<p>INSIDE</p>"))
    web.route(f"{OTHER}/script", Reply("document.title = 'Scripted'", type="text/javascript"))
    with client.open(url := web.page(article(WAYS_OUT)), session="shop") as page:
        # It applies to a page that is already open.
        daemon.configure(sessions={"shop": SHOP})
        web.requests.clear()
        assert page.reload(fresh=True).title == "Scripted"
        assert web.hits(f"{OTHER}/picture")
        for way in ("Link", "Redirect", "Download", "Tab", "Popup", "Form", "Script"):
            refusal = failure(page.click, f"text={way}")
            assert (way, refusal.code, sent_out(web)) == (way, "not_allowed", [])
            assert "www.example.org" in refusal.message
        for way, key in (("Link", "Shift"), ("Redirect", "Control")):
            assert failure(page.act, "click", target=f"text={way}", key=key).code == "not_allowed"
        for step in ({"action": "goto", "text": OUT}, {"action": "evaluate", "text": "1"}):
            assert failure(page.act, steps=[step]).code == "not_allowed"
        assert failure(page.upload, "input", [__file__]).code == "not_allowed"
        assert (page.view(fresh=True).url, page.view().http_status) == (url, 200)
        assert "INSIDE" in page.click("text=Inside").text
    assert sent_out(web) == []


@local_only
def test_no_call_goes_elsewhere(daemon, client, web):
    away = web.page(redirect(OUT))
    cached = web.page(article(), site=OTHER)
    client.read(cached, session="shop", render=False)
    daemon.configure(sessions={"shop": SHOP})
    refresh = web.page(f'<meta http-equiv=refresh content="0;url={OUT}">')
    for call, url, options in [
        (client.read, cached, {"render": False}),
        (client.read, away, {"render": False}),
        (client.read, away, {}),
        (client.read, refresh, {}),
        (client.open, away, {}),
        (client.download, away, {}),
    ]:
        assert failure(call, url, session="shop", **options).code == "not_allowed"
    assert failure(client.screenshot, url=away, session="shop").code == "not_allowed"
    assert failure(client.gather, query="tides", session="shop").code == "not_allowed"
    gathered = client.gather([OUT, away], session="shop")
    assert [each.error.code for each in gathered.pages] == ["not_allowed"] * 2
    assert sent_out(web) == []


@local_only
def test_a_page_sends_nothing_elsewhere(daemon, client, web):
    daemon.configure(sessions={"shop": SHOP})
    # Of the same domain, for which browsers prefetch. The socket is open to it, for its script.
    out = "cdn.example.com/out"
    sends = f"""new WebSocket("wss://{out}"); new EventSource("https://{out}");
        const own = new WebSocket("wss://lab.example.com/socket");
        fetch("https://{out}", {{method: "POST", body: "x"}}).catch(() => fetch("/done"));"""
    worker = web.page(Reply(sends, type="text/javascript"))
    ahead = [{"urls": [f"https://{out}"]}]
    url = web.page(
        article(f"""<script src="https://cdn.example.com/script"></script>
        <iframe src="{OUT}"></iframe>
        <link rel=prefetch href="https://{out}"><link rel=prerender href="https://{out}">
        <script type=speculationrules>{json.dumps({"prefetch": ahead, "prerender": ahead})}</script>
        <script>{sends} navigator.sendBeacon("https://{out}", "x"); window.open("https://{out}");
        new Worker("{worker}"); new SharedWorker("{worker}");
        navigator.serviceWorker.register("{worker}")</script>""")
    )
    with client.open(url, session="shop") as page:
        assert says(page.opened, "was refused")
        eventually(lambda: len(web.hits(f"{LAB}/done")) == len(web.hits(f"{LAB}/socket")) == 4)
    assert says(client.read(url, session="shop"), "www.example.org")
    assert sent_out(web) == []


@local_only
def test_a_pinned_agent_searches_in_its_own_session(daemon, client, web):
    daemon.configure(read={"waitForSettleMs": 400, "waitForTimeoutMs": 400})
    engine = "https://www.google.com"
    client.read(web.page(Reply(article(), headers={"Set-Cookie": "who=user"}), site=engine))
    with Raw(daemon) as pinned:
        pinned.notify("hello", client="pinned", session="own")
        pinned.send("search", query="tides", engine="google")
        pinned.answer()
    sent = [each.headers.get("Cookie", "") for each in web.hits(f"{engine}/search")]
    assert sent and "who=user" not in str(sent)
    daemon.ctl("reset")


def test_a_read_only_session_only_looks(daemon, client, web):
    daemon.configure(sessions={"mail": {"readOnly": True}})
    url = web.page(article(f"<form method=post action={LAB}/out><input><button>Send</button>"))
    with client.open(url, session="mail") as page:
        assert failure(page.click, "text=Send").code == "not_allowed"
        steps = [{"action": "scroll"}, {"action": "press", "key": "Enter", "target": "input"}]
        assert "read-only" in failure(page.act, steps=steps).message
        page.scroll()
        daemon.config_file.write_text("{")
        assert failure(page.click, "text=Send").code == "config_error"
    assert sent_out(web) == []


@pytest.mark.parametrize("browser", ["gateway"])
def test_a_gateway_refuses_a_session_with_sites(daemon, gateway, client, web):
    daemon.configure(sessions={"shop": SHOP})
    assert failure(client.read, web.page(article()), session="shop").code == "unsupported"
    assert web.requests == []


@local_only
def test_a_pinned_agent_reaches_no_other_session(daemon, client, web, connect_agent):  # noqa: F811
    url = web.page(article("<p>The quokka sleeps.</p>"), site="https://pinned.example.org")
    client.gather([url])
    assert client.gather(find="quokka").passages
    with client.open(url) as theirs, connect_agent(daemon, "--session", "own") as agent:

        def said(tool, **arguments):
            return agent.call(tool, **arguments).content[0].text

        assert not any("session" in t.input_schema["properties"] for t in agent.tools().values())
        assert said("read", url=url, session="work").startswith("not_allowed")
        for tool in ("view", "screenshot", "close"):
            assert said(tool, pageId=f" {theirs.page_id}").startswith("tab_not_found")
        assert "sleeps" not in said("gather", find="quokka")
        assert "sleeps" in said("read", url=url, render=False)
    last = json.loads(daemon.ctl("activity", "--json", "-n", "2").stdout)["entries"][0]
    assert (last["agent"].partition("[")[0], last["session"]) == ("test", "own")
    with Raw(daemon) as pinned:
        pinned.notify("hello", client="pinned", session="own")
        for method in ("status", "activity", "session.list", "session.export", "reset"):
            pinned.send(method)
            assert pinned.answer()["result"]["error"]["code"] == "not_allowed"
    assert daemon.ctl("mcp", "--session", "", stdin="").returncode == 2


def settings_with(folder, sessions):
    (folder / "config.json").write_text(json.dumps({"sessions": sessions}))
    return Settings({}, default_path=str(folder / "config.json"))


def test_sites_as_people_type_them(tmp_path):
    sites = [" HTTPS://Shop.Example.com/ ", "bücher.example", "*.pay.example", "localhost:3000"]
    policy = settings_with(tmp_path, {"a": {"sites": sites}}).current().for_session("a").policy
    inside = ["shop.example.com", "xn--bcher-kva.example", "eu.pay.example"]
    outside = ["example.com", "www.shop.example.com", "shop.example.com.example.org", "localhost"]
    assert [host for host in inside + outside if policy.is_on_sites(host, 443)] == inside


@pytest.mark.parametrize(
    ("sessions", "words"),
    [
        ({"a": {"site": ["x.example"]}}, "sessions.a.site is not known"),
        ({"a": {"sites": "x.example"}}, "sessions.a.sites must be a list"),
        ({"a": {"sites": [" "]}}, "names no host"),
        ({"a": {"sites": None}}, "names no host"),
        ({"a": {"sites": ["https://x.example/cart"]}}, "give only the host"),
        ({"a": ["x.example"]}, "must be an object"),
        ({"a": {"readOnly": True, "evaluate": True}}, "cannot allow evaluate"),
        ({"": {}}, "shared session"),
    ],
)
def test_a_mistake_in_the_limits_is_named(tmp_path, sessions, words):
    assert words in failure(settings_with(tmp_path, sessions).current).message


def test_limits_are_set_only_in_the_file(tmp_path):
    settings = settings_with(tmp_path, {"a": SHOP})
    assert "only in the file" in failure(settings.change, {"sessions.a": {}}).message
    assert "sessions.a" in [each.key for each in settings.describe()]
