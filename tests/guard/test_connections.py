"""The plain client's connections: kept alive, HTTP/2, and still under the guard."""

import h2.config
import h2.connection
import h2.events
import pytest
import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.guard.policy import Policy
from tests.guard.world import OTHER_PUBLIC, PUBLIC, _answer_request, redirect, response

URL = "http://site.test/"


async def keep_answering(server, stream):
    while True:
        before = len(server.seen)
        await _answer_request(server, stream)
        if len(server.seen) == before:
            return


@pytest.fixture
async def site(world):
    return await world.serve(keep_answering, at=(PUBLIC, 80))


async def test_a_connection_is_reused_within_a_session_only(site, get):
    mine, yours = {}, {}
    site.answers["/old"] = response(b"moved", 301, location="/")
    for path in ("", "old", ""):
        assert (await get(URL + path, cookies=mine)).body == b"hello"
    assert site.connections == 1
    await get(URL, cookies=yours)
    assert site.connections == 2


async def test_a_kept_connection_obeys_a_later_policy(guard, site, get):
    await get(URL)
    guard.apply(Policy.build(blocked_hosts=[PUBLIC]))
    with pytest.raises(CamoufoxError, match="host_blocked"):
        await get(URL)
    assert len(site.seen) == 1
    guard.apply(Policy.build())
    assert (await get(URL)).body == b"hello"


async def test_an_answer_that_was_left_unread_is_not_the_next_one(site, get):
    site.answers["/big"] = response(bytes(500_000))
    with pytest.raises(CamoufoxError, match="too_large"):
        await get(URL + "big")
    assert ((await get(URL)).body, site.connections) == (b"hello", 2)


async def test_a_connection_that_the_site_drops_on_reuse_costs_nothing(world, get):
    async def answer_once(server, stream):
        await _answer_request(server, stream)
        await stream.receive_some()

    site = await world.serve(answer_once, at=(PUBLIC, 80))
    assert [(await get(URL)).body for _ in range(3)] == [b"hello"] * 3
    assert site.connections == 3


async def test_headers_stay_with_their_origin(world, site, get):
    other = await world.site(at=(OTHER_PUBLIC, 80))
    site.answers["/a"] = response(b"", 307, location="/b")
    site.answers["/b"] = response(b"", 307, location="http://other.test/")
    await get(URL + "a", headers={"X-Key": "k\n"})
    assert [s.headers.get("x-key") for s in site.seen + other.seen] == ["k", "k", None]
    with pytest.raises(CamoufoxError, match="control character") as caught:
        await get(URL, headers={"X-Key": "sec\nret"})
    assert "sec" not in caught.value.message


async def test_a_jar_is_sent_and_updated(site, get):
    jar = {}
    site.answers["/in"] = redirect("/", set_cookie="id=1; Domain=site.test; HttpOnly")
    site.answers["/out"] = redirect("/", set_cookie="id=; Domain=site.test; Max-Age=0")
    for path in ("in", "", "out"):
        await get(URL + path, cookies=jar)
    assert [s.headers.get("cookie") for s in site.seen] == [None, "id=1", "id=1", "id=1", None]


async def test_http2_is_spoken_and_a_cancelled_request_harms_no_other(world, get, tls):
    async def speak(server, stream):
        peer = h2.connection.H2Connection(h2.config.H2Configuration(client_side=False))
        peer.initiate_connection()
        async for data in stream:
            for event in peer.receive_data(bytes(data)):
                if isinstance(event, h2.events.RequestReceived):
                    asked = dict(event.headers)
                    peer.send_headers(event.stream_id, [(":status", "200")])
                    peer.send_data(event.stream_id, asked[b":authority"], asked[b":path"] == b"/")
            await stream.send_all(peer.data_to_send())

    tls.set_alpn_protocols(["h2"])
    site = await world.serve(speak, at=(PUBLIC, 443), tls=tls)
    assert [(await get("site.test")).body for _ in range(3)] == [b"site.test"] * 3
    assert site.connections == 1
    async with trio.open_nursery() as nursery:
        nursery.start_soon(get, "site.test/endless")
        await get("site.test")
        nursery.cancel_scope.cancel()
    assert (await get("site.test")).body == b"site.test"
