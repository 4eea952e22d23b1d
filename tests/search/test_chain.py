import re

import pytest
import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.config.schema import Engine, EngineSetting, Search
from camoufoxd.notes import search as notes
from camoufoxd.search.chain import STAND_IN_SECONDS, EngineChain
from camoufoxd.search.engine import EnginePage
from camoufoxd.search.query import SearchQuery
from tests.search import fakes
from tests.search.fakes import FakeWeb, fixture, tried

GOOGLE, DUCK, STATIC = "www.google.com", "duckduckgo.com", "html.duckduckgo.com"
BRAVE, MOJEEK = "search.brave.com", "www.mojeek.com"
FOUR = ("google", "duckduckgo", "brave", "mojeek")
WALLS = {GOOGLE: "google-wall", DUCK: "duckduckgo-wall", BRAVE: "brave-wall", MOJEEK: "mojeek-wall"}


class WallClock:
    """Apart from trio's clock, as it is when a laptop sleeps."""

    seconds = 0

    def __call__(self):
        return self.seconds


@pytest.fixture
def clock():
    return WallClock()


@pytest.fixture
def chain(clock):
    return EngineChain(now=clock)


async def search(chain, web, query="tide gauge", *, engines=FOUR, engine=None, **options):
    """One at a time, unless a test asks for hedging."""
    options.setdefault("search", Search(hedge_ms=10**9))
    return await fakes.search(chain, web, query, engines=engines, engine=engine, **options)


async def failure(chain, web, **options):
    with pytest.raises(CamoufoxError) as raised:
        await search(chain, web, **options)
    assert not raised.value.result or raised.value.result.results == []
    return raised.value


async def test_the_first_engine_serves(chain, autojump_clock):
    web = FakeWeb({GOOGLE: "google-results"})
    found = await search(chain, web)
    assert (found.engine, found.verified, found.carried) == ("google", True, 3)
    assert (found.tried, found.notes) == ([], [])
    assert web.requests == [("render", "https://www.google.com/search?q=tide+gauge")]


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        ("google-wall", "consent_wall"),
        ("google-no-results", "empty_results"),
        ("unknown-layout", "parse_error"),
        (EnginePage("https://example.org/", 200, fixture("google-results")), "empty_results"),
        (CamoufoxError("host_blocked", "Blocked."), "host_blocked"),
        (CamoufoxError("gateway_error", "Failed."), "gateway_error"),
        (None, "timeout"),
    ],
)
async def test_a_failure_moves_on(chain, autojump_clock, answer, code):
    web = FakeWeb({DUCK: "duckduckgo-results"} | ({GOOGLE: answer} if answer else {}))
    found = await search(chain, web)
    assert (found.engine, tried(found)) == ("duckduckgo", [("google", code)])
    assert list(chain.resting()) == (["google"] if code == "consent_wall" else [])


@pytest.mark.parametrize("code", ["gateway_unreachable", "gateway_unauthorized"])
async def test_a_gateway_that_is_down_stops_the_chain(chain, autojump_clock, code):
    web = FakeWeb({GOOGLE: "google-wall", DUCK: CamoufoxError(code, "Down.")})
    assert (await failure(chain, web)).code == code
    assert web.hosts == [GOOGLE, DUCK]


async def test_the_whole_search_gets_twice_the_limit(chain, autojump_clock):
    web = FakeWeb({})
    error = await failure(chain, web, timeout=5)
    assert (error.code, trio.current_time(), web.hosts) == ("timeout", 10, [GOOGLE, DUCK])
    assert "whole search (10000 ms" in error.message
    first, second, third, _ = (attempt.message for attempt in error.result.tried)
    assert "one engine (5000 ms" in first
    assert "whole search" in second
    assert third.startswith("Not asked")


async def test_no_results_is_the_answer_only_if_an_engine_said_so(chain, autojump_clock):
    elsewhere = EnginePage("https://example.org/", 200, "")
    answers = dict.fromkeys(WALLS, elsewhere) | {DUCK: "unknown-layout"}
    assert (await failure(chain, FakeWeb(answers))).code == "parse_error"
    answers = WALLS | {BRAVE: "brave-no-results"}
    assert (await failure(chain, FakeWeb(answers))).code == "empty_results"


async def test_a_query_too_long_for_one_engine_goes_to_the_next(chain, autojump_clock):
    web = FakeWeb({GOOGLE: "google-results"}, can_fetch=True)
    assert tried(await search(chain, web, "a" * 500, engines=("duckduckgo", "google"))) == [
        ("duckduckgo", "unsupported")
    ]
    assert web.hosts == [GOOGLE]


