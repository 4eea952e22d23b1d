"""Shares tabs or connections fairly between clients, and limits the loads on each host."""

import itertools
from collections import Counter, deque
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

import trio

from camoufox_client.wire import CamoufoxError

MAX_QUEUED_FOR_A_CLIENT = 64
MAX_QUEUED = 256
MAX_ON_A_HOST = 6


class _Waiter:
    def __init__(self, clients: Sequence[str], host: str | None) -> None:
        self.clients = clients
        self.host = host
        # The client that the place counts against, once it has been granted.
        self.holder: str | None = None
        self.granted = trio.Event()


class HostLoads:
    """The loads under way on each host, over all the limiters that share this."""

    def __init__(self) -> None:
        self._holders: dict[str, list[str]] = {}
        self.limiters: deque[FairLimiter] = deque()

    def has_room(self, host: str | None, client: str) -> bool:
        holders = self._holders.get(host or "", [])
        # The last place is kept for a client that has none.
        limit = MAX_ON_A_HOST - 1 if client in holders else MAX_ON_A_HOST
        return len(holders) < limit

    def enter(self, host: str, client: str) -> None:
        self._holders.setdefault(host, []).append(client)

    def leave(self, host: str, client: str) -> None:
        self._holders[host].remove(client)
        if not self._holders[host]:
            del self._holders[host]

    def hand_out(self) -> None:
        # The limiters take turns to go first, or one kind of load could keep a host to itself.
        self.limiters.rotate()
        for limiter in self.limiters:
            limiter.hand_out()


class FairLimiter:
    """A free place goes to the client that holds the fewest, and the last to one that holds none.

    A load takes its place here and on its host at the same moment, so it holds neither while it
    waits for the other.
    """

    def __init__(self, hosts: HostLoads | None = None, what: str = "tab") -> None:
        self._hosts = hosts or HostLoads()
        self._what = what
        self._hosts.limiters.append(self)
        self.limit = 0
        self._held: Counter[str] = Counter()
        self._queue: list[_Waiter] = []
        self._count = itertools.count(1)
        self._last_served: dict[str, int] = {}

    @property
    def held(self) -> int:
        return self._held.total()

    @property
    def queued(self) -> int:
        return len(self._queue)

    @asynccontextmanager
    async def take(
        self, clients: Sequence[str], limit: int, wait_seconds: float, host: str | None = None
    ) -> AsyncIterator[None]:
        """A shared load has several clients, and gets a place as soon as any of them would."""
        self.limit = limit
        waiting = sum(waiter.clients[:1] == clients[:1] for waiter in self._queue)
        # A full queue still has room for a client with nothing in it, or others could fill it.
        if waiting >= MAX_QUEUED_FOR_A_CLIENT or self.queued >= MAX_QUEUED * (1 if waiting else 2):
            raise CamoufoxError(
                "busy",
                f"Too many calls await a {self._what} (at most {MAX_QUEUED_FOR_A_CLIENT} for a "
                f"client, {MAX_QUEUED} in all). Let some finish, then try again.",
            )
        waiter = _Waiter(clients, host)
        self._queue.append(waiter)
        try:
            self.hand_out()
            with trio.move_on_after(wait_seconds):
                await waiter.granted.wait()
            if waiter.holder is None:
                raise CamoufoxError(
                    "busy",
                    f"No {self._what} came free in time (one host gets at most {MAX_ON_A_HOST} at "
                    "once). Make fewer calls at once, and try again.",
                )
            yield
        finally:
            if waiter.holder is None:
                self._queue.remove(waiter)
            else:
                self._held -= Counter([waiter.holder])
                if host:
                    self._hosts.leave(host, waiter.holder)
            self._hosts.hand_out()

    def hand_out(self) -> None:
        """Grants the free places. It must also be called when a waiting load gains a client."""
        while self.held < self.limit:
            candidates = [(client, waiter) for waiter in self._queue for client in waiter.clients]
            self._last_served = {
                client: self._last_served.get(client, 0) for client, _ in candidates
            }
            candidates = [
                candidate
                for candidate in candidates
                if self._hosts.has_room(candidate[1].host, candidate[0])
            ]
            if not candidates:
                return
            client, waiter = min(
                candidates, key=lambda c: (self._held[c[0]], self._last_served[c[0]])
            )
            if self._held[client] and self.held == self.limit - 1:
                return
            self._queue.remove(waiter)
            self._held[client] += 1
            self._last_served[client] = next(self._count)
            if waiter.host:
                self._hosts.enter(waiter.host, client)
            waiter.holder = client
            waiter.granted.set()
