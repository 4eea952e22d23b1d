"""Logic that depends on time, on trio's mock clock."""

import pytest
import trio
from msgspec.structs import replace

from camoufox_client import CamoufoxError
from camoufoxd.browser.interface import Activity
from camoufoxd.browser.page.page_state import PageState
from camoufoxd.browser.page.readiness import Readiness
from camoufoxd.call import Call, SettleLimits
from camoufoxd.config.settings import Settings
from camoufoxd.loading.fair_limiter import FairLimiter
from camoufoxd.loading.single_flight import SingleFlight
from camoufoxd.state import clock
from camoufoxd.state.cache import Cache

RULES = SettleLimits(budget=2.5, poll=0.3, min_chars=1500, selector_timeout=5)
LOADED = PageState(1, "", "", "text/html", parsed=True, complete=True, styled=True, scripted=True)


def text(chars, **facts):
    return replace(LOADED, **{"chars": chars, "prose": chars, "fingerprint": chars} | facts)


@pytest.mark.parametrize(
    ("page", "activity", "when", "verdict"),
    [
        (lambda t: text(10, scripted=False), Activity(), 0, "finished"),
        (lambda t: text(1500), Activity(data=1), 0, "finished"),
        (lambda t: text(700), Activity(data=1), 0.3, "finished"),
        (lambda t: text(300), Activity(data=1), 1.5, "finished"),
        (lambda t: text(700), Activity(scripts=1), 1.5, "finished"),
        (lambda t: text(10 if t < 1 else 700), Activity(), 1.3, "finished"),
        (lambda t: text(2000, busy=t < 2), Activity(), 2, "finished"),
        (lambda t: text(2000, styled=t >= 1), Activity(), 1, "finished"),
        (lambda t: text(2000, waiting=True), Activity(), 2.5, "finished"),
        (lambda t: text(50), Activity(), 2.5, "short"),
        (lambda t: text(50), Activity(data=1), 2.5, "unfinished"),
        (lambda t: text(0), Activity(), 2.5, "unfinished"),
        (lambda t: text(2000, busy=True), Activity(), 2.5, "unfinished"),
        (
            lambda t: text(9 if t < 5 else 700, busy=t < 6),
            Activity(is_seen=True, has_asked=True),
            6,
            "finished",
        ),
        (lambda t: text(9, busy=True), Activity(is_seen=True, has_asked=True), 10, "unfinished"),
        (lambda t: text(200 + round(t * 100)), Activity(), 2.5, "unfinished"),
        (lambda t: text(2000, parsed=t >= 9, size=round(t * 10)), Activity(), 9, "finished"),
    ],
)
def test_when_a_page_is_done(page, activity, when, verdict):
    readiness = Readiness(RULES, 0)
    verdicts = (
        (t / 10, readiness.verdict(page(t / 10), activity, t / 10 + t * 1e-9)) for t in range(200)
    )
    assert next(each for each in verdicts if each[1]) == (when, verdict)


async def test_an_entry_ages_while_the_laptop_sleeps(autojump_clock, monkeypatch):
    monkeypatch.setattr(clock, "seconds_asleep", lambda: 0)
    cache = Cache()
    cache.resize(100)
    cache.put("key", "page", 10)
    await trio.sleep(100)
    monkeypatch.setattr(clock, "seconds_asleep", lambda: 499)
    assert cache.get("key", str, 600_000).age_ms == 599_000
    await trio.sleep(1)
    assert cache.get("key", str, 600_000) is None
    assert cache.status(0).bytes == 0


async def test_a_shared_load_ends_only_with_its_last_asker(autojump_clock, nursery):
    loads, stored, began = SingleFlight(nursery, lambda: None), [], []

    async def load(call):
        began.append(trio.current_time())
        await trio.sleep(10)
        return "page"

    async def ask(patience):
        with trio.move_on_after(patience):
            return await loads.get(
                "key",
                load,
                stored.append,
                Call(Settings({}, default_path="/nonexistent").current(), ["a"], print),
            )

    nursery.start_soon(ask, 1)
    assert await ask(20) == "page"
    assert await ask(1) is None
    await trio.sleep(20)
    assert (began, stored) == ([0, 10], ["page"])


async def test_tabs_go_round_the_clients(autojump_clock):
    turns, ended = FairLimiter(), {}

    async def read(client):
        async with turns.take([client], 4, 100):
            await trio.sleep(1)
        ended[client] = trio.current_time()

    async with trio.open_nursery() as nursery:
        for _ in range(50):
            nursery.start_soon(read, "greedy")
        await trio.sleep(0.5)
        for client in ("second", "third"):
            nursery.start_soon(read, client)
    assert {ended["second"], ended["third"]} == {1.5, 2}
    assert (turns.held, turns.queued) == (0, 0)


async def test_a_turn_that_does_not_come_is_busy(autojump_clock):
    turns = FairLimiter()
    async with turns.take(["first"], 1, 5):
        with pytest.raises(CamoufoxError, match="busy"):
            async with turns.take(["second"], 1, 5):
                pass
    assert (trio.current_time(), turns.queued) == (5, 0)
