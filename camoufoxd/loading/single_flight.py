"""One load for many callers. An error is shared with those who wait, and never stored."""

from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

import trio
from msgspec.structs import replace

from camoufox_client.wire import CamoufoxError
from camoufoxd.call import Call, Progress

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")

# A caller with less than this share of its time left would only fail again.
_RETRY_SHARE = 0.25


class _Load(Generic[T]):
    def __init__(self, first: Call, *, is_joinable: bool) -> None:
        self.is_joinable = is_joinable
        self.call = replace(first, clients=[], progress=self._report)
        # Its deadline is the latest of its callers', each of whom waits only until their own.
        self.scope = trio.CancelScope(deadline=trio.current_effective_deadline())
        self.ended = trio.Event()
        self.waiters: list[Progress] = []
        # Holds the value once there is one.
        self.results: list[T] = []
        self.error: Exception = CamoufoxError("aborted", "The daemon is stopping. Try again.")

    def _report(self, message: str) -> None:
        for progress in self.waiters:
            progress(message)


class SingleFlight(Generic[K, T]):
    """Loads run in the daemon's nursery, and are cancelled when their last caller leaves."""

    def __init__(self, nursery: trio.Nursery, on_join: Callable[[], None]) -> None:
        self._nursery = nursery
        self._on_join = on_join
        self._latest: dict[K, _Load[T]] = {}
        # How many callers have joined another's load.
        self.joined = 0

    @property
    def is_busy(self) -> bool:
        return bool(self._latest)

    async def get(
        self,
        key: K,
        load: Callable[[Call], Awaitable[T]],
        save: Callable[[T], None],
        call: Call,
        *,
        shared: bool = True,
    ) -> T:
        """`save` is called only if no later load of `key` has begun, and none has disowned it."""
        await trio.lowlevel.checkpoint_if_cancelled()
        began = trio.current_time()
        while shared and (running := self._latest.get(key)) and running.is_joinable:
            self.joined += 1
            try:
                return await self._wait(running, call)
            except CamoufoxError as error:
                # The load may have given up on a queue or an engine by an earlier caller's time.
                has_time = trio.current_time() - began <= call.timeout * (1 - _RETRY_SHARE)
                if error.code not in ("timeout", "busy") or not has_time:
                    raise
        running = self._latest[key] = _Load(call, is_joinable=shared)
        self._nursery.start_soon(self._run, key, running, load, save)
        return await self._wait(running, call)

    def disown(self, matches: Callable[[K], bool]) -> None:
        """These loads go on for those who wait, but nobody joins them and they are not saved."""
        self._latest = {key: load for key, load in self._latest.items() if not matches(key)}

    async def _wait(self, running: _Load[T], call: Call) -> T:
        running.scope.deadline = max(running.scope.deadline, trio.current_effective_deadline())
        running.waiters.append(call.progress)
        running.call.clients.extend(call.clients)
        self._on_join()
        try:
            await running.ended.wait()
        finally:
            running.waiters.remove(call.progress)
            if not running.waiters:
                running.is_joinable = False
                running.scope.cancel()
        if not running.results:
            raise running.error
        return running.results[0]

    async def _run(
        self,
        key: K,
        running: _Load[T],
        load: Callable[[Call], Awaitable[T]],
        save: Callable[[T], None],
    ) -> None:
        try:
            with running.scope:
                running.results.append(await load(running.call))
                if self._latest.get(key) is running:
                    save(running.results[0])
            if running.scope.cancelled_caught:
                running.error = running.call.timed_out()
        except Exception as error:
            running.error = error
        finally:
            if self._latest.get(key) is running:
                del self._latest[key]
            running.ended.set()
