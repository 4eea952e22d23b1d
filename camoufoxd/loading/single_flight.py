"""One load for many askers. Errors are shared with those waiting, and never stored."""

from collections.abc import Awaitable, Callable, Hashable
from functools import partial
from typing import Generic, TypeVar

import trio
from msgspec.structs import replace

from camoufox_client.wire import CamoufoxError
from camoufoxd.call import Call, Progress

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")


# With less of its time left than this, a caller would only fail again.
_WORTH_ANOTHER_TRY = 0.25


class _Load(Generic[T]):
    def __init__(self, first: Call, *, is_open: bool) -> None:
        self.is_open = is_open
        self.call = replace(first, clients=[], progress=self._report, limits=[])
        self.scope = trio.CancelScope()
        self.ended = trio.Event()
        self.waiters: dict[trio.CancelScope, Progress] = {}
        self.values: list[T] = []
        self.error: Exception = CamoufoxError("aborted", "The daemon is stopping. Try again.")

    def _report(self, message: str) -> None:
        for waiter in self.waiters.values():
            waiter(message)

    def extend(self, deadline: float) -> None:
        """The load goes on until then, and those who already wait keep the deadline they had."""
        for limit in self.call.limits:
            if limit.deadline < deadline:
                for waiter in self.waiters:
                    waiter.deadline = min(waiter.deadline, limit.deadline)
                limit.deadline = deadline


class SingleFlight(Generic[K, T]):
    """Loads run in the daemon's nursery, and are cancelled when their last asker leaves."""

    def __init__(self, nursery: trio.Nursery, on_join: Callable[[], None]) -> None:
        self._nursery, self._on_join = nursery, on_join
        self._latest: dict[K, _Load[T]] = {}
        self.saved = 0

    @property
    def is_busy(self) -> bool:
        return bool(self._latest)

    async def get(
        self,
        key: K,
        load: Callable[[Call], Awaitable[T]],
        store: Callable[[T], None],
        call: Call,
        *,
        shared: bool = True,
    ) -> T:
        """`store` is called only if no later load of `key` has begun, and none has disowned it."""
        deadline = trio.current_time() + call.timeout
        while shared and (running := self._latest.get(key)) and running.is_open:
            self.saved += 1
            running.extend(deadline)
            try:
                return await self._wait(running, call)
            except CamoufoxError as error:
                # It may have run out of an earlier caller's time, in a queue or a chain of tries.
                left = deadline - trio.current_time()
                is_worth_it = left >= call.timeout * _WORTH_ANOTHER_TRY
                if error.code not in ("timeout", "busy") or not is_worth_it:
                    raise
                call = replace(call, seconds=left)
        running = self._latest[key] = _Load(call, is_open=shared)
        self._nursery.start_soon(self._run, key, running, partial(load, running.call), store)
        return await self._wait(running, call)

    async def _wait(self, running: _Load[T], call: Call) -> T:
        with trio.CancelScope() as waiter:
            running.waiters[waiter] = call.progress
            running.call.clients.extend(call.clients)
            self._on_join()
            try:
                await running.ended.wait()
            finally:
                del running.waiters[waiter]
                if not running.waiters:
                    running.is_open = False
                    running.scope.cancel()
            if not running.values:
                raise running.error
            return running.values[0]
        raise call.timed_out()

    def disown(self, matches: Callable[[K], bool]) -> None:
        """These loads go on for those who wait, but nobody joins them and they are not stored."""
        self._latest = {key: load for key, load in self._latest.items() if not matches(key)}

    async def _run(
        self,
        key: K,
        running: _Load[T],
        load: Callable[[], Awaitable[T]],
        store: Callable[[T], None],
    ) -> None:
        try:
            with running.scope:
                running.values.append(await load())
                if self._latest.get(key) is running:
                    store(running.values[0])
        except Exception as error:
            running.error = error
        finally:
            if self._latest.get(key) is running:
                del self._latest[key]
            running.ended.set()
