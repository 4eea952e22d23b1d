"""The guard's listener, as a browser uses it."""

import random
import socket
from contextlib import suppress

import pytest
import trio
from trio.testing import wait_all_tasks_blocked

from camoufox_client.wire import CamoufoxError
from camoufoxd.guard import proxy, streams
from camoufoxd.guard.policy import Policy
from tests.guard.world import OTHER_PUBLIC, PUBLIC, response, switch_to_echo

UPGRADE = ("Connection: Upgrade", "Upgrade: websocket")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.mark.parametrize("host", ["site.test", "SITE.test.", socket.inet_aton(PUBLIC)])
async def test_socks_tunnel(world, connect, host):
    await world.echo(at=(PUBLIC, 443))
    client = await connect()
    assert await client.socks(host, 443) == 0
    assert await client.echoes()


async def test_connect_passes_early_bytes_and_a_half_close(world, connect):
    await world.echo(at=(PUBLIC, 443))
    client = await connect()
    assert await client.ask("CONNECT site.test:443", body=b"early") == 200
    await client.stream.send_eof()
    assert await client.rest() == b"early"


async def test_megabytes_arrive_intact(world, connect, nursery):
    await world.echo(at=(PUBLIC, 443))
    client, data = await connect(), random.Random(0).randbytes(4_000_000)
    await client.socks("site.test", 443)
    nursery.start_soon(client.stream.send_all, data)
    assert await client.read(len(data)) == data


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "localhost", "0x7f.1", "0.0.0.0", "[::ffff:127.0.0.1]", "inside.test"]
)
async def test_no_way_in_reaches_the_canary(world, guard, connect, host):
    canary = await world.site()
    world.dns.names["inside.test"] = [PUBLIC, "127.0.0.1"]
    where = f"{host}:{canary.port}"
    assert await (await connect()).socks(host, canary.port) == 2
    assert await (await connect()).ask(f"CONNECT {where}") == 403
    assert await (await connect()).ask(f"GET http://{where}/") == 403
    assert await (await connect()).ask(f"GET ws://{where}/", *UPGRADE) == 403
    assert guard.failure(host, canary.port, 0).code == "private_network"
    assert (world.dialled, canary.connections) == ([], 0)


async def test_socks_addresses_are_checked_too(world, guard, connect):
    canary = await world.site()
    for packed in (bytes([127, 0, 0, 1]), bytes(15) + b"\x01"):
        assert await (await connect()).socks(packed, canary.port) == 2
    assert guard.failure("::1", canary.port, 0).code == "private_network"
    assert world.dialled == []


async def test_a_dead_site_is_never_given_an_answer_of_ours(guard, connect):
    assert await (await connect()).socks("missing.test", 443) == 4
    assert await (await connect()).ask("CONNECT missing.test:443") == 502
    assert await (await connect()).ask("GET http://missing.test/") is None
    assert "no address for missing.test" in guard.failure("missing.test", 80, 0).message


async def test_each_request_on_a_connection_is_checked_and_routed(world, connect):
    site, other = await world.site(at=(PUBLIC, 80)), await world.site(at=(OTHER_PUBLIC, 80))
    canary, client = await world.site(), await connect()
    for host in ("site.test", "other.test"):
        assert await client.ask(f"GET http://{host}?q=%20") == 200
        assert await client.read(5) == b"hello"
    assert await client.ask(f"GET http://127.0.0.1:{canary.port}/") == 403
    assert [seen.target for seen in site.seen + other.seen] == ["/?q=%20"] * 2
    assert canary.connections == 0


async def test_a_pipelined_request_is_checked(world, connect):
    site, canary, client = await world.site(at=(PUBLIC, 80)), await world.site(), await connect()
    second = f"GET http://127.0.0.1:{canary.port}/ HTTP/1.1\r\nHost: x\r\n\r\n".encode()
    assert await client.ask("GET http://site.test/", body=second) == 200
    assert (await client.rest()).startswith(b"helloHTTP/1.1 403")
    assert (len(site.seen), canary.connections) == (1, 0)


async def test_what_is_passed_on(world, connect):
    site, client = await world.site(at=(PUBLIC, 8080)), await connect()
    headers = ["Host: elsewhere.test", "Proxy-Authorization: x", "Proxy-Connection: keep-alive"]
    headers += ["Cookie: a=b", "Content-Length: 1", "Transfer-Encoding: chunked"]
    await client.ask("POST http://site.test:8080/form", *headers, body=b"3\r\nabc\r\n0\r\n\r\n")
    assert site.seen[0].body == b"abc"
    assert site.seen[0].headers == {
        "host": "site.test:8080",
        "cookie": "a=b",
        "transfer-encoding": "chunked",
        "connection": "close",
    }


async def test_answers_without_a_length_or_a_body_keep_the_connection(world, connect):
    site, client = await world.site(at=(PUBLIC, 80)), await connect()
    site.answers = {
        "/old": b"HTTP/1.0 200 OK\r\n\r\nabc",
        "HEAD": response(b"", content_length="9"),
    }
    assert await client.ask("GET http://site.test/old") == 200
    assert await client.read(13) == b"3\r\nabc\r\n0\r\n\r\n"
    assert await client.ask("HEAD http://site.test/") == 200
    assert await client.ask("GET http://site.test/") == 200


