"""Where the browser may connect for one named session.

Each has a port of its own on the guard. A tab judges every request that it sees, and the port stops
what no tab sees: WebSockets, workers and speculative connections.
"""

from collections.abc import Callable

import trio

from camoufoxd.guard.policy import Policy
from camoufoxd.web.urls import endpoint


class SessionAccess:
    def __init__(self, name: str, port: int, policy: Policy | None) -> None:
        self.name = name
        self.port = port
        # None while the session may go to every site.
        self._policy = policy
        # The other hosts from which its pages have loaded pictures, scripts and the like.
        self._asset_hosts: set[tuple[str, int]] = set()
        self.on_limited: Callable[[], object] = lambda: None
        # Cancelling it closes the port.
        self.scope = trio.CancelScope()
        self.connections: set[trio.CancelScope] = set()

    @property
    def is_limited(self) -> bool:
        return self._policy is not None

    def apply(self, policy: Policy | None) -> None:
        """New limits cut the connections that were made under the old ones."""
        if policy and policy.sites != (self._policy and self._policy.sites):
            self._asset_hosts.clear()
            for connection in self.connections:
                connection.cancel()
            self.on_limited()
        self._policy = policy

    def admit(self, url: str, *, is_asset: bool) -> bool:
        """For a request that a tab is about to send."""
        place = endpoint(url)
        if not self._policy or not place or self._policy.is_on_sites(*place):
            return True
        if is_asset:
            self._asset_hosts.add(place)
        return is_asset

    def may_connect(self, host: str, port: int) -> bool:
        if not self._policy or (host, port) in self._asset_hosts:
            return True
        return self._policy.is_on_sites(host, port)