@pytest.mark.parametrize(
    ("plain", "methods"),
    [
        ("duckduckgo-static", ["ddgs"]),
        ("duckduckgo-wall", ["ddgs", "render"]),
        (CamoufoxError("navigation_failed", "Reset."), ["ddgs", "render"]),
    ],
)
async def test_duckduckgo_is_fetched_first_where_that_is_allowed(
    chain, autojump_clock, plain, methods
):
    web = FakeWeb({f"ddgs {STATIC}": plain, STATIC: "duckduckgo-static"}, can_fetch=True)
    found = await search(chain, web, engine="duckduckgo")
    assert (found.engine, found.tried, chain.resting()) == ("duckduckgo", [], {})
    assert [method for method, _ in web.requests] == methods
    assert web.times == [0, 2][: len(methods)]


@pytest.mark.parametrize("tab", [CamoufoxError("browser_unavailable", "None."), "unknown-layout"])
async def test_a_wall_is_not_lost_when_the_tab_fails_too(chain, autojump_clock, tab):
    web = FakeWeb({f"ddgs {STATIC}": "duckduckgo-wall", STATIC: tab}, can_fetch=True)
    error = await failure(chain, web, engine="duckduckgo")
    assert (error.code, list(chain.resting())) == ("consent_wall", ["duckduckgo"])
    assert "A tab failed too" in error.message


async def test_unusable_entries_are_passed_over_and_searxng_is_trusted(chain, autojump_clock):
    engines = [
        Engine("bing"),
        Engine("google", enabled=False),
        Engine("searxng", url="http://searx.test:8888"),
    ]
    web = FakeWeb({"searx.test": "searxng-results"})
    found = await search(chain, web, engines=engines)
    assert (found.engine, tried(found)) == ("searxng", [("bing", "unsupported")])
    assert web.requests == [("trusted", "http://searx.test:8888/search?format=json&q=tide+gauge")]


@pytest.mark.parametrize(
    ("engines", "engine", "words"),
    [
        (None, "bing", "unknown engine 'bing'. Choose from brave-api, google, duckduckgo"),
        ([Engine("brave", enabled=False)], "brave", "disabled in your config"),
        ([Engine("google")], "brave", "disabled in your config"),
        ([], None, "Every engine is disabled"),
        (None, "searxng", "needs an address"),
    ],
)
async def test_a_choice_that_cannot_work_says_why(chain, autojump_clock, engines, engine, words):
    web = FakeWeb({})
    assert words in (await failure(chain, web, engines=engines, engine=engine)).message
    assert web.requests == []


async def test_an_unreported_url_leaves_the_engine_unverified(chain, autojump_clock):
    found = await search(
        chain, FakeWeb({GOOGLE: EnginePage(None, None, fixture("google-results"))})
    )
    assert not found.verified
    assert found.notes == [notes.engine_unverified("google")]


async def test_a_resting_engine_costs_no_time_and_comes_back(chain, autojump_clock, clock):
    web = FakeWeb({GOOGLE: "google-wall", DUCK: "duckduckgo-results"})
    await search(chain, web)
    assert chain.resting() == {"google": "1970-01-01T00:03:00Z"}
    error = await failure(chain, FakeWeb(WALLS), engines=("google", "brave"))
    assert "Not asked: resting until 1970-01-01T00:03:00Z" in error.result.tried[0].message
    await search(chain, web)
    assert web.hosts == [GOOGLE, DUCK, DUCK]
    clock.seconds = STAND_IN_SECONDS + 1
    web.answers[GOOGLE] = "google-results"
    assert (await search(chain, web)).engine == "google"


async def test_rests_grow_to_an_hour_and_an_answer_resets_them(chain, autojump_clock):
    walled, rests = FakeWeb(WALLS), []
    for _ in range(7):
        await failure(chain, walled, engine="google")
        rests.append(chain.resting()["google"][11:16])
    assert rests == ["00:03", "00:06", "00:12", "00:24", "00:48", "01:00", "01:00"]
    await search(chain, FakeWeb({GOOGLE: "google-results"}), engine="google")
    assert chain.resting() == {}
    await failure(chain, walled, engine="google")
    assert chain.resting()["google"][11:16] == "00:03"


async def test_if_all_rest_the_one_due_back_first_is_asked(chain, autojump_clock, clock):
    for name in ("brave", "google", "mojeek", "duckduckgo"):
        clock.seconds += 1
        await failure(chain, FakeWeb(WALLS), engine=name)
    web = FakeWeb({BRAVE: "brave-results"})
    found = await search(chain, web)
    assert (found.engine, web.hosts, len(found.tried)) == ("brave", [BRAVE], 3)


