"""What the gateway client does as time passes, against a scripted gateway on the mock clock."""

import httpx
import pytest
import trio

from camoufox_client import CamoufoxError
from camoufoxd.browser.gateway.api import Api
from camoufoxd.browser.gateway.browser import GatewayBrowser


class Scripted:
    def __init__(self):
        self.calls, self.groups, self.is_frozen = [], {"stray": "t0"}, False
        self.api = Api("http://gateway.invalid", None, httpx.MockTransport(self._answer))

    async def _answer(self, request):
        route = f"{request.method} {request.url.path}"
        self.calls.append((trio.current_time(), route))
        if self.is_frozen:
            await trio.sleep_forever()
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
    browser = GatewayBrowser(gateway.api, None, "test", set())
    await nursery.start(browser.run)
    tab = await browser.open("", "page")
    await trio.sleep(301)
    assert list(gateway.groups.values()) == ["t1"]
    assert gateway.times("GET /tabs/t1/downloads") == [60, 120, 180, 240, 300]
    tab.release(clean=True)
    await trio.sleep(1)
    calls = len(gateway.calls)
    await trio.sleep(3600)
    assert (gateway.groups, len(gateway.calls)) == ({}, calls)
