"""The gateway carries on with a call whose caller has left, so our side must carry on too."""

from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

import trio

T = TypeVar("T")


class BackgroundTask(Generic[T]):
    """A task that runs to completion, even if the wait for its result is cancelled."""

    def __init__(self, nursery: trio.Nursery, work: Callable[[], Awaitable[T]]) -> None:
        self.ended = trio.Event()
        self._error: Exception | None = None
        nursery.start_soon(self._run, work)

    async def _run(self, work: Callable[[], Awaitable[T]]) -> None:
        try:
            self._value = await work()
        except Exception as error:
            self._error = error
        self.ended.set()

    async def result(self) -> T:
        await self.ended.wait()
        if self._error:
            raise self._error
        return self._value
