"""What the gateway client does as time passes, against a scripted gateway on the mock clock."""

import httpx
import pytest
import trio

from camoufox_client import CamoufoxError
from camoufoxd.browser.gateway.api import Api
from camoufoxd.browser.gateway.browser import GatewayBrowser
from camoufoxd.browser.versions import require_supported
from camoufoxd.state.sessions import Session


class Scripted:
    def __init__(self):
        self.calls, self.groups, self.is_frozen = [], {"stray": "t0"}, False
        # How many seconds the calls take whose route starts so.
        self.delays = {"DELETE /tabs": 0.1}
        self.api = Api("http://gateway.invalid", None, httpx.MockTransport(self._answer))

    async def _answer(self, request):
        route = f"{request.method} {request.url.path}"
        self.calls.append((trio.current_time(), route))
        if self.is_frozen:
            await trio.sleep_forever()
        await trio.sleep(sum(s for start, s in self.delays.items() if route.startswith(start)))
        if route == "POST /tabs":
            group = httpx.Response(200, content=request.content).json()["sessionKey"]
            self.groups[group] = f"t{len(self.groups)}"
            return httpx.Response(200, json={"tabId": self.groups[group]})
        if route.startswith("DELETE /tabs/group/"):
            del self.groups[route.rpartition("/")[2]]
        tabs = [{"listItemId": group, "tabId": tab} for group, tab in self.groups.items()]
        return httpx.Response(200, json={"ok": True, "tabs": tabs})

    def times(self, route):
        return [when for when, called in self.calls if called == route]


async def browser_on(gateway, nursery):
    browser = GatewayBrowser(gateway.api, None, "test", set())
    await nursery.start(browser.run)
    return browser


async def test_up_is_remembered_for_a_minute_and_down_for_five_seconds(autojump_clock):
    gateway = Scripted()
    async with trio.open_nursery() as burst:
        for _ in range(10):
            burst.start_soon(gateway.api.require_alive)
    await trio.sleep(59)
    gateway.is_frozen = True
    await gateway.api.require_alive()
    for moment in (60, 66.9):
        await trio.sleep_until(moment)
        with pytest.raises(CamoufoxError, match="gateway_unreachable"):
            await gateway.api.require_alive()
    gateway.is_frozen = False
    await trio.sleep_until(67)
    await gateway.api.require_alive()
    assert gateway.times("GET /") == [0, 60, 67]


async def test_an_open_page_is_kept_alive_while_strays_are_swept(autojump_clock, nursery):
    gateway = Scripted()
    browser = await browser_on(gateway, nursery)
    tab = await browser.open(Session(""), "page")
    await trio.sleep(301)
    assert list(gateway.groups.values()) == ["t1"]
    assert gateway.times("GET /tabs/t1/downloads") == [60, 120, 180, 240, 300]
    tab.release(clean=True)
    await trio.sleep(239)
    assert (len(gateway.groups), browser.spare_tabs()) == (1, 1)
    await trio.sleep(4)
    calls = len(gateway.calls)
    await trio.sleep(3600)
    assert (gateway.groups, browser.spare_tabs(), len(gateway.calls)) == ({}, 0, calls)


async def test_a_named_session_stays_open_between_its_reads(autojump_clock, nursery):
    gateway = Scripted()
    browser = await browser_on(gateway, nursery)
    for pause in (50, 50, 70, 1):
        tab = await browser.open(Session("named"), "read")
        tab.release(clean=True)
        await trio.sleep(pause)
    closes = [(when, route) for when, route in gateway.calls if "/sessions/" in route]
    assert [(when, "storage_state" in route) for when, route in closes] == [(0, True), (170, False)]


async def test_opens_in_one_session_take_turns(autojump_clock, nursery):
    gateway = Scripted()
    gateway.delays["POST /tabs"] = 12
    browser = await browser_on(gateway, nursery)
    async with trio.open_nursery() as burst:
        for session in ("", "", "", "named"):
            burst.start_soon(browser.open, Session(session), "read")
    assert gateway.times("POST /tabs") == [0, 0, 12, 24]


async def test_a_name_is_used_again_only_once_it_is_forgotten(autojump_clock, nursery):
    gateway = Scripted()
    browser = await browser_on(gateway, nursery)
    await browser.open(Session("named"), "read")
    gateway.delays["DELETE /sessions"] = 20
    with trio.move_on_after(5):
        await browser.forget(Session("named"))
    del gateway.delays["DELETE /sessions"]
    await browser.open(Session("named"), "read")
    assert gateway.times("POST /tabs") == [0, 20]


async def test_a_page_that_would_not_close_ends_with_its_session(autojump_clock, nursery):
    gateway = Scripted()
    browser = await browser_on(gateway, nursery)
    page, read = await browser.open(Session(""), "page"), await browser.open(Session(""), "read")
    gateway.calls.clear()
    gateway.delays["DELETE /tabs"] = 6
    read.release(clean=False)
    await trio.sleep(1)
    gateway.delays["DELETE /tabs"] = 0.1
    await trio.sleep_until(100)
    page.release(clean=True)
    await trio.sleep(3600)
    (closed_at,) = [when for when, route in gateway.calls if "/sessions/" in route]
    assert 100 < closed_at < 110


async def test_an_old_gateway_is_told_the_version_needed(nursery):
    answer = {"ok": True, "info": {"version": "1.9.2"}}
    transport = httpx.MockTransport(lambda request: httpx.Response(200, json=answer))
    browser = GatewayBrowser(Api("http://gateway.invalid", None, transport), None, "test", set())
    with pytest.raises(CamoufoxError, match=r"1\.9\.2, and 1\.17 or later"):
        require_supported(await browser.status())
