"""The wire, and clients that misbehave on it."""

import json
import os
import pty
import socket
import subprocess
from contextlib import suppress

import pytest
import trio
import trio.testing

from camoufox_client import Client
from camoufoxd.loading.fair_limiter import MAX_ON_A_HOST, MAX_QUEUED_FOR_A_CLIENT
from camoufoxd.rpc.connection import Connection
from tests.support.processes import BIN, eventually, failure
from tests.support.rpc import Raw
from tests.support.web import LAB, Reply, article


@pytest.mark.parametrize(
    ("line", "code"),
    [
        (b"\xff\xfe garbage", -32700),
        (b'{"id": 1, "method": "read", "params": ' + b"[" * 100_000, -32700),
        (b"[1, 2]", -32600),
        (b'{"jsonrpc": "2.0", "id": 1, "method": "dance"}', -32601),
    ],
    ids=["garbage", "deep", "batch", "unknown"],
)
def test_a_bad_line_gets_an_error_and_the_connection_goes_on(daemon, line, code):
    with Raw(daemon) as raw:
        raw.socket.sendall(line + b"\n")
        assert raw.answer()["error"]["code"] == code
        raw.send("status")
        assert raw.answer()["result"]["pid"]


def test_a_bad_argument_is_a_result_of_the_usual_shape(daemon):
    with Raw(daemon) as raw:
        for params, name in (({"url": "a.example.com", "maxchars": 5}, "maxchars"), ({}, "url")):
            raw.send("read", **params)
            result = raw.answer()["result"]
            assert (result["error"]["code"], result["text"]) == ("unsupported", "")
            assert result["error"]["message"].startswith(name)


def test_a_bad_choice_names_the_good_ones(client):
    for options in ({"dialog": "yes"}, {"steps": [{"action": "back", "dialog": "yes"}]}):
        error = failure(client.act, "p_1", **options)
        assert error.code == "unsupported"
        assert "dialog must be one of accept, dismiss" in error.message


def test_our_own_files_are_not_uploaded_but_a_download_may_be(daemon, client, web):
    def refusal(file):
        return failure(client.act, "p_1", "upload", target="input", files=[file])

    assert "camoufoxd's own" in refusal(daemon.config_file).message
    saved = client.download(web.page(article())).saved_to
    assert refusal(saved).code == "tab_not_found"


def test_a_line_over_the_limit_ends_only_its_connection(daemon):
    with Raw(daemon) as raw:
        with suppress(ConnectionError):
            raw.socket.sendall(b"a" * (2**20 + 2))
        assert "1 MiB" in raw.answer()["error"]["message"]
    assert daemon.client.status().pid


def test_a_client_that_closes_its_sending_half_is_answered(daemon, web):
    with Raw(daemon) as raw:
        raw.send("read", url=web.page(article()) + "?_delay=200", maxChars=1000.0)
        raw.socket.shutdown(socket.SHUT_WR)
        assert "Gauge A" in raw.answer()["result"]["text"]
        assert raw.lines.read() == b""


def test_a_client_that_never_reads_holds_up_nobody(daemon, web):
    url = web.page(article("<p>Tide</p>" * 2000))
    daemon.client.read(url)
    with Raw(daemon) as deaf:
        call = json.dumps({"id": 1, "method": "read", "params": {"url": url}})
        deaf.socket.sendall(f"{call}\n".encode() * 600)
        assert "Gauge A" in daemon.client.read(web.page(article())).text


def test_calls_overlap_and_a_cancelled_one_frees_its_tab(daemon, web):
    stuck = web.page(Reply(gate=web.gate()))
    with Raw(daemon) as raw:
        slow, quick = raw.send("read", url=stuck), raw.send("read", url=f"{LAB}/static")
        assert raw.answer()["id"] == quick
        eventually(lambda: daemon.client.status().tabs.reading == 1)
        raw.notify("cancel", id=slow)
        answer = raw.answer()
        assert (answer["id"], answer["result"]["error"]["code"]) == (slow, "aborted")
        eventually(lambda: daemon.client.status().tabs.reading == 0)


def test_a_burst_starves_nobody_is_bounded_and_ends_with_its_client(daemon, web):
    gate, status = web.gate(), daemon.client.status
    holds = MAX_ON_A_HOST - 1
    with Raw(daemon) as greedy:
        for _ in range(holds):
            greedy.send("read", url=web.page(Reply(gate=gate)))
        eventually(lambda: status().tabs.reading == holds)
        queued = web.page(article())
        greedy.send("read", url=queued)
        eventually(lambda: status().tabs.queued)
        for _ in range(MAX_QUEUED_FOR_A_CLIENT):
            greedy.send("read", url=web.page(Reply(gate=gate)))
        assert greedy.answer()["result"]["error"]["code"] == "busy"
        assert (status().tabs.reading, status().tabs.queued) == (holds, MAX_QUEUED_FOR_A_CLIENT)
        for url in (web.page(article()), queued):
            assert "Gauge A" in Client(daemon.socket).read(url).text
    eventually(lambda: status().tabs.reading == status().tabs.queued == 0)


def test_one_client_serves_many_threads(client, web, threads):
    urls = [web.page(article(f"<p>Number {n}.</p>")) for n in range(12)]
    pages = threads.map(client.read, urls)
    assert all(f"Number {n}." in page.text for n, page in enumerate(pages))


def test_only_a_terminal_is_shown_progress(daemon, web):
    assert daemon.ctl("read", web.page(article())).stderr == ""
    ours, theirs = pty.openpty()
    command = [BIN / "camoufoxctl", "read", web.page(article()), "--json"]
    printed = subprocess.check_output(command, env=daemon.env, stderr=theirs)
    assert b"Opening the page" in os.read(ours, 1000)
    assert json.loads(printed)["settled"]
    os.close(ours)
    os.close(theirs)


async def test_a_long_call_gets_heartbeats():
    class Slow:
        def has(self, method):
            return True

        async def answer(self, *_):
            await trio.sleep_forever()

    ours, theirs = map(trio.SocketStream, trio.socket.socketpair())
    connection = Connection(theirs, Slow(), print)
    async with trio.open_nursery() as nursery, ours:
        nursery.start_soon(connection.run)
        await ours.send_all(b'{"id": 7, "method": "read"}\n')
        await trio.testing.wait_all_tasks_blocked(0.01)
        connection.heartbeat()
        connection.heartbeat()
        assert json.loads(await ours.receive_some())["params"] == {
            "id": 7,
            "message": "Still working",
        }
