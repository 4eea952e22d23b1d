"""Traffic that goes on through `network.proxy`."""

from base64 import b64encode
from socket import inet_aton

import pytest

from camoufox_client.wire import CamoufoxError
from camoufoxd.guard import dialer
from camoufoxd.guard.policy import Policy
from tests.guard.world import PUBLIC, echo, response, switch_to_echo

LOGIN = "me:hunter2%40%2F"
BASIC = "Basic " + b64encode(b"me:hunter2@/").decode()
SOCKS_LOGIN = b"\x01\x02me\x09hunter2@/"


def use(guard, scheme, proxy, login=LOGIN, **settings):
    userinfo = f"{login}@" if login else ""
    guard.apply(Policy.build(proxy=f"{scheme}://{userinfo}127.0.0.1:{proxy.port}", **settings))


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("target", [("site.test", 443), ("only-the-proxy-knows.test", 8443)])
async def test_an_http_proxy_is_given_the_name(world, guard, connect, tls, scheme, target):
    proxy = await world.http_proxy(await world.echo(), tls if scheme == "https" else None)
    use(guard, scheme, proxy)
    client = await connect()
    assert await client.socks(*target) == 0
    assert await client.echoes()
    assert proxy.seen[0].target == "{}:{}".format(*target)
    assert proxy.seen[0].headers["proxy-authorization"] == BASIC


@pytest.mark.parametrize(
    ("scheme", "host", "given"),
    [
        ("socks5", "site.test", PUBLIC),
        ("socks5", "unknown.test", "unknown.test"),
        ("socks5h", "site.test", "site.test"),
    ],
)
async def test_what_a_socks_proxy_is_given(world, guard, connect, scheme, host, given):
    proxy = await world.socks_proxy(await world.echo(), SOCKS_LOGIN)
    use(guard, scheme, proxy)
    client = await connect()
    assert await client.socks(host, 443) == 0
    assert await client.echoes()
    assert proxy.seen[0].target == f"{given}:443"


@pytest.mark.parametrize(
    ("scheme", "target"),
    [("socks4", inet_aton(PUBLIC) + b"me\0"), ("socks4a", b"\0\0\0\1me\0site.test\0")],
    ids=["socks4", "socks4a"],
)
async def test_what_a_socks4_proxy_is_given(world, guard, connect, scheme, target):
    async def handle(server, stream):
        server.seen.append(await stream.receive_some())
        await stream.send_all(bytes([0, 90, 0, 0, 0, 0, 0, 0]))
        await echo(stream)

    proxy = await world.serve(handle)
    use(guard, scheme, proxy)
    client = await connect()
    assert await client.socks("site.test", 443) == 0
    assert await client.echoes()
    assert proxy.seen == [b"\4\1\1\xbb" + target]


async def test_each_scheme_has_its_proxy_on_any_port(world, guard, connect, get):
    plain = await world.socks_proxy(await world.site())
    secure = await world.socks_proxy(await world.echo())
    variables = {
        "http_proxy": f"socks5h://127.0.0.1:{plain.port}",
        "ALL_PROXY": f"socks5h://127.0.0.1:{secure.port}",
    }
    guard.apply(Policy.build(environment=variables))
    client = await connect()
    await client.socks("site.test", 8080)
    assert await client.ask("GET /") == 200
    await get("http://site.test:443/")
    client = await connect()
    await client.socks("site.test", 8443)
    await client.stream.send_all(b"\x16")  # The first byte of TLS.
    assert await client.stream.receive_some() == b"\x16"
    assert [seen.target for seen in plain.seen] == ["site.test:8080", "site.test:443"]
    assert [seen.target for seen in secure.seen] == ["site.test:8443"]


async def test_plain_http_needs_no_tunnel_whoever_asks(world, guard, connect, get):
    proxy = await world.http_proxy()
    use(guard, "http", proxy)
    tunnelled = await connect()
    await tunnelled.socks("site.test", 80)
    assert await tunnelled.ask("GET /a", "Host: elsewhere.test") == 200
    assert await (await connect()).ask("GET http://site.test/a") == 200
    assert (await get("http://site.test/a")).body == b"hello"
    assert [
        (seen.target, seen.headers["host"], seen.headers["proxy-authorization"])
        for seen in proxy.seen
    ] == [("http://site.test/a", "site.test", BASIC)] * 3


async def test_a_tunnel_cannot_ask_the_proxy_for_another_host(world, guard, connect):
    proxy = await world.http_proxy()
    use(guard, "http", proxy)
    for line in ("GET http://127.0.0.1/", "CONNECT 127.0.0.1:80", "GET @127.0.0.1/"):
        client = await connect()
        await client.socks("site.test", 80)
        assert await client.ask(line) == 400
    assert proxy.connections == 0


