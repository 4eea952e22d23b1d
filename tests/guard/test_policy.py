"""The address rules, as pure functions. Nothing here opens a socket."""

import random
from ipaddress import IPv4Address, IPv6Address, ip_network

import pytest

from camoufox_client.wire import CamoufoxError
from camoufoxd.guard.policy import Policy
from camoufoxd.web.addresses import is_private
from camoufoxd.web.urls import parse

PRIVATE_RANGES = [
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.0.0.0/24",
    "192.168.0.0/16",
    "198.18.0.0/15",
    "224.0.0.0/4",
    "240.0.0.0/4",
]


def refusal(policy, host, port=443, addresses=()):
    try:
        policy.check(host, port, addresses)
    except CamoufoxError as error:
        return error
    return None


def verdict(policy, host, port=443, addresses=()):
    error = refusal(policy, host, port, addresses)
    return error and error.code


def spellings(address):
    a, b, c, d = address.packed
    number, dotted = int(address), str(address)
    tail = f"{number >> 16:x}:{number & 0xFFFF:x}"
    return [
        dotted,
        f"{dotted}.",
        f"{dotted}..",
        str(number),
        hex(number),
        f"0{number:o}",
        f"{a}.{number & 0xFFFFFF}",
        f"0x{a:X}.0{b:o}.{c << 8 | d}",
        dotted.replace(".", "。"),
        "".join(f"%{ord(char):x}" for char in dotted),
        "".join(chr(ord(char) + 0xFEE0) for char in dotted),
        f"[::ffff:{dotted}]",
        f"[64:ff9b::{tail}]",
        f"[2002:{tail}::1]",
    ]


@pytest.mark.parametrize("cidr", PRIVATE_RANGES)
def test_private_addresses_are_refused_in_every_spelling(cidr):
    network, rng, policy = ip_network(cidr), random.Random(cidr), Policy.build()
    for index in [0, -1, *(rng.randrange(network.num_addresses) for _ in range(20))]:
        for host in spellings(network[index]):
            assert verdict(policy, parse(f"http://{host}/").host) == "private_network", host
            assert verdict(policy, host) == "private_network", host


def test_spelling_never_changes_a_verdict():
    rng, policy = random.Random(1), Policy.build()
    for _ in range(300):
        address = IPv4Address(rng.getrandbits(32))
        expected = None if address.is_global and not address.is_multicast else "private_network"
        assert {verdict(policy, host) for host in spellings(address)} == {expected}, address


def test_no_ipv6_address_passes_that_the_standard_library_calls_private():
    rng, policy = random.Random(2), Policy.build()
    for _ in range(2000):
        address = IPv6Address(rng.getrandbits(128) >> rng.choice([0, 0, 2, 8, 96]))
        if not address.is_global or address.is_multicast or address.is_reserved:
            assert verdict(policy, str(address)) == "private_network", address


@pytest.mark.parametrize(
    "host",
    [
        "localhost",
        "LOCALHOST.",
        "a.b.localhost",
        "::",
        "::1",
        "::7f00:1",
        "::ffff:0:7f00:1",
        "64:ff9b:1::1",
        "100::1",
        "2001::1",
        "2001:db8::1",
        "fc00::1",
        "fe80::1",
        "fec0::1",
        "ff02::1",
        "192.0.2.1",
        "203.0.113.1",
    ],
)
def test_not_global(host):
    assert verdict(Policy.build(), host) == "private_network"
    assert verdict(Policy.build(allow_private=True), host) is None
    assert is_private(host, ())


@pytest.mark.parametrize(
    "host",
    [
        "example.com",
        "notlocalhost",
        "localhost.example.com",
        "172.32.0.0",
        "100.128.0.0",
        "198.20.0.0",
        "223.255.255.255",
        "2606:4700::1",
    ],
)
def test_global(host):
    assert verdict(Policy.build(), host) is None
    assert not is_private(host, ())


def test_one_private_answer_refuses_the_name_even_after_it_passed():
    policy = Policy.build()
    assert verdict(policy, "a.test", 443, ["1.1.1.1"]) is None
    assert verdict(policy, "a.test", 443, ["1.1.1.1", "fe80::1%eth0"]) == "private_network"