async def test_websocket_upgrade(world, connect):
    site, client = await world.site(at=(PUBLIC, 80)), await connect()
    site.answers["/ws"] = switch_to_echo
    assert await client.ask("GET http://site.test/ws", *UPGRADE) == 101
    assert await client.read(2) == b"hi"
    assert await client.echoes()


async def test_a_declined_upgrade_opens_no_tunnel(world, connect):
    await world.site(at=(PUBLIC, 80))
    canary, client = await world.site(), await connect()
    assert await client.ask("GET http://site.test/", *UPGRADE) == 200
    await client.read(5)
    assert await client.ask(f"GET http://127.0.0.1:{canary.port}/") == 403


async def test_a_client_that_leaves_frees_a_site_that_never_answers(world, connect):
    site, client = await world.site(at=(PUBLIC, 80)), await connect()
    freed = trio.Event()

    async def hang(stream):
        await client.stream.aclose()
        assert await stream.receive_some() == b""
        freed.set()

    site.answers["/"] = hang
    await client.stream.send_all(b"GET http://site.test/ HTTP/1.1\r\nHost: site.test\r\n\r\n")
    await freed.wait()


@pytest.mark.parametrize(
    "line", ["GET /", "GET https://site.test/", "GET ftp://site.test/", "CONNECT site.test"]
)
async def test_requests_that_are_not_for_a_proxy(world, connect, line):
    assert await (await connect()).ask(line) == 400
    assert world.dialled == []


async def test_socks_offers_only_connect(world, connect):
    assert await (await connect()).socks("site.test", 443, command=3) == 7
    assert await (await connect()).socks("a\r\nb.test", 443) == 2
    assert world.dns.asked == []


async def test_garbage_costs_only_its_own_connection(world, connect):
    await world.echo(at=(PUBLIC, 443))
    rng = random.Random(3)
    starts = [b"", b"\x05", b"\x05\x01\x00\x05\x01\x00", b"GET ", b"CONNECT ", b"GET http://"]
    for start in starts * 10:
        client = await connect()
        with suppress(trio.BrokenResourceError):
            await client.stream.send_all(start + rng.randbytes(rng.randrange(40)))
            await client.stream.send_eof()
            await client.rest()
    assert await (await connect()).socks("site.test", 443) == 0


async def test_an_endless_head_is_cut_off(connect):
    client = await connect()
    with pytest.raises(trio.BrokenResourceError):
        for _ in range(1000):
            await client.stream.send_all(b"G" * 65536)


@pytest.mark.parametrize("sent", [b"", b"\x05\x01", b"GET http://site.test/ HTTP/1.1\r\n"])
async def test_a_stalled_handshake_is_dropped(connect, mock_clock, sent):
    client = await connect()
    await client.stream.send_all(sent)
    await wait_all_tasks_blocked(0.02)
    mock_clock.jump(proxy.HANDSHAKE_SECONDS)
    assert await client.rest() == b""


async def test_a_half_closed_tunnel_does_not_last_for_ever(world, connect, mock_clock):
    await world.serve(lambda *_: trio.sleep_forever(), at=(PUBLIC, 443))
    client = await connect()
    await client.socks("site.test", 443)
    await client.stream.send_eof()
    await wait_all_tasks_blocked(0.02)
    mock_clock.jump(streams.HALF_CLOSED_SECONDS)
    assert await client.rest() == b""


async def test_a_tightened_policy_resets_only_what_it_refuses(world, guard, connect):
    await world.echo(at=(PUBLIC, 443))
    dev = await world.echo()
    guard.apply(Policy.build(allow_hosts=[f"localhost:{dev.port}"]))
    public, private = await connect(), await connect()
    guard.tabs_on_allowed_hosts.add("a tab on that host")
    assert await public.socks("site.test", 443) == await private.socks("localhost", dev.port) == 0
    guard.apply(Policy.build())
    with pytest.raises(trio.BrokenResourceError):
        await private.rest()
    assert await public.echoes()
    assert guard.failure("localhost", dev.port, 0).code == "private_network"


async def test_the_guard_never_dials_itself(world, guard, connect):
    guard.apply(Policy.build(allow_private=True))
    await guard.listen_on(fixed := free_port())
    for host in ("localhost", "0.0.0.0", "::ffff:127.0.0.1"):
        for port in (guard.port, fixed):
            assert await (await connect()).socks(host, port) == 2
    guard.apply(Policy.build(proxy=f"socks5://localhost:{fixed}"))
    assert await (await connect()).socks("site.test", 443) == 4
    assert "guardPort" in guard.failure("site.test", 443, 0).message
    assert world.dialled == []


async def test_the_fixed_port_is_served_moved_and_dropped(world, guard, connect):
    await world.echo(at=(PUBLIC, 443))
    await guard.listen_on(first := free_port())
    client = await connect(first)
    await client.socks("site.test", 443)
    await guard.listen_on(first)
    with pytest.raises(CamoufoxError, match=r"config_error: network\.guardPort"):
        await guard.listen_on((await world.site()).port)
    assert await client.echoes()

    await guard.listen_on(second := free_port())
    assert not await client.echoes()
    assert await (await connect(second)).socks("site.test", 443) == 0
    await guard.listen_on(None)
    # Binding succeeds only if the port was given up.
    for port in (first, second):
        socket.create_server(("127.0.0.1", port)).close()
