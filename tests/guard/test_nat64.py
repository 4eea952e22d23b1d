"""On a DNS64 network, the IPv4 address inside an IPv6 one is what is judged."""

import pytest

from camoufox_client.wire import CamoufoxError
from camoufoxd.guard import resolver
from camoufoxd.guard.policy import Policy
from tests.guard.world import PUBLIC

# 192.0.0.170, PUBLIC and 10.0.0.1, in each of RFC 6052's layouts.
NETWORKS = {
    "global/96": ("2a01:64::c000:aa", "2a01:64::5db8:d70e", "2a01:64::a00:1"),
    "unique local/96": ("fd00:64::c000:aa", "fd00:64::5db8:d70e", "fd00:64::a00:1"),
    "/64": ("2a01:1:2:3:c0:0:aa00:0", "2a01:1:2:3:5d:b8d7:e00:0", "2a01:1:2:3:a:0:100:0"),
    "/56": ("2a01:1:2:3c0:0:aa::", "2a01:1:2:35d:b8:d70e::", "2a01:1:2:30a:0:1::"),
    "local use/48": (
        "64:ff9b:1:c000:0:aa00::",
        "64:ff9b:1:5db8:d7:e00::",
        "64:ff9b:1:a00:0:100:808:808",
    ),
    "/40": ("2a01:1:1c0:0:aa::", "2a01:1:15d:b8d7:e::", "2a01:1:10a:0:1::"),
    "/32": ("2a01:1:c000:aa::", "2a01:1:5db8:d70e::", "2a01:1:a00:1::"),
}


@pytest.mark.parametrize("network", NETWORKS)
async def test_the_address_inside_is_judged_and_the_outer_one_dialled(world, guard, network):
    probe, public, private = NETWORKS[network]
    world.dns.names |= {"ipv4only.arpa": [probe], "out.test": [public], "in.test": [private]}
    for host in ("in.test", private):
        with pytest.raises(CamoufoxError, match="private_network"):
            await guard.route(host, 443)
    await world.echo(at=(public, 443))
    with await guard.connect(await guard.route("out.test", 443)):
        assert world.dialled == [(public, 443)]
    assert await guard.check_allowed("out.test", 443) == guard.dialled("out.test", 443) == (PUBLIC,)
    assert world.dns.asked.count("ipv4only.arpa") == 1
    guard.apply(Policy.build(blocked_hosts=[PUBLIC], allow_hosts=["10.0.0.0/8"]))
    assert await guard.check_allowed("in.test", 443) == ("10.0.0.1",)
    assert (await guard.route("in.test", 443)).needs_allow_hosts
    with pytest.raises(CamoufoxError, match="host_blocked"):
        await guard.check_allowed("out.test", 443)


async def test_a_prefix_is_dropped_with_its_network(world, guard, mock_clock):
    probe, public, _ = NETWORKS["unique local/96"]
    world.dns.names |= {"ipv4only.arpa": [probe], "out.test": [public]}
    assert await guard.check_allowed("out.test", 443) == (PUBLIC,)
    world.dns.names["ipv4only.arpa"] = ["192.0.0.170"]
    mock_clock.jump(resolver.PREFIX_SECONDS)
    with pytest.raises(CamoufoxError, match="private_network"):
        await guard.check_allowed("out.test", 443)


async def test_a_resolver_cannot_pass_the_link_off_as_a_prefix(world, guard):
    world.dns.names |= {"ipv4only.arpa": ["fe80::c000:aa"], "near.test": ["fe80::5db8:d70e"]}
    with pytest.raises(CamoufoxError, match="private_network"):
        await guard.check_allowed("near.test", 443)


async def test_the_prefix_for_local_use_needs_no_announcement(world, guard):
    assert await guard.check_allowed("64:ff9b:1::5db8:d70e", 443)
    with pytest.raises(CamoufoxError, match="private_network"):
        await guard.check_allowed("64:ff9b:1::a00:1", 443)
