"""`camoufoxctl watch`. A second daemon's browser stands for the person's own."""

import subprocess
from contextlib import contextmanager

import httpx
import pytest

from tests.support.person import Person
from tests.support.processes import BIN, eventually, failure
from tests.support.web import Reply, article, html

pytestmark = pytest.mark.parametrize("browser", ["chromium"])
OPEN_NETWORK = {"network": {"allowPrivateHosts": True}}
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "a" * 22 + "==",
}
# Text, Control+A on a Russian keyboard, and an input method whose first draft the field would cut.
TYPING = """
const type = (text, isComposing) => {
  keys.value = keys.value[0] + text;
  keys.dispatchEvent(new InputEvent("input", { isComposing }));
};
type("old");
keys.dispatchEvent(new KeyboardEvent("keydown", { key: "ф", code: "KeyA", ctrlKey: true }));
type("h");
for (const draft of ["nihonnihon", "日本👍🏽"]) type(draft, true);
keys.dispatchEvent(new CompositionEvent("compositionend"));
type("x");
keys.dispatchEvent(new KeyboardEvent("keydown", { key: "Backspace" }));
type("i");
"""


@contextmanager
def serving(daemon, *words):
    """Gives the command's process, and the address that it printed."""
    with subprocess.Popen(
        [BIN / "camoufoxctl", *words],
        env=daemon.env,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


def test_only_the_persons_own_browser_gets_in(daemon, client):
    daemon.configure(**OPEN_NETWORK)
    with (
        serving(daemon, "watch", "--print") as (process, address),
        httpx.Client(trust_env=False) as http,
    ):
        url = httpx.URL(address)

        def status(method, path="", **headers):
            return http.request(method, address + path, headers=headers, json={}).status_code

        assert "default-src 'none'" in http.get(address).headers["Content-Security-Policy"]
        assert http.get(url.join("/")).status_code == http.get(url.join("/é/")).status_code == 403
        assert status("GET", Host=f"evil.example.com:{url.port}") == 403
        tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
        assert status("POST", "call/overview", **tunnel) == 200
        assert status("POST", "call/overview") == 403
        for origin in ("http://localhost:9000", "https://evil.example.com", "null"):
            assert status("POST", "call/overview", Origin=origin) == 403
            assert (
                http.get(f"{address}hold/p_1", headers=UPGRADE | {"Origin": origin}).status_code
                == 403
            )

        for host in (
            "127.0.0.1",
            "localhost",
            "intranet.example.com",
            "[::ffff:7f00:1]",
            "0.0.0.0",
        ):
            for render in (True, False):
                refusal = failure(client.read, address.replace("127.0.0.1", host), render=render)
                assert refusal.code == "blocked_url" and "watch page" in refusal.message
        process.terminate()
        assert process.communicate(timeout=20)[1].count("\n") == 2 and process.returncode == 0
    eventually(lambda: failure(client.read, address, render=False).code == "navigation_failed")


def test_signing_in_on_the_page(daemon, client, own_daemon, web, threads):
    done = web.page(Reply(html("Welcome"), headers={"Set-Cookie": "sid=mine"}))
    field = "<input name=word maxlength=8 style='width: 100vw; height: 100vh'>"
    markup = "<img src=x onerror=alert(1)>"
    url = web.page(html(f"<form method=post action={done}>{field}</form>", title=markup))
    # The watch page never stops polling, so it would not be found to have settled.
    own = own_daemon(OPEN_NETWORK | {"read": {"waitForSettleMs": 100, "settlePollMs": 50}})
    opening = threads.submit(lambda: own.start().client.open(web.page(article())))
    with serving(daemon, "login", url, "--session", "far") as (process, address):
        watch = opening.result()
        watch.goto(address)
        watch.wait_for("#request")
        assert watch.evaluate("document.querySelector('.title').textContent").value == markup
        # A tab that closes gives the page back, and the sign-in goes on waiting.
        person = Person(daemon, address.partition("#")[2])
        watch.click("#take")
        assert eventually(lambda: person.seen().is_held)
        watch.reload()
        eventually(lambda: not person.seen().is_held and person.seen().reasons)

        watch.click("#take")
        watch.wait_for(".is-holding #picture")
        watch.click("#picture")
        watch.evaluate(TYPING)
        watch.press("Enter")
        assert eventually(lambda: web.hits(done))[0].form == {"word": "h日本👍🏽i"}
        watch.evaluate(
            "for (_ of 'ab') keys.dispatchEvent(new KeyboardEvent('keydown', {key: 'Escape'}))"
        )
        watch.press("Enter")
        assert "is kept" in process.communicate(timeout=30)[0]
        watch.wait_for("text=The connection is lost")
    after = web.page("Hello")
    client.read(after, session="far", render=False)
    assert web.hits(after)[0].headers["Cookie"] == "sid=mine"
    daemon.ctl("session", "forget", "far")
