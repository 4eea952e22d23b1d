"""Where the browser may connect for one named session.

Each has two ports of its own on the guard. The browser pauses requests for `admit` to judge. The
first port stops those that it does not pause. WebSockets cannot be paused, and come to the second.
"""

from collections.abc import Callable

import trio

from camoufoxd.guard.policy import Policy
from camoufoxd.web.urls import endpoint


class SessionAccess:
    def __init__(self, name: str, port: int, websocket_port: int, policy: Policy | None) -> None:
        self.name = name
        self.port = port
        self.websocket_port = websocket_port
        # None while the session may go to every site.
        self._policy = policy
        # The other hosts from which its pages have loaded pictures, scripts and the like.
        self._asset_hosts: set[tuple[str, int]] = set()
        self.on_limited: Callable[[], object] = lambda: None
        # Cancelling it closes the ports.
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
        """For a request that the browser is about to send."""
        place = endpoint(url)
        if not self._policy or not place or self._policy.is_on_sites(*place):
            return True
        if is_asset:
            self._asset_hosts.add(place)
        return is_asset

    def may_connect(self, host: str, port: int, *, is_websocket: bool) -> bool:
        if not self._policy or (not is_websocket and (host, port) in self._asset_hosts):
            return True
        return self._policy.is_on_sites(host, port)
