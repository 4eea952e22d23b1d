"""Sparing a host: six loads at once over both paths, and rests that it asks for."""

import itertools
from functools import partial

import pytest
import trio

from camoufox_client import Client
from camoufoxd.loading.backoff import HostBackoff
from camoufoxd.loading.fair_limiter import MAX_ON_A_HOST
from tests.support.fake import SITE, FakePage
from tests.support.processes import eventually, failure
from tests.support.web import Reply, article

_numbers = itertools.count()


@pytest.fixture
def browser():
    return "chromium"


@pytest.fixture
def site():
    """A rest outlasts its test."""
    return f"https://crowd{next(_numbers)}.example.com"


def test_one_host_gets_six_loads_over_both_paths_and_holds_up_no_other(daemon, web, site, threads):
    gate = web.gate()
    urls = [web.page(Reply(article(), gate=gate), site=site) for _ in range(12)]
    reads = [
        threads.submit(Client(daemon.socket).read, url, render=number < 3)
        for number, url in enumerate(urls)
    ]
    eventually(lambda: sum(len(web.hits(url)) for url in urls) >= MAX_ON_A_HOST - 1)
    for render in (True, False):
        assert "Gauge A" in daemon.client.read(web.page(article()), render=render).text
    assert sum(len(web.hits(url)) for url in urls) <= MAX_ON_A_HOST
    gate.set()
    assert all("Gauge A" in read.result().text for read in reads)


@pytest.mark.parametrize(
    ("render", "body"), [(True, "Slow down"), (True, ""), (False, "Slow down")]
)
def test_a_long_rest_fails_every_call_without_a_request(client, web, site, render, body):
    url = web.page(Reply(body, 429, headers={"Retry-After": "90"}), site=site)
    first = failure(client.read, url, render=render)
    assert (first.result.http_status, first.result.error_body or "") == (429, body)
    other = web.page(article(), site=site)
    later = [failure(client.read, other, render=how) for how in (True, False)]
    for error in (first, *later, failure(client.open, other)):
        assert error.code == "http_error" and "for another" in error.message
    assert (len(web.hits(url)), web.hits(other)) == (1, [])


@pytest.mark.parametrize("render", [True, False])
def test_a_short_rest_is_waited_out_once(client, web, site, render):
    busy = Reply("Busy", 503, headers={"Retry-After": "0.3"})
    answers = iter([busy, article()])
    assert (
        "Gauge A" in client.read(web.page(lambda _: next(answers), site=site), render=render).text
    )
    always = web.page(busy, site=site)
    assert failure(client.read, always, render=render).result.http_status == 503
    assert len(web.hits(always)) == 2


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": " 120 "}, 120),
        ({"retry-after": "9" * 400}, 3600),
        (
            {
                "retry-after": "Mon, 01 Jan 2001 00:01:00 GMT",
                "date": "Mon, 01 Jan 2001 00:00:00 GMT",
            },
            60,
        ),
        ({"retry-after": "Mon, 01 Jan 2001 00:01:00 GMT"}, None),
        ({"retry-after": "soon"}, None),
        ({}, None),
    ],
)
async def test_how_long_a_rest_is(autojump_clock, fake_daemon, headers, seconds):
    backoff = HostBackoff()
    backoff.record("https://a.test/x", 429, headers)
    rest = backoff.pause_for("http://a.test/y")
    assert (rest and rest.seconds, backoff.pause_for("https://a.test:8443/")) == (seconds, None)


async def test_loads_that_wait_for_their_host_hold_no_tab(fake_daemon, autojump_clock, nursery):
    daemon = fake_daemon()
    daemon.browser.max_reads = MAX_ON_A_HOST + 1
    for number in range(20):
        daemon.browser.pages[f"/{number}"] = FakePage(seconds=5)
        nursery.start_soon(partial(daemon.read, f"/{number}", client=f"agent{number}"))
    await trio.sleep(1)
    assert len(daemon.browser.tabs) == MAX_ON_A_HOST
    assert not (await daemon.call("read", url=SITE.replace(".14", ".15"))).error
    assert trio.current_time() < 3