@pytest.mark.parametrize(
    ("host", "port", "addresses"),
    [
        ("localhost", 3000, []),
        ("::1", 3000, []),
        ("wiki.test", 80, ["10.0.0.5"]),
        ("a.test", 443, ["198.18.0.9"]),
        ("localhost", 6000, []),
    ],
)
def test_the_suggested_entry_works_and_opens_nothing_else(host, port, addresses):
    entry = refusal(Policy.build(), host, port, addresses).message.split('"')[1]
    policy = Policy.build(allow_hosts=[entry])
    assert verdict(policy, host, port, addresses) is None
    assert verdict(policy, "localhost", 3001) == "private_network"
    assert verdict(policy, "evil.test", port, ["127.0.0.1"]) is not None


def test_a_dns_filter_is_not_answered_with_advice_to_allow_the_host():
    assert "allowHosts" not in refusal(Policy.build(), "ads.test", 443, ["0.0.0.0"]).message


@pytest.mark.parametrize(
    "entry",
    [
        "bücher.example",
        " BÜCHER.Example. ",
        "xn--bcher-kva.example",
        "*.bücher.example",
        ".bücher.example",
        "https://bücher.example/",
    ],
)
def test_blocked_hosts_cover_subdomains(entry):
    policy = Policy.build(blocked_hosts=[entry], allow_hosts=[entry], allow_private=True)
    for host in ("xn--bcher-kva.example", "A.b.Bücher.example."):
        assert verdict(policy, host) == "host_blocked"
        assert policy.blocks_host(host)
    for host in ("example", "xxn--bcher-kva.example", "bücher.example.com"):
        assert verdict(policy, host) is None
        assert not policy.blocks_host(host)


def test_blocked_ranges_cover_what_a_name_resolves_to():
    policy = Policy.build(blocked_hosts=["1.2.3.0/24"])
    assert policy.blocks_host("::ffff:1.2.3.4")
    assert verdict(policy, "a.test", 443, ["64:ff9b::102:304"]) == "host_blocked"
    assert verdict(policy, "a.test", 443, ["1.2.4.4"]) is None


@pytest.mark.parametrize(
    ("entry", "host", "port", "addresses", "expected"),
    [
        ("localhost", "localhost", 1234, [], None),
        ("localhost", "localhost", 22, [], "blocked_url"),
        ("http://localhost:3000/", "localhost", 3000, [], None),
        ("localhost:3000", "127.0.0.1", 3000, [], "private_network"),
        ("[::1]:3000", "::1", 3000, [], None),
        ("::1", "0:0::1", 3000, [], None),
        ("127.0.0.1:5432", "::ffff:7f00:1", 5432, [], None),
        ("wiki.test", "a.wiki.test", 80, ["10.0.0.1"], "private_network"),
        ("*.wiki.test", "a.wiki.test", 80, ["10.0.0.1"], None),
        ("10.1.2.3/16", "a.test", 80, ["10.1.9.9", "1.1.1.1"], None),
        ("10.1.0.0/16", "a.test", 80, ["10.1.9.9", "10.2.0.1"], "private_network"),
        ("10.1.0.0/16", "10.1.0.1", 6379, [], "blocked_url"),
        ("fd00::/8", "fd12::1", 80, [], None),
    ],
)
def test_allow_hosts(entry, host, port, addresses, expected):
    assert verdict(Policy.build(allow_hosts=[entry]), host, port, addresses) == expected


def test_ports():
    policy = Policy.build(allow_private=True)
    assert {verdict(policy, "a.test", port) for port in (0, 22, 25, 53, 5432)} == {"blocked_url"}
    assert {verdict(policy, "a.test", port) for port in (80, 3000, 8080, 8443)} == {None}
    assert verdict(Policy.build(blocked_ports=[]), "a.test", 22) is None


