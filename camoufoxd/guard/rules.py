"""One entry of a list of hosts: `blockedHosts`, `network.allowHosts` or NO_PROXY."""

import re
from ipaddress import IPv4Network, IPv6Network, ip_network

from msgspec import Struct

from camoufoxd.web.addresses import Address, as_address, canonical_host, is_within, split_port

_URL_PREFIX = re.compile(r"\A(https?|wss?)://", re.IGNORECASE)
_WILDCARD = re.compile(r"\A\*?\.")
_RANGE = re.compile(r"\[?([0-9.]+|[0-9a-fA-F.]*:[0-9a-fA-F:.]*)\]?/([0-9]+)")


class Rule(Struct, frozen=True):
    """A name or a range of addresses, on one port or on all."""

    name: str | None = None
    subdomains: bool = False
    network: IPv4Network | IPv6Network | None = None
    port: int | None = None

    def covers(self, target: str | Address, port: int | None = None) -> bool:
        if self.port not in (None, port):
            return False
        if not isinstance(target, str):
            return self.network is not None and target in self.network
        if self.name is None:
            return False
        return is_within(target, self.name) if self.subdomains else target == self.name


def parse_rule(entry: str, *, subdomains: bool) -> Rule:
    """Parses an entry as people type it. An error's text is meant to follow the entry."""
    text = entry.strip()
    if match := _RANGE.fullmatch(text):
        try:
            return Rule(network=ip_network(f"{match[1]}/{match[2]}", strict=False))
        except ValueError:
            raise ValueError("is not a valid range; write one like 10.0.0.0/8") from None

    text, _, path = _URL_PREFIX.sub("", text).partition("/")
    if path not in ("", "*"):
        raise ValueError("has a path, but an entry covers a whole host; give only the host")
    text, port = split_port(text)
    if port is not None and not 0 < port < 65536:
        raise ValueError("has a port outside 1 to 65535")
    text, wildcard = _WILDCARD.subn("", text)
    if "*" in text:
        raise ValueError("has a * that is not at the start of a name; write *.example.com")
    host = canonical_host(text)
    if host is None:
        raise ValueError("is not a host name, an IP address or a range like 10.0.0.0/8")
    address = as_address(host)
    if address is None:
        return Rule(name=host, subdomains=subdomains or bool(wildcard), port=port)
    if wildcard:
        raise ValueError("has a wildcard before an address; write a range like 10.0.0.0/8")
    if address.version == 4 and ":" not in text and text.rstrip(".") != host:
        # To a browser `192.168` is 192.0.0.168 and `3000` is 0.0.11.184, which nobody means.
        raise ValueError("is not a full address; write 10.0.0.5, 10.0.0.0/8 or localhost:3000")
    return Rule(network=ip_network(address), port=port)
