"""A tab that is opened while the gateway closes its session is lost, and runs on for good."""

import signal

import pytest

from camoufox_client import Client
from tests.support.processes import eventually, says
from tests.support.relay import Relay
from tests.support.rpc import Raw
from tests.support.web import LAB, article

FORM = f"{LAB}/form"


@pytest.fixture
def gateway(own_gateway):
    return own_gateway()


@pytest.fixture
def relay(gateway):
    with Relay(gateway.url) as between:
        yield between


@pytest.fixture
def daemon(relay, own_daemon):
    return own_daemon({"gatewayUrl": relay.url}).start()


@pytest.fixture
def client(daemon):
    return daemon.client


def logged(gateway, words):
    return [event for event in gateway.events() if words in event["msg"]]


def user_of(gateway):
    return logged(gateway, "tab created")[0]["userId"]


def make_closing_slow(client, web):
    """The gateway visits each origin again, to save its storage."""
    sites = [f"https://site{number}.example.org" for number in range(40)]
    frames = "".join(f"<iframe src={web.page('', site=site)}></iframe>" for site in sites)
    client.read(web.page(article(frames)))
    eventually(lambda: sum("//site" in request.url for request in web.requests) >= len(sites))


def require_a_new_page_to_last(client, gateway, web):
    page = client.open(FORM)
    eventually(lambda: logged(gateway, "storage state persisted"))
    client.read(web.page(article()))
    assert "MARK-SCROLLED" in page.scroll().changes


def test_no_tab_is_opened_while_an_empty_session_is_reaped(client, gateway, web):
    make_closing_slow(client, web)
    user = user_of(gateway)
    eventually(lambda: logged(gateway, "tab group closed") and logged(gateway, "tab created")[1:])
    # As the gateway does to a tab that is idle, or in the way.
    gateway.api("DELETE", f"/tabs/{logged(gateway, 'tab created')[1]['tabId']}", userId=user)
    gateway.process.send_signal(signal.SIGUSR2)
    eventually(lambda: logged(gateway, "session empty after tab reaper"))
    require_a_new_page_to_last(client, gateway, web)


def test_no_tab_is_opened_while_a_lost_session_is_destroyed(
    client, daemon, relay, gateway, web, threads
):
    make_closing_slow(client, web)
    stalls = iter([article("<script>for (;;);</script>")])
    url = web.page(lambda _: next(stalls, article()))
    reading = threads.submit(Client(daemon.socket).read, url)
    eventually(lambda: web.hits(url) and relay.has_been_waiting("evaluate", 0.5))
    call = next(e for e in reversed(gateway.events()) if e.get("path", "").endswith("/evaluate"))
    gateway.api("DELETE", call["path"].removesuffix("/evaluate"), userId=user_of(gateway))
    eventually(lambda: logged(gateway, "destroying session"))
    require_a_new_page_to_last(client, gateway, web)
    assert "Gauge A" in reading.result().text


def test_a_page_that_holds_up_a_close_does_not_hold_up_reads(client, daemon, relay, web):
    hanging = web.page(article("<script>for (;;);</script>"))
    with Raw(daemon) as other:
        other.send("read", url=hanging)
        eventually(lambda: web.hits(hanging) and relay.has_been_waiting("evaluate", 0.5))
        daemon.process.kill()
    read = daemon.start().client.read(web.page(article()))
    assert "Gauge A" in read.text
    assert says(read, "without its")