def test_an_invalid_host_is_refused_without_being_repeated():
    error = refusal(Policy.build(allow_private=True), "do{this}.test")
    assert error.code == "blocked_url"
    assert "this" not in error.message


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"blocked_hosts": ["a.test/ads"]}, "blockedHosts"),
        ({"blocked_hosts": ["a.test:8080"]}, "blockedHosts"),
        ({"blocked_hosts": ["a b"]}, "blockedHosts"),
        ({"allow_hosts": ["*"]}, "network.allowHosts"),
        ({"allow_hosts": ["192.168.*"]}, "network.allowHosts"),
        ({"allow_hosts": ["192.168"]}, "network.allowHosts"),
        ({"allow_hosts": ["3000"]}, "network.allowHosts"),
        ({"allow_hosts": ["10.0.0.0/33"]}, "network.allowHosts"),
        ({"allow_hosts": ["a.test:0"]}, "network.allowHosts"),
        ({"allow_hosts": ["http://me:hunter2@a.test"]}, "network.allowHosts"),
        ({"blocked_ports": [65536]}, "network.blockedPorts"),
        ({"proxy": "ftp://me:hunter2@a.test"}, "network.proxy"),
        ({"proxy": "http://me:hunter2"}, "network.proxy"),
        ({"proxy": "http://me:hunter2@a.test:0"}, "network.proxy"),
        ({"proxy": "http://a.test/proxy.pac"}, "network.proxy"),
        ({"proxy": f"socks5://me:{'hunter2' * 40}@a.test"}, "network.proxy"),
    ],
)
def test_bad_entries_name_their_key(settings, key):
    with pytest.raises(ValueError, match=f"^{key}: ") as caught:
        Policy.build(**settings)
    assert "hunter2" not in str(caught.value)


def test_policies_compare_by_meaning_and_hide_credentials():
    one = Policy.build(blocked_hosts=["A.test", "b.test"], proxy="me:hunter2@p.test:80")
    same = Policy.build(blocked_hosts=["b.test.", "a.test", ""], proxy="http://me:hunter2@p.test/")
    one.check("c.test", 443)
    assert one == same
    assert one != Policy.build(blocked_hosts=["a.test", "b.test"], proxy="me:other@p.test")
    assert "hunter2" not in repr(one)


def test_is_off():
    assert Policy.build(allow_private=True).is_off
    assert not Policy.build().is_off
    assert not Policy.build(allow_private=True, blocked_hosts=["a.test"]).is_off


def test_a_fake_ip_is_not_a_dev_server():
    assert not is_private("a.test", ["198.18.0.9"])
    assert is_private("198.18.0.9", ["198.18.0.9"])
    assert is_private("a.test", ["1.1.1.1", "10.0.0.1"])


@pytest.mark.parametrize(
    ("no_proxy", "host", "addresses", "direct"),
    [
        ("", "a.test", ["1.1.1.1"], False),
        ("", "localhost", [], True),
        ("", "dev.test", ["127.0.0.1"], True),
        ("*", "a.test", [], True),
        ("b.test,*", "a.test", [], False),
        ("A.TEST.", "a.test", [], True),
        ("::1,2606:4700::/32", "2606:4700::1", [], True),
        ("<local>, .a.test b.test", "x.a.test", [], True),
        ("a.test", "xa.test", [], False),
        ("a.test:443", "a.test", [], True),
        ("a.test:80", "a.test", [], False),
        ("10.0.0.0/8", "a.test", ["10.0.0.1"], True),
    ],
)
def test_no_proxy(no_proxy, host, addresses, direct):
    policy = Policy.build(proxy="http://p.test:3128", environment={"NO_PROXY": no_proxy})
    assert (policy.upstream_for(host, 443, addresses) is None) == direct


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ("ALL_PROXY=socks5h://a", "socks5h://a:1080"),
        ("all_proxy=a ALL_PROXY=b", "http://a:1080"),
        ("all_proxy= ALL_PROXY=socks://b/", "socks4://b:1080"),
        ("http_proxy=a:1", "http://a:1 for http"),
        ("HTTP_PROXY=a:1", ""),
        ("https_proxy=https://me:pw@a HTTPS_PROXY=b", "https://a:443"),
        ("HTTPS_PROXY=a:1 ALL_PROXY=b:2", "http://b:2 for http, http://a:1 for https"),
        ("http_proxy=a:1 https_proxy=a:1 ALL_PROXY=unused://b", "http://a:1"),
        ("ALL_PROXY=a no_proxy=* NO_PROXY=b", ""),
    ],
)
def test_the_proxy_variables(variables, expected):
    environment = dict(each.split("=") for each in variables.split())
    assert Policy.build(environment=environment).upstreams.describe() == expected
    assert Policy.build(proxy="c", environment={"ALL_PROXY": "a"}).upstreams.https.host == "c"