async def test_sites_never_see_the_credentials(world, guard, connect, get, tls):
    plain, secure = await world.site(), await world.site(tls=tls)
    plain.answers["/ws"] = switch_to_echo
    use(guard, "http", await world.http_proxy(plain))
    client = await connect()
    await client.socks("site.test", 80)
    assert await client.ask("GET /ws", "Connection: Upgrade", "Upgrade: websocket") == 101
    use(guard, "https", await world.http_proxy(secure, tls))
    assert (await get("https://site.test/")).body == b"hello"
    assert ["proxy-authorization" in s.headers for s in plain.seen + secure.seen] == [False] * 2


@pytest.mark.parametrize(
    ("url", "code"),
    [
        ("http://10.0.0.1/", "private_network"),
        ("http://inside.test/", "private_network"),
        ("http://wiki/", "private_network"),
        ("http://wiki.corp.internal/", "private_network"),
        ("http://a.blocked.test/", "host_blocked"),
        ("http://unknown.test:25/", "blocked_url"),
    ],
)
async def test_what_is_still_checked(world, guard, get, url, code):
    world.dns.names["inside.test"] = ["10.0.0.1"]
    use(guard, "http", await world.http_proxy(), blocked_hosts=["blocked.test"])
    with pytest.raises(CamoufoxError, match=code):
        await get(url)
    assert world.dialled == []


async def test_an_allowed_intranet_name_is_left_to_the_proxy(world, guard, get):
    use(guard, "http", await world.http_proxy(), allow_hosts=["wiki"])
    assert (await get("http://wiki/")).status == 200


async def test_dns_that_hangs_delays_little(world, guard, autojump_clock):
    use(guard, "http", await world.http_proxy())
    assert (await guard.route("a.stuck.test", 443)).upstream is not None
    assert autojump_clock.current_time() == dialer.LOOKUP_SECONDS_BEHIND_PROXY


async def test_no_proxy_and_loopback_go_direct(world, guard, get):
    proxy, dev = await world.http_proxy(), await world.site()
    site = await world.site(at=(PUBLIC, 80))
    use(guard, "http", proxy, environment={"no_proxy": "site.test"}, allow_hosts=["localhost"])
    await get("http://site.test/")
    await get(f"localhost:{dev.port}")
    assert (site.connections, dev.connections, proxy.connections) == (1, 1, 0)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (response(b"", 407), "rejected the credentials"),
        (response(b"", 403), "HTTP 403"),
        (b"SSH-2.0\r\n\r\n", "not HTTP"),
    ],
)
async def test_an_http_proxy_that_says_no(world, guard, connect, answer, words):
    proxy = await world.http_proxy()
    proxy.answers["CONNECT"] = answer
    use(guard, "http", proxy)
    assert await (await connect()).socks("site.test", 443) == 4
    error = guard.failure("site.test", 443, 0)
    assert error.code == "navigation_failed"
    assert words in error.message
    assert "hunter2" not in error.message


async def test_a_407_is_not_passed_off_as_the_page(world, guard, connect, get):
    proxy = await world.http_proxy()
    proxy.answers["GET"] = response(b"log in", 407)
    use(guard, "http", proxy, login="")
    assert await (await connect()).ask("GET http://site.test/") is None
    assert "asks for credentials" in guard.failure("site.test", 80, 0).message
    with pytest.raises(CamoufoxError, match="asks for credentials"):
        await get("http://site.test/")


@pytest.mark.parametrize(
    ("login", "words"),
    [("", "asks for credentials"), ("me:wrong", "rejected"), (LOGIN, "SOCKS5 reply 5")],
)
async def test_a_socks_proxy_that_says_no(world, guard, get, login, words):
    use(guard, "socks5", await world.socks_proxy(None, SOCKS_LOGIN), login)
    with pytest.raises(CamoufoxError, match=words):
        await get("http://site.test/")


@pytest.mark.parametrize("proxy", ["http://other.test:3128", "socks5://missing.test"])
async def test_nothing_goes_direct_when_the_proxy_is_down(world, guard, get, proxy):
    site = await world.site(at=(PUBLIC, 80))
    guard.apply(Policy.build(proxy=proxy))
    with pytest.raises(CamoufoxError, match=r"cannot be used.*network\.proxy"):
        await get("http://site.test/")
    assert site.connections == 0


async def test_a_new_proxy_cuts_connections_that_went_another_way(world, guard, connect):
    await world.echo(at=(PUBLIC, 443))
    client = await connect()
    await client.socks("site.test", 443)
    use(guard, "http", await world.http_proxy())
    assert not await client.echoes()