async def test_queries_are_spaced_and_a_long_queue_spills_over(chain, autojump_clock):
    web = FakeWeb({GOOGLE: "google-results", DUCK: "duckduckgo-results"})
    async with trio.open_nursery() as nursery:
        for _ in range(5):
            nursery.start_soon(lambda: search(chain, web, timeout=6))
            await trio.sleep(0.001)
    starts = [time for time, host in zip(web.times, web.hosts, strict=True) if host == GOOGLE]
    assert starts == pytest.approx([0, 2, 4, 6])
    assert web.hosts.count(DUCK) == 1


async def test_one_wall_seen_by_many_is_one_rest_and_empties_the_queue(chain, autojump_clock):
    web = FakeWeb({GOOGLE: "google-wall", DUCK: "duckduckgo-results"}, seconds=3)
    async with trio.open_nursery() as nursery:
        for _ in range(6):
            nursery.start_soon(search, chain, web)
    assert web.hosts.count(GOOGLE) == 2
    assert chain.resting() == {"google": "1970-01-01T00:03:00Z"}


async def test_an_unparsed_page_is_kept_until_forgotten(chain, autojump_clock):
    error = await failure(chain, FakeWeb(WALLS | {BRAVE: "unknown-layout"}))
    assert "camoufoxctl capture brave -o FILE" in error.result.tried[2].message
    assert chain.last_unparsed == {"brave": fixture("unknown-layout")}
    chain.forget()
    assert (chain.last_unparsed, chain.resting()) == ({}, {})


async def test_record_returns_whatever_the_engine_showed(chain, autojump_clock):
    brave = EngineSetting("brave")
    assert (await chain.record(FakeWeb(WALLS), brave, "a", 30)).body == fixture("brave-wall")
    with pytest.raises(CamoufoxError, match="host_blocked"):
        await chain.record(FakeWeb({BRAVE: CamoufoxError("host_blocked", "No.")}), brave, "a", 30)


async def test_a_refusal_of_plain_http_is_remembered(chain, autojump_clock, clock):
    refusal = EnginePage(f"https://{STATIC}/html/", 202, "")
    web = FakeWeb({f"ddgs {STATIC}": refusal, STATIC: "duckduckgo-static"}, can_fetch=True)
    for clock.seconds in (0, 179, 180, 539):
        assert (await search(chain, web, engine="duckduckgo")).hits
    methods = [method for method, _ in web.requests]
    assert methods == ["ddgs", "render", "render", "ddgs", "render", "render"]


async def test_with_no_browser_a_chosen_engine_is_still_asked(chain, autojump_clock):
    no_browser = CamoufoxError("browser_unavailable", "None.")
    web = FakeWeb({f"ddgs {STATIC}": "duckduckgo-wall", STATIC: no_browser}, can_fetch=True)
    await failure(chain, web, engine="duckduckgo")
    web.answers[f"ddgs {STATIC}"] = "duckduckgo-static"
    assert (await search(chain, web, engine="duckduckgo")).hits


def about_cakes(name):
    body = re.sub(r"(?i)tide|gauge", "cake", fixture(f"{name}-results"))
    return EnginePage(f"https://www.{name}.com/search", 200, body)


async def test_unrelated_results_are_only_a_last_resort(chain, autojump_clock):
    web = FakeWeb(WALLS | {GOOGLE: about_cakes("google"), BRAVE: "brave-results"})
    found = await search(chain, web)
    assert (found.engine, found.notes) == ("brave", [])
    assert tried(found) == [("google", "empty_results"), ("duckduckgo", "consent_wall")]
    web.answers[BRAVE] = about_cakes("brave")
    chain.forget()
    found = await search(chain, web)
    assert (found.engine, len(found.hits), found.notes) == ("google", 3, [notes.unrelated()])
    assert [name for name, _ in tried(found)] == ["duckduckgo", "brave", "mojeek"]


@pytest.mark.parametrize(
    ("site", "count", "note"),
    [("example.org", 1, notes.off_site_dropped(2)), ("ample.org", 3, notes.all_off_site())],
)
async def test_site_is_checked_on_the_results(chain, autojump_clock, site, count, note):
    web = FakeWeb({GOOGLE: "google-results"})
    found = await search(chain, web, SearchQuery("tide", site), engine="google")
    assert (len(found.hits), found.notes) == (count, [note])
