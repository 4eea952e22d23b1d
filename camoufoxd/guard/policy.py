"""Which destinations are allowed, and which go through the upstream proxy. No I/O."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Self

from camoufox_client.wire import CamoufoxError
from camoufoxd.guard.rules import Rule, parse_rule
from camoufoxd.guard.upstream import Upstream
from camoufoxd.guard.upstream_choice import Upstreams
from camoufoxd.web.addresses import (
    FAKE_IP_RANGE,
    Address,
    as_address,
    authority,
    canonical_host,
    domains_of,
    evident_addresses,
    final_hop,
    is_global,
    is_this_machine,
)
from camoufoxd.web.urls import invalid_host

DEFAULT_BLOCKED_PORTS: tuple[int, ...] = (
    # Ports that browsers refuse too: mail, SSH, DNS, FTP, LDAP, IRC, NFS, SIP, X11 and older.
    1, 7, 9, 11, 13, 15, 17, 19, 20, 21, 22, 23, 25, 37, 42, 43, 53, 69, 77, 79, 87, 95, 101, 102,
    103, 104, 109, 110, 111, 113, 115, 117, 119, 123, 135, 137, 139, 143, 161, 179, 389, 427, 465,
    512, 513, 514, 515, 526, 530, 531, 532, 540, 548, 554, 556, 563, 587, 601, 636, 989, 990, 993,
    995, 1719, 1720, 1723, 2049, 3659, 4045, 4190, 5060, 5061, 6000, 6566, 6665, 6666, 6667, 6668,
    6669, 6679, 6697, 10080,
    # File sharing and remote desktops.
    445, 873, 3389, 5900,
    # Databases, caches and queues.
    1433, 1521, 2181, 3306, 5432, 5672, 6379, 9042, 9200, 9300, 11211, 27017,
    # Docker, etcd and the kubelet.
    2375, 2376, 2379, 2380, 10250,
)  # fmt: skip

_MEMO_SIZE = 4096


@dataclass(frozen=True, slots=True)
class Policy:
    blocked: frozenset[Rule]
    allowed: frozenset[Rule]
    blocked_ports: frozenset[int]
    allow_private: bool
    upstreams: Upstreams
    # The only sites that a limited session may go to.
    sites: frozenset[Rule] | None = None
    # Destinations already allowed. Even a cached read is checked, and a blocklist can be long.
    _passed: set[tuple[object, ...]] = field(
        default_factory=set, init=False, compare=False, repr=False
    )

    @classmethod
    def build(
        cls,
        *,
        blocked_hosts: Iterable[str] = (),
        allow_hosts: Iterable[str] = (),
        blocked_ports: Iterable[int] = DEFAULT_BLOCKED_PORTS,
        allow_private: bool = False,
        proxy: str | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> Self:
        """Raises ValueError, starting with the setting's name, for an entry that makes no sense."""
        blocked = _rules("blockedHosts", blocked_hosts, subdomains=True, ports=False)
        allowed = _rules("network.allowHosts", allow_hosts, subdomains=False, ports=True)
        ports = frozenset(blocked_ports)
        for port in ports:
            if not 0 < port < 65536:
                raise ValueError(f"network.blockedPorts: {port} is outside 1 to 65535")
        upstreams = Upstreams.build(proxy, environment or {})
        return cls(blocked, allowed, ports, allow_private, upstreams)

    def limited_to(self, key: str, sites: Iterable[str]) -> Self:
        """Raises ValueError, starting with `key`."""
        return replace(self, sites=_rules(key, sites, subdomains=False, ports=True))

    @property
    def is_off(self) -> bool:
        return self.allow_private and not self.blocked and self.sites is None

    def is_on_sites(self, host: str, port: int) -> bool:
        target = as_address(host) or host
        return self.sites is None or any(rule.covers(target, port) for rule in self.sites)

    def require_on_sites(self, host: str, port: int) -> None:
        if not self.is_on_sites(host, port):
            raise outside_sites(host, port)

    def blocks_host(self, host: str) -> bool:
        name = canonical_host(host) or host.lower().rstrip(".")
        return self._blocks(as_address(name) or name)

    def check(self, host: str, port: int, addresses: Sequence[str] = ()) -> None:
        """Raises the refusal, if there is one. `addresses` are what `host` resolved to."""
        key = (host, port, *addresses)
        if key in self._passed:
            return
        name = canonical_host(host)
        if name is None:
            raise invalid_host()
        self._check_uncached(name, port, _parsed(name, addresses))
        if len(self._passed) >= _MEMO_SIZE:
            self._passed.clear()
        self._passed.add(key)

    def opens_private(self, host: str, port: int) -> bool:
        """Whether this host is allowed even if it resolves to a private address."""
        return self.allow_private or any(rule.covers(host, port) for rule in self.allowed)

    def needs_allow_hosts(self, host: str, port: int, addresses: Sequence[str]) -> bool:
        """Whether a destination is allowed only because of `network.allowHosts`.

        A caller may ask for such a host, and so may its own pages. A public page may not.
        """
        if not self.allowed or self.allow_private:
            return False
        try:
            _without_allow_hosts(self).check(host, port, addresses)
        except CamoufoxError:
            return True
        return False

    def upstream_for(
        self, host: str, port: int, addresses: Sequence[str] = (), *, secure: bool = True
    ) -> Upstream | None:
        """The proxy that a connection goes through, if any. `secure` means https or wss."""
        # Through a proxy, a loopback address would mean the proxy's machine.
        if any(map(is_this_machine, (host, *addresses))):
            return None
        return self.upstreams.choose([host, *_parsed(host, addresses)], port, secure=secure)

    def _blocks(self, target: str | Address) -> bool:
        if isinstance(target, str):
            domains = domains_of(target)
            return any(Rule(name=domain, subdomains=True) in self.blocked for domain in domains)
        inner = final_hop(target)
        return any(
            rule.covers(target) or rule.covers(inner) for rule in self.blocked if rule.network
        )

    def _check_uncached(self, host: str, port: int, addresses: list[Address]) -> None:
        self.require_on_sites(host, port)
        where = authority(host, port)
        if self._blocks(host) or any(map(self._blocks, addresses)):
            raise CamoufoxError(
                "host_blocked",
                f"{host} is covered by blockedHosts in the config. Use another source, or ask "
                "the user to remove the entry.",
            )
        if not 0 < port < 65536:
            raise CamoufoxError("blocked_url", f"{port} is not a valid port. Correct the URL.")
        if port in self.blocked_ports and not any(
            rule.port and rule.covers(as_address(host) or host, port) for rule in self.allowed
        ):
            raise CamoufoxError(
                "blocked_url",
                f"Port {port} is in network.blockedPorts. If a web server runs there, the user "
                f'can add "{where}" to network.allowHosts in the config.',
            )
        if self.opens_private(host, port):
            return
        for address in addresses:
            if not is_global(address) and not any(r.covers(address, port) for r in self.allowed):
                raise _private_network(host, port, address)


