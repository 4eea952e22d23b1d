"""Tabs are reused, and a session's cookies follow it from one run of the browser to the next."""

import pytest
import trio

from camoufoxd.browser.chromium.browser import LocalBrowser
from camoufoxd.browser.chromium.process import Options
from camoufoxd.guard.guard import Guard
from camoufoxd.guard.policy import Policy
from camoufoxd.state.sessions import Session
from tests.support.processes import eventually
from tests.support.web import Reply, article


@pytest.fixture
async def local(nursery, web, chromium):
    guard = Guard(Policy.build(allow_hosts=[f"127.0.0.1:{web.http_port}"]))
    await nursery.start(guard.serve)
    browser = LocalBrowser(nursery, Options(None, True, True, True, 0), guard, None)
    await browser.prepare(print)
    web.route("http://127.0.0.1/", article())
    yield browser
    with trio.CancelScope(shield=True):
        await browser.aclose()


async def tab_at_site(local, web, session, purpose="page"):
    tab = await local.open(session, purpose)
    await tab.goto(f"http://127.0.0.1:{web.http_port}/", fresh=False)
    return tab


async def set_cookie(tab, cookie):
    await tab.evaluate(f"document.cookie = {cookie!r}")
    await tab.take_events()


async def test_reads_in_a_row_reuse_their_tabs(local, web):
    session, used = Session(""), set()
    for _ in range(10):
        tab = await tab_at_site(local, web, session, "read")
        used.add(tab._target.id)
        tab.release(clean=True)
    # One more is opened where wiping the last takes long.
    assert len(used) <= 3


async def test_no_spare_tab_is_lost_while_reads_wait_for_one(local, web):
    session = Session("")
    for _ in range(4):
        tab = await tab_at_site(local, web, session, "read")
        tab.release(clean=False)
    run = local._current
    with trio.fail_after(10):
        while run.tabs.preparing or len(run._targets) != local.spare_tabs():
            await trio.sleep(0.05)
    assert 1 <= local.spare_tabs() <= 3


async def test_a_sign_out_on_either_run_reaches_the_other(local, web):
    session = Session("work")
    old = await tab_at_site(local, web, session)
    for cookie in ("first=1", "second=2"):
        await set_cookie(old, cookie)
    local._runs[-1]._is_retired = True
    new = await tab_at_site(local, web, session)
    assert set((await new.evaluate("document.cookie")).split("; ")) == {"first=1", "second=2"}

    await set_cookie(old, "first=; Max-Age=0")
    await tab_at_site(local, web, session)
    assert web.hits("http://127.0.0.1/")[-1].headers["Cookie"] == "second=2"
    await set_cookie(new, "second=; Max-Age=0")
    await old.before_action()
    await old.take_events()
    assert (await old.evaluate("document.cookie"), session.cookies) == ("", {})


async def test_a_retiring_run_cannot_give_back_a_dropped_sessions_cookies(local, web):
    dropped = Session("work")
    old = await tab_at_site(local, web, dropped)
    local._runs[-1]._is_retired = True
    await old.evaluate("document.cookie = 'key=1'")
    old.release(clean=True)
    await local.forget(dropped)
    successor = await tab_at_site(local, web, Session("work"))
    assert await successor.evaluate("document.cookie") == ""


async def test_a_tab_that_ends_cuts_no_request_of_another_run(local, web):
    gate, session = web.gate(), Session("")
    web.route("http://127.0.0.1/held", Reply("done", gate=gate))
    ask = "void (globalThis.answer = fetch('/held?' + Math.random()).then((got) => got.text()))"

    async def asking(times):
        tab = await tab_at_site(local, web, session)
        await tab.evaluate(ask)
        await trio.to_thread.run_sync(
            eventually, lambda: len(web.hits("http://127.0.0.1/held")) == times
        )
        return tab

    old = await asking(1)
    local._runs[-1]._is_retired = True
    (await asking(2)).release(clean=True)
    await trio.sleep(1)
    gate.set()
    assert (await old.evaluate("answer"), len(web.hits("http://127.0.0.1/held"))) == ("done", 2)
