"""Shares a bounded number of tabs between clients."""

from collections import Counter, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio

from camoufox_client.wire import CamoufoxError

MAX_QUEUED_FOR_A_CLIENT = 64
MAX_QUEUED = 256


class Turns:
    """A free tab goes to the client that holds the fewest, and the last to one that holds none."""

    def __init__(self) -> None:
        self.limit = 0
        self._held: Counter[str] = Counter()
        self._queues: dict[str, deque[trio.Event]] = {}

    @property
    def held(self) -> int:
        return self._held.total()

    @property
    def queued(self) -> int:
        return sum(map(len, self._queues.values()))

    @asynccontextmanager
    async def take(self, client: str, limit: int, patience: float) -> AsyncIterator[None]:
        self.limit = limit
        waiting = len(self._queues.get(client, ()))
        # A full queue still has room for a client with nothing in it, or others could fill it.
        if waiting >= MAX_QUEUED_FOR_A_CLIENT or self.queued >= MAX_QUEUED * (1 if waiting else 2):
            raise CamoufoxError(
                "busy",
                f"Too many calls await a tab (at most {MAX_QUEUED_FOR_A_CLIENT} for a client, "
                f"{MAX_QUEUED} in all). Let some finish, then try again.",
            )
        turn = trio.Event()
        self._queues.setdefault(client, deque()).append(turn)
        try:
            self._hand_out()
            with trio.move_on_after(patience):
                await turn.wait()
            if not turn.is_set():
                raise CamoufoxError(
                    "busy", "No tab came free in time. Make fewer calls at once, and try again."
                )
            yield
        finally:
            if turn.is_set():
                self._held -= Counter([client])
            else:
                self._queues[client].remove(turn)
                if not self._queues[client]:
                    del self._queues[client]
            self._hand_out()

    def _hand_out(self) -> None:
        while self._queues and self.held < self.limit:
            client = min(self._queues, key=self._held.__getitem__)
            if self._held[client] and self.held == self.limit - 1:
                return
            # Back to the end of the line, so that ties go round.
            queue = self._queues.pop(client)
            queue.popleft().set()
            self._held[client] += 1
            if queue:
                self._queues[client] = queue
