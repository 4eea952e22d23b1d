"""Lookups, connections and what is remembered of them, on the mock clock."""

import pytest
import trio
from trio.testing import wait_all_tasks_blocked

from camoufox_client.wire import CamoufoxError
from camoufoxd.guard import dialer, resolver
from camoufoxd.guard.policy import Policy
from tests.guard.world import OTHER_PUBLIC, PUBLIC


async def dial(guard, host, port=443):
    return await guard.connect(await guard.route(host, port))


async def test_vet(world, guard):
    world.dns.names["mixed.test"] = [PUBLIC, "10.0.0.1"]
    assert await guard.check_allowed("Site.test.", 443) == (PUBLIC,)
    assert await guard.check_allowed("missing.test", 443) == ()
    with pytest.raises(CamoufoxError, match="private_network"):
        await guard.check_allowed("mixed.test", 443)


async def test_names_that_never_reach_dns(world, guard):
    guard.apply(Policy.build(blocked_hosts=["site.test"], allow_private=True))
    with pytest.raises(CamoufoxError, match="host_blocked"):
        await guard.check_allowed("site.test", 443)
    assert await guard.check_allowed("app.localhost", 80) == ("127.0.0.1", "::1")
    assert await guard.check_allowed("hidden.onion", 80) == ()
    assert world.dns.asked == []


async def test_lookups_are_shared_and_then_forgotten(world, guard, mock_clock):
    async with trio.open_nursery() as nursery:
        for _ in range(5):
            nursery.start_soon(guard.check_allowed, "site.test", 443)
    await guard.check_allowed("site.test", 80)
    assert world.dns.asked == ["site.test"]
    world.dns.names["site.test"] = [OTHER_PUBLIC]
    mock_clock.jump(resolver.FOUND_SECONDS)
    assert await guard.check_allowed("site.test", 443) == (OTHER_PUBLIC,)


async def test_a_name_that_rebinds_is_dialled_where_it_was_checked(world, guard, mock_clock):
    await world.echo(at=(PUBLIC, 443))
    route = await guard.route("site.test", 443)
    world.dns.names["site.test"] = ["127.0.0.1"]
    mock_clock.jump(resolver.FOUND_SECONDS)
    with await guard.connect(route), pytest.raises(CamoufoxError, match="private_network"):
        await dial(guard, "site.test")
    assert world.dialled == [(PUBLIC, 443)]


async def test_stuck_lookups_starve_nobody_and_are_waited_out_once(world, guard, mock_clock):
    async with trio.open_nursery() as nursery:
        for index in range(100):
            nursery.start_soon(guard.check_allowed, f"{index}.stuck.test", 443)
        await wait_all_tasks_blocked()
        assert trio.to_thread.current_default_thread_limiter().available_tokens == 40
        assert await guard.check_allowed("site.test", 443) == (PUBLIC,)
        mock_clock.jump(dialer.LOOKUP_SECONDS)
    with pytest.raises(CamoufoxError, match="DNS gave no answer"):
        await dial(guard, "0.stuck.test")


async def test_lookups_beyond_the_limit_are_not_started(world, guard, autojump_clock):
    async with trio.open_nursery() as nursery:
        for index in range(resolver.MAX_RUNNING + 10):
            nursery.start_soon(guard.check_allowed, f"{index}.stuck.test", 443)
    assert len(world.dns.asked) == resolver.MAX_RUNNING


async def test_a_silent_address_gives_way_to_the_next(world, guard, mock_clock, nursery):
    await world.echo(at=(PUBLIC, 443))
    world.dns.names["site.test"] = [OTHER_PUBLIC, PUBLIC]
    world.silent.add(OTHER_PUBLIC)

    async def let_time_pass():
        await wait_all_tasks_blocked()
        mock_clock.jump(1)

    nursery.start_soon(let_time_pass)
    with await dial(guard, "site.test"):
        assert world.dialled == [(OTHER_PUBLIC, 443), (PUBLIC, 443)]


async def test_connecting_is_bounded(world, guard, autojump_clock):
    world.silent.add(PUBLIC)
    with pytest.raises(CamoufoxError, match="did not answer in time"):
        await dial(guard, "site.test")


async def test_a_policy_tightened_while_connecting_holds(world, guard, monkeypatch):
    await world.echo(at=(PUBLIC, 443))

    async def connect_then_tighten(addresses, port):
        guard.apply(Policy.build(blocked_hosts=["site.test"]))
        return await world.connect(addresses[0], port)

    monkeypatch.setattr(dialer, "connect_any", connect_then_tighten)
    with pytest.raises(CamoufoxError, match="host_blocked"):
        await dial(guard, "site.test")


async def test_failure_is_the_latest_outcome_since_a_time(world, guard, mock_clock):
    start = trio.current_time()
    with pytest.raises(CamoufoxError):
        await dial(guard, "site.test")
    mock_clock.jump(1)
    assert "connection refused" in guard.failure("SITE.test.", 443, start).message
    assert guard.failure("site.test", 443, start + 1) is None
    assert guard.failure("site.test", 80, start) is None
    await world.echo(at=(PUBLIC, 443))
    with await dial(guard, "site.test"):
        assert guard.failure("site.test", 443, start) is None


async def test_only_the_newest_failures_are_kept(guard):
    for port in range(20000, 20001 + dialer.MAX_REMEMBERED):
        with pytest.raises(CamoufoxError):
            await guard.route("localhost", port)
    assert guard.failure("localhost", 20000, 0) is None
    assert guard.failure("localhost", 20001, 0).code == "private_network"


async def test_dialled_covers_the_latest_and_the_open_connections(world, guard, mock_clock):
    await world.echo(at=(PUBLIC, 443))
    await world.echo(at=(OTHER_PUBLIC, 443))
    assert guard.dialled("site.test", 443) == ()
    with await dial(guard, "site.test"):
        world.dns.names["site.test"] = [OTHER_PUBLIC]
        mock_clock.jump(resolver.FOUND_SECONDS)
        with await dial(guard, "site.test"):
            pass
        assert set(guard.dialled("site.test", 443)) == {PUBLIC, OTHER_PUBLIC}
    assert guard.dialled("site.test", 443) == (OTHER_PUBLIC,)