@lru_cache(maxsize=2)
def _without_allow_hosts(policy: Policy) -> Policy:
    return replace(policy, allowed=frozenset())


def public_to_private() -> CamoufoxError:
    return CamoufoxError(
        "private_network",
        "A public page led to a host of network.allowHosts, which only a call of yours or a page "
        "of an allowed host may reach. If you mean to go there, ask for its address directly.",
    )


def outside_sites(host: str, port: int) -> CamoufoxError:
    where = authority(host, port, 80 if port == 80 else 443)
    return CamoufoxError(
        "not_allowed",
        f"{where} is not among the sites that this session is limited to, so the request was not "
        "sent. The user can add it to the session's `sites` in the config.",
    )


def how_to_allow(entry: str) -> str:
    # A host is safe to show once it is canonical, but a shell would expand its brackets.
    return (
        f"If the user wants it reached, they can run `camoufoxctl allow {shlex.quote(entry)}`, "
        f'which adds "{entry}" to network.allowHosts.'
    )


def _private_network(host: str, port: int, address: Address) -> CamoufoxError:
    entry = authority(host, port)
    if evident_addresses(host):
        reason = f"{host} is not on the public internet."
    elif address in FAKE_IP_RANGE:
        reason = f"{host} resolves to {address}, in the range that some VPNs use for every name."
        entry = str(FAKE_IP_RANGE)
    elif address.is_unspecified:
        return CamoufoxError(
            "private_network",
            f"{host} resolves to {address}, which is how DNS filters block a site. "
            "Use another source.",
        )
    else:
        reason = f"{host} resolves to {address}, which is not on the public internet."
    return CamoufoxError("private_network", f"{reason} {how_to_allow(entry)}")


def _parsed(host: str, addresses: Sequence[str]) -> list[Address]:
    parsed = []
    for text in (*evident_addresses(host), *addresses):
        address = as_address(canonical_host(text) or text)
        if address is None:
            raise invalid_host()
        parsed.append(address)
    return parsed


def _rules(key: str, entries: Iterable[str], *, subdomains: bool, ports: bool) -> frozenset[Rule]:
    rules = set()
    for entry in filter(str.strip, entries):
        try:
            rule = parse_rule(entry, subdomains=subdomains)
            if rule.port and not ports:
                raise ValueError("has a port; give only the host, or use network.blockedPorts")
        except ValueError as error:
            # A pasted URL may have a password in it.
            shown = "an entry with an @" if "@" in entry else repr(entry)
            raise ValueError(f"{key}: {shown} {error}") from None
        rules.add(rule)
    return frozenset(rules)
