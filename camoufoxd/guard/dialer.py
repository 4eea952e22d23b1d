"""The only way out: check a destination, resolve it once, and dial what was checked."""

import ssl
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

import h11
import trio
from cachetools import LRUCache

from camoufox_client.wire import CamoufoxError, Code
from camoufoxd.guard.policy import Policy, how_to_allow
from camoufoxd.guard.resolver import Resolver
from camoufoxd.guard.streams import STREAM_ERRORS, Headers, connect_any, describe, start_tls
from camoufoxd.guard.upstream import Upstream
from camoufoxd.web.addresses import authority, canonical_host, is_intranet_name, is_this_machine
from camoufoxd.web.urls import invalid_host

LOOKUP_SECONDS = 8
# Where only the proxy can resolve names, a local lookup may hang every time.
LOOKUP_SECONDS_BEHIND_PROXY = 2
CONNECT_SECONDS = 15
MAX_REMEMBERED = 1024
COMPANY_CA = "For a company's own CA, set SSL_CERT_FILE and run `camoufoxctl restart`."

Endpoint = tuple[str, int]


@dataclass(frozen=True, slots=True)
class Route:
    """A destination that a policy allowed, and the way there."""

    host: str
    port: int
    addresses: tuple[str, ...]
    upstream: Upstream | None
    trusted: bool
    # Whether it is for TLS, which may have another upstream than plain HTTP.
    secure: bool
    # See `Policy.needs_allow_hosts`.
    needs_allow_hosts: bool = field(compare=False)

    @property
    def http_proxy(self) -> Upstream | None:
        return self.upstream if self.upstream and self.upstream.speaks_http else None


@dataclass(eq=False, slots=True)
class Link:
    """An open connection along a route. Leaving `with` closes it."""

    route: Route
    stream: trio.abc.Stream
    socket: trio.socket.SocketType
    on_close: Callable[["Link"], None]
    # The proxy that takes absolute-URI requests on this link, if it does not end at the site.
    forwarder: Upstream | None = None
    cut_by: CamoufoxError | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.socket.close()
        self.on_close(self)

    def cut(self, reason: CamoufoxError) -> None:
        """Whoever is using the stream gets `ClosedResourceError`."""
        self.cut_by = reason
        self.socket.close()

    def request(self, method: bytes, path: bytes, headers: Headers, port: int = 80) -> h11.Request:
        """A request for the host that was checked and no other. `port` is the scheme's default."""
        host = authority(self.route.host, self.route.port, port).encode()
        headers = [(b"Host", host), *(h for h in headers if h[0].lower() != b"host")]
        if self.forwarder:
            path = b"http://" + host + path
            headers += self.forwarder.auth_headers
        return h11.Request(method=method, target=path, headers=headers)


