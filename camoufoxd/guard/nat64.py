"""A DNS64 network gives IPv4 hosts IPv6 addresses, under a prefix of its own. No I/O.

Unless they are unwrapped, those make a private host look public, or every site look private.
"""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, IPv6Network

from camoufoxd.web.addresses import as_address

# RFC 7050: this name has only these two addresses, so an IPv6 answer for it shows the prefix.
PROBE = "ipv4only.arpa"
_PROBE_ADDRESSES = (IPv4Address("192.0.0.170"), IPv4Address("192.0.0.171"))
_LENGTHS = (96, 64, 56, 48, 40, 32)
# With a prefix outside these, a resolver could make loopback or a link-local host look public.
_PLAUSIBLE = (IPv6Network("2000::/3"), IPv6Network("fc00::/7"), IPv6Network("64:ff9b:1::/48"))


def prefixes_in(answers: Iterable[str]) -> frozenset[IPv6Network]:
    return frozenset(
        IPv6Network((address, length), strict=False)
        for address in map(as_address, answers)
        if isinstance(address, IPv6Address) and any(address in each for each in _PLAUSIBLE)
        for length in _LENGTHS
        if _embedded(address, length) in _PROBE_ADDRESSES
    )


def unwrapped(addresses: Iterable[str], prefixes: frozenset[IPv6Network]) -> tuple[str, ...]:
    """Where each address really leads."""
    found: list[str] = []
    for text in addresses:
        address = as_address(text)
        inside = [
            str(_embedded(address, prefix.prefixlen))
            for prefix in prefixes
            if isinstance(address, IPv6Address) and address in prefix
        ]
        found += inside or [text]
    return tuple(dict.fromkeys(found))


def _embedded(address: IPv6Address, length: int) -> IPv4Address:
    # RFC 6052: it follows the prefix, and steps over the ninth byte.
    after = [
        byte for place, byte in enumerate(address.packed) if place >= length // 8 and place != 8
    ]
    return IPv4Address(bytes(after[:4]))
