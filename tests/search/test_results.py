import copy

import pytest
import trio

from camoufox_client.wire import CamoufoxError, Hit
from camoufoxd.notes import search as notes
from camoufoxd.search.engine import EnginePage
from camoufoxd.search.results import SearchResults, resolve, select
from tests.search.fakes import FakeWeb

GOTO = "https://www.google.com/goto?url="


def page_of(hits, told=()):
    return SearchResults("google", hits, len(hits), notes=list(told))


def wrapped(count):
    hits = [Hit(f"Title {n}", f"{GOTO}{n}", site="example.org") for n in range(count)]
    return page_of(hits, [notes.urls_wrapped()])


def redirect(location):
    return EnginePage(GOTO, 302, "", location)


def is_bad(host):
    return host == "bad.example"


@pytest.mark.parametrize(
    ("carried", "n", "shown", "note"),
    [
        (12, 3, 3, "carried 12 results; n cut"),
        (12, 10, 10, "carried 12 results; the ceiling of 10 cut"),
        (12, 50, 10, "carried 12 results; the ceiling of 10 cut"),
        (4, 50, 4, None),
    ],
)
def test_a_cut_says_what_made_it(carried, n, shown, note):
    found = page_of([Hit("A", f"https://example.org/{index}") for index in range(carried)])
    selected = select(found, n, is_bad)
    assert (selected.hits, selected.carried) == (found.hits[:shown], carried)
    assert [note in str(each) for each in selected.notes] == ([True] if note else [])


def test_blocked_hosts_go_before_the_cut_and_the_stored_answer_stays():
    kept = [
        Hit("C", f"{GOTO}2", site="Sailors' Forum"),
        Hit("D", "https://example.org/bad.example"),
    ]
    blocked = [Hit("A", "https://BAD.example./"), Hit("B", f"{GOTO}1", site="bad.example")]
    found = page_of(blocked + kept)
    before = copy.deepcopy(found)
    selected = select(found, 2, is_bad)
    assert (selected.hits, selected.notes) == (kept, [notes.blocked_dropped(2)])
    assert found == before


async def test_each_outcome_of_resolving_is_counted(autojump_clock):
    answers = [
        redirect("https://example.org/a"),
        redirect("https://example.org/a#again"),
        redirect("https://bad.example/"),
        redirect("/sorry/index"),
        redirect("javascript:void(0)"),
        EnginePage(GOTO, 429, ""),
        CamoufoxError("navigation_failed", "Reset."),
    ]
    web = FakeWeb({f"{GOTO}{n}": answer for n, answer in enumerate(answers)}, can_fetch=True)
    found = wrapped(len(answers) + 1)  # The last never answers.
    resolved = await resolve(web, found, timeout=5, blocks_host=is_bad)
    assert resolved.hits == [Hit("Title 0", "https://example.org/a"), *found.hits[3:]]
    assert resolved.notes == [
        notes.unresolved(5, 8),
        notes.resolved_to_blocked(1),
        notes.resolved_to_same(1),
    ]
    assert {method for method, _ in web.requests} == {"peek"}
    assert (trio.current_time(), found) == (5, wrapped(8))


async def test_with_a_gateway_three_tabs_resolve_at_a_time(autojump_clock):
    answers = {f"{GOTO}{n}": EnginePage(f"https://example.org/{n}", 200, "") for n in range(6)}
    web = FakeWeb(answers | {f"{GOTO}6": CamoufoxError("host_blocked", "No.")}, seconds=1)
    resolved = await resolve(web, wrapped(7), timeout=30)
    assert [hit.url for hit in resolved.hits] == [each.url for each in answers.values()]
    assert resolved.notes == [notes.resolved_to_blocked(1)]
    assert web.times == [0, 0, 0, 1, 1, 1, 2]


async def test_a_redirect_by_script_takes_a_tab(autojump_clock):
    answers = {
        "peek www.google.com": EnginePage(GOTO, 200, "<script></script>"),
        "land www.google.com": EnginePage("https://example.org/", 200, ""),
    }
    resolved = await resolve(FakeWeb(answers, can_fetch=True), wrapped(1), timeout=5)
    assert resolved.hits == [Hit("Title 0", "https://example.org/")]


async def test_direct_links_are_not_requested():
    web, found = FakeWeb({}), page_of([Hit("A", "https://example.org/goto?url=1")])
    assert await resolve(web, found, timeout=5) == found
    assert web.requests == []