class Dialer:
    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self._resolver = Resolver()
        # The ports that the guard itself listens on.
        self._own_ports: set[int] = set()
        # Those of the running `camoufoxctl watch` commands.
        self.watch_ports: list[int] = []
        self._links: set[Link] = set()
        self._failures: LRUCache[Endpoint, tuple[float, Code, str]] = LRUCache(MAX_REMEMBERED)
        self._dialled: LRUCache[Endpoint, tuple[str, ...]] = LRUCache(MAX_REMEMBERED)

    def apply(self, policy: Policy) -> None:
        """Adopts a policy, and cuts the connections that it would not have made."""
        if policy == self.policy:
            return
        self.policy = policy
        for link in self._links:
            try:
                self._confirm(link.route)
            except CamoufoxError as error:
                link.cut(error)
                self.record_failure(link.route.host, link.route.port, error)

    async def check_allowed(self, host: str, port: int) -> tuple[str, ...]:
        """Raises the refusal, or returns the addresses: none if the name does not resolve here."""
        addresses = await self._resolve(host, port, trusted=False, secure=port == 443)
        return self._resolver.unwrapped(addresses or ())

    async def needs_allow_hosts(self, host: str, port: int) -> bool:
        """Raises the refusal, if there is one."""
        return self.policy.needs_allow_hosts(host, port, await self.check_allowed(host, port))

    def failure(self, host: str, port: int, since: float) -> CamoufoxError | None:
        """Why the latest connection there failed, if that was at or after `since` (trio time)."""
        record = self._failures.get((canonical_host(host) or host, port))
        return CamoufoxError(*record[1:]) if record and record[0] >= since else None

    def dialled(self, host: str, port: int) -> tuple[str, ...]:
        """The checked addresses behind the latest connection there, and those still open."""
        key = (canonical_host(host) or host, port)
        addresses = list(self._dialled.get(key, ()))
        for link in self._links:
            if (link.route.host, link.route.port) == key and not link.route.trusted:
                addresses += link.route.addresses
        return self._resolver.unwrapped(tuple(dict.fromkeys(addresses)))

    def record_failure(self, host: str, port: int, error: CamoufoxError) -> None:
        # Not the exception, whose traceback would keep buffers alive.
        record = (trio.current_time(), error.code, error.message)
        self._failures[canonical_host(host) or host[:255], port] = record

    async def route(
        self, host: str, port: int, *, secure: bool = True, trusted: bool = False
    ) -> Route:
        """Checks a destination and plans the way there. `trusted` lets it be private."""
        try:
            addresses = await self._resolve(host, port, trusted, secure)
            route = self._plan(host, port, addresses or (), trusted, secure)
            if not addresses and route.upstream is None:
                raise _unresolved(route.host, dns_answered=addresses is not None)
        except CamoufoxError as error:
            self.record_failure(host, port, error)
            raise
        return route

    async def connect(self, route: Route, *, plain_http: bool = False) -> Link:
        """With `plain_http`, an HTTP proxy is not asked for a tunnel, which many would refuse."""
        try:
            link = await self._dial(route, plain_http)
        except CamoufoxError as error:
            self.record_failure(route.host, route.port, error)
            raise
        self._links.add(link)
        # These records are about pages, whose routes are never trusted.
        if not route.trusted:
            self._failures.pop((route.host, route.port), None)
            self._dialled[route.host, route.port] = route.addresses
        return link

    def _policy_for(self, trusted: bool) -> Policy:
        if trusted:
            return replace(self.policy, allow_private=True, blocked_ports=frozenset())
        return self.policy

    async def _resolve(
        self, host: str, port: int, trusted: bool, secure: bool
    ) -> tuple[str, ...] | None:
        name = canonical_host(host)
        if name is None:
            raise invalid_host()
        # Before the lookup too, so that a blocked name is not even sent to DNS.
        self._policy_for(trusted).check(name, port)
        proxied = self.policy.upstream_for(name, port, secure=secure) is not None
        timeout = LOOKUP_SECONDS_BEHIND_PROXY if proxied else LOOKUP_SECONDS
        addresses = await self._resolver.resolve(name, timeout)
        await self._resolver.learn_prefixes(addresses or ())
        self._policy_for(trusted).check(name, port, self._resolver.unwrapped(addresses or ()))
        # An upstream proxy might resolve a name to this machine, if it has no address here.
        if port in self.watch_ports and (not addresses or any(map(is_this_machine, addresses))):
            raise CamoufoxError(
                "blocked_url", f"Port {port} is the user's watch page, which is not for agents."
            )
        return addresses

    def _plan(
        self, host: str, port: int, addresses: tuple[str, ...], trusted: bool, secure: bool
    ) -> Route:
        host = canonical_host(host) or host
        policy = self._policy_for(trusted)
        unwrapped = self._resolver.unwrapped(addresses)
        policy.check(host, port, unwrapped)
        if self._is_own(addresses, port):
            raise CamoufoxError(
                "blocked_url", f"Port {port} is this daemon's own proxy. Correct the URL."
            )
        upstream = policy.upstream_for(host, port, addresses, secure=secure)
        unchecked = upstream is not None and not addresses
        if unchecked and is_intranet_name(host) and not policy.opens_private(host, port):
            raise CamoufoxError(
                "private_network",
                f"{host} is not a name on the public internet. "
                + how_to_allow(authority(host, port)),
            )
        needs_allow_hosts = policy.needs_allow_hosts(host, port, unwrapped)
        return Route(host, port, addresses, upstream, trusted, secure, needs_allow_hosts)

    def _confirm(self, route: Route) -> None:
        """Raises unless the present policy would choose the same route."""
        planned = self._plan(route.host, route.port, route.addresses, route.trusted, route.secure)
        if planned != route:
            raise CamoufoxError(
                "navigation_failed", "network.proxy changed during the load. Try again."
            )

    def _is_own(self, addresses: tuple[str, ...], port: int) -> bool:
        return port in self._own_ports and any(map(is_this_machine, addresses))

    async def _dial(self, route: Route, plain_http: bool) -> Link:
        self._confirm(route)
        upstream = route.upstream
        try:
            with trio.fail_after(CONNECT_SECONDS):
                tcp = await self._first_hop(route)
                link = Link(route, tcp, tcp.socket, self._links.discard)
                try:
                    if upstream and upstream.scheme == "https":
                        link.stream = await start_tls(tcp, upstream.host)
                    if plain_http and route.http_proxy:
                        link.forwarder = upstream
                    elif upstream:
                        await upstream.tunnel(link.stream, route.host, route.port, route.addresses)
                    # `apply` cannot see a connection that is still being made.
                    self._confirm(route)
                except BaseException:
                    tcp.socket.close()
                    raise
        except (*STREAM_ERRORS, trio.TooSlowError) as error:
            if upstream:
                raise upstream.unreachable(describe(error)) from None
            raise connection_failed(route, error) from None
        return link

    async def _first_hop(self, route: Route) -> trio.SocketStream:
        upstream = route.upstream
        if upstream is None:
            return await connect_any(route.addresses, route.port)
        # The user chose the proxy, so it may be private.
        addresses = await self._resolver.resolve(upstream.host, LOOKUP_SECONDS)
        if not addresses:
            raise upstream.unreachable("its name does not resolve")
        if self._is_own(addresses, upstream.port):
            raise upstream.unreachable("it is this daemon's own network.guardPort")
        return await connect_any(addresses, upstream.port)


def connection_failed(route: Route, error: BaseException) -> CamoufoxError:
    advice = "Check the URL's scheme, host and port, or use another source."
    if isinstance(error.__cause__, ssl.SSLCertVerificationError):
        advice = f"Use another source. {COMPANY_CA}"
    where = authority(route.host, route.port) + (" through the proxy" if route.upstream else "")
    return CamoufoxError(
        "navigation_failed", f"The connection to {where} failed: {describe(error)}. {advice}"
    )


def _unresolved(host: str, *, dns_answered: bool) -> CamoufoxError:
    if dns_answered:
        message = f"DNS has no address for {host}. Check its spelling."
    else:
        message = f"DNS gave no answer for {host}. Check that this machine is online, then retry."
    return CamoufoxError("navigation_failed", message)
