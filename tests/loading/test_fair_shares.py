"""No agent's pages or sessions keep another agent out."""

from camoufoxd.rpc.caller import Caller
from camoufoxd.state.sessions import MAX_SESSIONS
from tests.support.fake import SITE


async def open_until_refused(daemon, callers):
    for count, caller in enumerate(callers):
        params = {"url": f"{SITE}/", "session": f"{caller.client} {count}"}
        answer = await daemon._dispatcher.answer("open", params, caller, lambda message: None)
        if answer.error:
            assert answer.error.code == "busy"
            return count
    return None


async def test_greedy_agents_leave_pages_for_the_next(fake_daemon, autojump_clock):
    daemon = fake_daemon()
    counts = [await open_until_refused(daemon, [Caller(name)] * 17) for name in "abcdef"]
    assert counts == [8, 4, 2, 1, 1, 0]


async def test_a_new_shell_for_each_command_is_no_way_round(fake_daemon, autojump_clock):
    daemon = fake_daemon()
    shells = [Caller(f"parent-{pid}", agent="claude[7]") for pid in range(17)]
    assert await open_until_refused(daemon, shells) == 13
    assert not (await daemon.call("open", "another", url=f"{SITE}/")).error


async def test_no_agent_holds_all_the_pages_of_a_session(fake_daemon, autojump_clock):
    daemon = fake_daemon()
    errors = [(await daemon.call("open", name, url=f"{SITE}/")).error for name in "aaaabb"]
    # The fake browser allows four.
    assert [each and each.code for each in errors] == [None, None, None, "busy", None, "busy"]


async def test_sessions_with_open_pages_keep_no_other_out(fake_daemon, autojump_clock):
    daemon = fake_daemon()
    assert await open_until_refused(daemon, map(Caller, "abcdefghij")) is None
    for number in range(MAX_SESSIONS):
        assert not (await daemon.read("/", session=f"reader {number}")).error
    assert daemon.browser.forgotten == []
    await daemon.read("/", session="one more")
    assert daemon.browser.forgotten == ["reader 0"]
