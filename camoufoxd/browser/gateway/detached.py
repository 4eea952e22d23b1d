"""The gateway goes on with a call that we give up, so our side of it must go on too."""

from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

import trio

T = TypeVar("T")


class Detached(Generic[T]):
    """Work that runs to its end, whoever stops waiting for it."""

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
