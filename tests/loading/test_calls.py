"""Deadlines, fairness and sweeps, through the methods, on a fake browser and the mock clock."""

import pytest
import trio

from camoufoxd.state.sessions import MAX_SESSIONS
from tests.support.fake import SITE, FakePage
from tests.support.web import article


async def outcomes(daemon, *calls):
    """For each (start, path, client): when its read ended, and with which error."""
    ended = {}

    async def read(place, start, path, client):
        await trio.sleep_until(start)
        page = await daemon.read(path, client=client)
        ended[place] = (round(trio.current_time(), 1), page.error and page.error.code)

    async with trio.open_nursery() as nursery:
        for place, call in enumerate(calls):
            nursery.start_soon(read, place, *call)
    return [ended[place] for place in range(len(calls))]


async def test_a_slow_page_times_out_at_the_deadline_and_frees_its_tab(fake_daemon, autojump_clock):
    daemon = fake_daemon()
    daemon.browser.pages["/slow"] = FakePage(seconds=99)
    assert await outcomes(daemon, (0, "/slow", "a")) == [(30, "timeout")]
    assert daemon.browser.tabs == []


async def test_time_stands_still_while_the_browser_prepares(fake_daemon, autojump_clock):
    daemon = fake_daemon()
    daemon.browser.seconds_to_prepare = 100
    assert await outcomes(daemon, (0, "/", "a")) == [(101, None)]


async def test_a_deadline_that_passed_as_the_browser_started_is_a_timeout(
    fake_daemon, autojump_clock
):
    daemon = fake_daemon()

    async def launch(config):
        autojump_clock.jump(31)
        return daemon.browser

    daemon.services.browsers._launch = launch
    assert (await daemon.read("/")).error.code == "timeout"


@pytest.mark.parametrize(
    ("seconds", "expected"),
    [(40, [(30, "timeout"), (40, None)]), (99, [(30, "timeout"), (50, "timeout")])],
)
async def test_each_caller_of_a_shared_load_has_its_own_deadline(
    fake_daemon, autojump_clock, seconds, expected
):
    daemon = fake_daemon()
    daemon.browser.pages["/slow"] = FakePage(seconds=seconds)
    assert await outcomes(daemon, (0, "/slow", "a"), (20, "/slow", "b")) == expected
    assert len(daemon.browser.loads) == 1


async def test_a_late_caller_waits_its_own_time_for_a_tab(fake_daemon, autojump_clock):
    daemon = fake_daemon()
    hogs = [(0, f"/hog{n}", f"hog{n}") for n in range(4)]
    daemon.browser.pages |= {path: FakePage(seconds=28) for _, path, _ in hogs}
    ended = await outcomes(daemon, *hogs, (1, "/", "a"), (20, "/", "b"))
    assert ended[4:] == [(25, "busy"), (29, None)]


async def test_a_greedy_client_does_not_hold_up_another(fake_daemon, autojump_clock):
    greedy = [(0, f"/{n}", "greedy") for n in range(40)]
    ended = await outcomes(fake_daemon(), *greedy, (0.5, "/other", "other"))
    assert ended[-1] == (1.5, None)
    assert max(ended[:-1]) == (14, None)


async def test_idle_pages_and_then_their_sessions_are_swept(fake_daemon, autojump_clock):
    daemon = fake_daemon(pages={"idleMs": 10_000, "sessionIdleMs": 5000})
    page = await daemon.call("open", url=SITE, session="work")
    seen = []
    for _ in range(3):
        await trio.sleep(6)
        await daemon.services.sweep()
        seen.append((len(daemon.browser.tabs), list(daemon.browser.forgotten)))
    assert seen == [(1, []), (0, []), (0, ["work"])]
    assert "swept" in (await daemon.call("view", pageId=page.page_id)).error.message


@pytest.mark.parametrize("how", [{}, {"render": False}])
@pytest.mark.parametrize("url", ["http://10.0.0.1/", "http://localhost/", f"{SITE}:25/"])
async def test_a_refused_read_pushes_out_no_session(fake_daemon, autojump_clock, url, how):
    daemon = fake_daemon()
    for number in range(MAX_SESSIONS):
        await daemon.read("/", session=str(number))
    assert (await daemon.call("read", url=url, session="ninth", **how)).error
    assert daemon.browser.forgotten == []
    await daemon.read("/", session="ninth")
    assert daemon.browser.forgotten == ["0"]


async def test_text_is_stored_under_the_address_that_it_came_from(fake_daemon, autojump_clock):
    daemon = fake_daemon()
    daemon.browser.pages = {
        "/first": FakePage(article("<p>FIRST</p>"), moves_to=f"{SITE}/second"),
        "/second": FakePage(article("<p>SECOND</p>")),
        "/ping": FakePage(article("<p>PING</p>"), moves_to=f"{SITE}/pong"),
        "/pong": FakePage(article("<p>PONG</p>"), moves_to=f"{SITE}/ping"),
    }
    for path in ("/first", "/ping"):
        page = await daemon.read(path)
        assert page.url.rpartition("/")[2].upper() in page.text
