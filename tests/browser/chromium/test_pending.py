"""Which of a page's requests are waited for."""

import time

import pytest
import trio

from camoufoxd.browser.chromium.tabs.pending import Pending


def asking(url, kind="Fetch", pending=None):
    pending = pending or Pending()
    sent = {"requestId": "1", "type": kind, "request": {"url": url}, "documentURL": url}
    pending.on_event("Network.requestWillBeSent", sent)
    return pending


@pytest.mark.parametrize("path", ["updates", "api/track/1", "analytics", "poll"])
async def test_a_request_is_due_for_a_while_on_every_page(autojump_clock, path):
    for _ in range(2):
        pending = asking(f"https://example.com/{path}")
        assert pending.activity().due
        await trio.sleep(3)
        assert (pending.activity().due, pending.activity().data) == (0, 1)


@pytest.mark.parametrize(
    ("first", "second", "is_due"),
    [
        ("t=0.1234567890123", "t=0.9876543210987", False),
        ("_={now}", "_={later}", False),
        ("id=4006381333931", "id=4006381333948", True),
    ],
)
async def test_only_the_same_request_again_is_a_poll(autojump_clock, first, second, is_due):
    times = {"now": round(time.time() * 1000), "later": round(time.time() * 1000) + 9}
    pending = asking(f"https://example.com/api?{first.format(**times)}")
    pending.on_event("Network.loadingFinished", {"requestId": "1"})
    await trio.sleep(1)
    asking(f"https://example.com/api?{second.format(**times)}", pending=pending)
    assert bool(pending.activity().due) == is_due


async def test_a_script_of_the_site_that_does_not_come_is_outstanding(autojump_clock):
    pending = asking("https://example.com/app.js", "Script")
    await trio.sleep(3)
    assert (pending.activity().due, pending.activity().data) == (0, 1)


@pytest.mark.parametrize(
    ("headers", "is_due"),
    [
        ({"Sec-Purpose": "prefetch"}, False),
        ({"Next-Router-Prefetch": "1"}, False),
        ({"Referer": "https://example.com/docs/prefetch"}, True),
    ],
)
async def test_a_request_for_a_later_page_is_not_waited_for(headers, is_due):
    pending = Pending()
    request = {"url": "https://example.com/next", "headers": headers}
    sent = {"requestId": "1", "type": "Fetch", "request": request}
    pending.on_event("Network.requestWillBeSent", sent)
    assert bool(pending.activity().due) == is_due
