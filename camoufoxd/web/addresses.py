"""Hosts and IP addresses: their canonical form, and which are on the public internet."""

import re
from collections.abc import Sequence
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

from camoufoxd.web.whatwg import URL

Address = IPv4Address | IPv6Address

LOCALHOST_ADDRESSES = ("127.0.0.1", "::1")
# VPN clients such as Clash and Surge answer every lookup with a fake address from this range.
FAKE_IP_RANGE = IPv4Network("198.18.0.0/15")

# Our own tables: `ipaddress.is_global` differs between Python versions, and errs towards global.
_NON_GLOBAL_V4 = (
    IPv4Network("0.0.0.0/8"),  # this machine
    IPv4Network("10.0.0.0/8"),
    IPv4Network("100.64.0.0/10"),  # carrier NAT, Tailscale
    IPv4Network("127.0.0.0/8"),
    IPv4Network("168.63.129.16/32"),  # Azure's host agent
    IPv4Network("169.254.0.0/16"),  # link-local, cloud metadata
    IPv4Network("172.16.0.0/12"),
    IPv4Network("192.0.0.0/24"),  # protocol assignments
    IPv4Network("192.0.2.0/24"),  # documentation
    IPv4Network("192.88.99.0/24"),  # 6to4 relays
    IPv4Network("192.168.0.0/16"),
    FAKE_IP_RANGE,
    IPv4Network("198.51.100.0/24"),  # documentation
    IPv4Network("203.0.113.0/24"),  # documentation
    IPv4Network("224.0.0.0/3"),  # multicast, reserved, broadcast
)
_GLOBAL_V6 = IPv6Network("2000::/3")
_NON_GLOBAL_V6 = (
    IPv6Network("2001::/23"),  # protocol assignments, Teredo among them
    IPv6Network("2001:db8::/32"),  # documentation
    IPv6Network("3fff::/20"),  # documentation
)
# The well-known prefix, and the start of the one for local use (RFC 8215). The guard asks DNS for
# any other.
_NAT64 = (IPv6Network("64:ff9b::/96"), IPv6Network("64:ff9b:1::/96"))

_INTRANET_SUFFIXES = (
    ".internal",
    ".intranet",
    ".local",
    ".localdomain",
    ".lan",
    ".corp",
    ".home",
    ".home.arpa",
)
_MAX_HOST_CHARS = 1024
_NAME = re.compile(r"(?=.{1,253}\Z)[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*")
_NOT_IN_A_HOST = re.compile(r"[\x00-\x20/\\?#@]")
_HOST_AND_PORT = re.compile(r"(\[[^\]]*\]|[^:]*):([0-9]{1,5})")


def canonical_host(text: str) -> str | None:
    """The host as a browser reads it, less brackets and trailing dots; None if it is not one.

    The result is safe to put in a message or a request line.
    """
    # The cache limits only the number of entries, so their size is limited here.
    return _canonical_host(text) if len(text) <= _MAX_HOST_CHARS else None


@lru_cache(maxsize=4096)
def _canonical_host(text: str) -> str | None:
    if _NOT_IN_A_HOST.search(text):
        return None
    try:
        host = URL(f"http://{bracketed(text.strip('[]'))}/").hostname
        # Again, because `0x7f.1..` is a name until its dots are gone.
        host = URL(f"http://{host.rstrip('.')}/").hostname
    except ValueError:
        return None
    if host.startswith("["):
        return host[1:-1]
    return host if _NAME.fullmatch(host) else None


def split_port(text: str) -> tuple[str, int | None]:
    """`host:port` taken apart. An IPv6 address has a port only if it is in brackets."""
    match = _HOST_AND_PORT.fullmatch(text)
    return (match[1], int(match[2])) if match else (text, None)


def bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def authority(host: str, port: int, default_port: int | None = None) -> str:
    return bracketed(host) if port == default_port else f"{bracketed(host)}:{port}"


@lru_cache(maxsize=4096)
def as_address(host: str) -> Address | None:
    """None for a name. `::ffff:a.b.c.d` is `a.b.c.d`, which is what a socket makes of it."""
    try:
        address = ip_address(host.partition("%")[0])
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def final_hop(address: Address) -> Address:
    """The IPv4 address that a NAT64 or 6to4 address stands for; any other as it is."""
    if isinstance(address, IPv4Address):
        return address
    if any(address in prefix for prefix in _NAT64):
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


@lru_cache(maxsize=4096)
def is_global(address: Address) -> bool:
    address = final_hop(address)
    if isinstance(address, IPv4Address):
        return not any(address in network for network in _NON_GLOBAL_V4)
    return address in _GLOBAL_V6 and not any(address in network for network in _NON_GLOBAL_V6)


def is_within(host: str, domain: str) -> bool:
    return host == domain or host.endswith("." + domain)


def domains_of(host: str) -> list[str]:
    """Every domain that it is within: a.example.com, example.com and com."""
    labels = host.split(".")
    return [".".join(labels[start:]) for start in range(len(labels))]


def is_this_machine(host: str) -> bool:
    address = as_address(host)
    if address is None:
        return is_within(host, "localhost")
    return address.is_loopback or address.is_unspecified


def is_intranet_name(host: str) -> bool:
    """Whether no public DNS server could know this name."""
    return as_address(host) is None and ("." not in host or host.endswith(_INTRANET_SUFFIXES))


def evident_addresses(host: str) -> tuple[str, ...]:
    """Where a host leads, if that is known without a lookup."""
    if as_address(host) is not None:
        return (host,)
    return LOCALHOST_ADDRESSES if is_within(host, "localhost") else ()


def is_private(host: str, addresses: Sequence[str] = ()) -> bool:
    """Whether this is someone's own server rather than a site on the web."""
    evident = evident_addresses(canonical_host(host) or host)
    return any(
        not is_global(address) and (bool(evident) or address not in FAKE_IP_RANGE)
        for address in map(as_address, evident or addresses)
        if address is not None
    )
