"""Which engine is asked when, and which one serves, on trio's mock clock."""

from itertools import pairwise

import pytest
import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.notes import search as notes
from camoufoxd.search.chain import STAND_IN_SECONDS, EngineChain
from camoufoxd.search.engine import EnginePage
from camoufoxd.search.query import SearchQuery
from tests.search.fakes import FakeWeb, search, tried

HOSTS = {
    "duckduckgo": "html.duckduckgo.com",
    "startpage": "www.startpage.com",
    "yahoo": "search.yahoo.com",
    "brave": "search.brave.com",
    "mojeek": "www.mojeek.com",
    "google": "www.google.com",
}
WIKIPEDIA = "en.wikipedia.org"


def world(*, works=(), hangs=()):
    """The other engines refuse, and Wikipedia answers."""
    answers = {WIKIPEDIA: "wikipedia-results"}
    for name, host in HOSTS.items():
        if name not in hangs:
            refusal = EnginePage(f"https://{host}/search", 429, "")
            answers[host] = f"{name}-results" if name in works else refusal
    return FakeWeb(answers, can_fetch=True, seconds=0.3)


@pytest.mark.parametrize("hanging", HOSTS)
@pytest.mark.parametrize("working", [*HOSTS, "wikipedia"])
async def test_walls_and_a_hang_cost_under_five_seconds(autojump_clock, hanging, working):
    found = await search(EngineChain(), world(works=[working], hangs=[hanging]))
    assert found.engine == ("wikipedia" if working == hanging else working)
    assert trio.current_time() < 4.5


async def test_so_do_walls_that_are_slow_to_show(autojump_clock):
    web = world(hangs=["duckduckgo"])
    web.seconds, web.slow = 1, {WIKIPEDIA: 0.3}
    assert (await search(EngineChain(), web)).engine == "wikipedia"
    assert trio.current_time() < 5


async def test_a_route_that_hangs_gives_way_to_a_tab(autojump_clock):
    chain, web = EngineChain(), world(hangs=["duckduckgo"])
    web.answers[f"render {HOSTS['duckduckgo']}"] = "duckduckgo-static"
    assert [(await search(chain, web)).engine for _ in range(2)] == ["wikipedia", "duckduckgo"]


async def test_a_quick_engine_is_the_only_one_asked(autojump_clock):
    web = world(works=HOSTS)
    await search(EngineChain(), web)
    assert web.hosts == [HOSTS["duckduckgo"]]


async def test_a_slow_engine_can_still_win_and_is_reported_if_it_does_not(autojump_clock):
    web = world(works=HOSTS)
    web.slow = {HOSTS["duckduckgo"]: 1.2}
    found = await search(EngineChain(), web)
    assert (found.engine, found.tried, web.times) == ("duckduckgo", [], [0, 1])
    web.slow = {HOSTS["duckduckgo"]: 5}
    found = await search(EngineChain(), web)
    assert (found.engine, tried(found)) == ("startpage", [("duckduckgo", "timeout")])


async def test_what_last_worked_goes_first_also_after_a_restart(autojump_clock, tmp_path):
    web = world()
    web.answers[f"render {HOSTS['brave']}"] = "brave-results"
    await search(EngineChain(tmp_path), web)
    await search(EngineChain(tmp_path), world(works=["google"]), engine="google")
    web.requests.clear()
    assert (await search(EngineChain(tmp_path), web)).tried == []
    assert web.requests == [("render", "https://search.brave.com/search?q=tide+gauge")]
    (file,) = tmp_path.iterdir()
    file.write_bytes(b"\xff{")
    assert (await search(EngineChain(tmp_path), world(works=HOSTS))).engine == "duckduckgo"


async def test_an_engine_that_the_user_pays_for_gets_its_place_back(autojump_clock):
    seconds = 0
    chain, web = EngineChain(now=lambda: seconds), world(works=HOSTS)
    served = []
    for seconds in (0, 1, STAND_IN_SECONDS + 1):  # noqa: B007
        served.append((await search(chain, web, brave_api_key="secret")).engine)
        web.answers["api.search.brave.com"] = "brave-api-results"
        await trio.sleep(5)
    assert served == ["duckduckgo", "duckduckgo", "brave-api"]


async def test_a_burst_spreads_over_the_engines_and_leaves_the_order_alone(autojump_clock):
    chain, web = EngineChain(), world(works=HOSTS)
    async with trio.open_nursery() as nursery:
        for _ in range(8):
            nursery.start_soon(search, chain, web)
    for host in HOSTS.values():
        times = [time for time, asked in zip(web.times, web.hosts, strict=True) if asked == host]
        assert all(later - earlier > 1.999 for earlier, later in pairwise(times))
    await trio.sleep(10)
    assert (await search(chain, web)).engine == "duckduckgo"


async def test_the_last_resort_says_what_it_is_and_never_leads(autojump_clock, tmp_path):
    found = await search(EngineChain(tmp_path), world())
    assert (found.engine, found.notes) == ("wikipedia", [notes.one_site_only("Wikipedia")])
    assert tried(found) == [(name, "consent_wall") for name in HOSTS]
    assert list(tmp_path.iterdir()) == []


async def test_the_last_resort_does_not_beat_an_engine_that_is_a_little_slow(autojump_clock):
    web = world(works=["duckduckgo"])
    web.slow = {HOSTS["duckduckgo"]: 3.9}
    assert (await search(EngineChain(), web)).engine == "duckduckgo"


async def test_nor_one_that_is_queued_or_comes_after_many_that_hang(autojump_clock):
    chain, web = EngineChain(), world(works=["duckduckgo"])
    served = []

    async def one():
        served.append((await search(chain, web)).engine)

    async with trio.open_nursery() as nursery:
        for _ in range(6):
            nursery.start_soon(one)
    assert served == ["duckduckgo"] * 6
    web = world(works=["google"], hangs=list(HOSTS)[:-1])
    assert (await search(EngineChain(), web)).engine == "google"


async def test_the_last_resort_does_not_speak_for_the_web(autojump_clock):
    web = world()
    with pytest.raises(CamoufoxError, match="consent_wall"):
        await search(EngineChain(), web, SearchQuery("tide", "example.org"))
    assert WIKIPEDIA not in web.hosts
    web.answers[WIKIPEDIA] = EnginePage(f"https://{WIKIPEDIA}/", 200, '{"query": {"search": []}}')
    with pytest.raises(CamoufoxError) as raised:
        await search(EngineChain(), web)
    assert raised.value.code == "consent_wall"


@pytest.mark.parametrize("engine", ["yahoo", "brave-api"])
async def test_nothing_goes_round_a_gateway(autojump_clock, engine):
    with pytest.raises(CamoufoxError, match="round the gateway"):
        await search(EngineChain(), FakeWeb({}), engine=engine, brave_api_key="secret")
