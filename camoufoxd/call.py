"""What one call carries down through the daemon: its config, its clients and its time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import trio
from msgspec import Struct

from camoufox_client.wire import CamoufoxError
from camoufoxd.config.schema import Config
from camoufoxd.config.settings import ConfigSnapshot
from camoufoxd.guard.policy import Policy

Progress = Callable[[str], None]

# A turn that comes later than this part of the time allowed would only time out.
_QUEUE_SHARE = 0.8


def patience() -> float:
    """How long the running call may wait behind others."""
    return max(0, trio.current_effective_deadline() - trio.current_time()) * _QUEUE_SHARE


class Rules(Struct, frozen=True):
    budget: float
    poll: float
    min_chars: int
    selector_timeout: float


class Call(Struct, frozen=True):
    snapshot: ConfigSnapshot
    # One, or all who wait for a shared load.
    clients: list[str]
    progress: Progress
    # The time allowed, where that is not the config's.
    seconds: float | None = None
    is_crawl: bool = False
    # The time limits that are running, so that a shared load can extend them.
    limits: list[trio.CancelScope] = []

    @property
    def config(self) -> Config:
        return self.snapshot.config

    @property
    def policy(self) -> Policy:
        return self.snapshot.policy

    @property
    def timeout(self) -> float:
        return self.config.timeout if self.seconds is None else self.seconds

    def secrets_on(self, *urls: str) -> tuple[str, ...]:
        """The values to mask in text from those addresses."""
        values = set(self.snapshot.hidden).union(*map(self.snapshot.hidden_at, urls))
        return tuple(sorted(values))

    @property
    def rules(self) -> Rules:
        read = self.config.read
        return Rules(
            budget=read.wait_for_settle_ms / 1000,
            poll=read.settle_poll_ms / 1000,
            min_chars=read.settle_min_chars,
            selector_timeout=read.wait_for_timeout_ms / 1000,
        )

    @contextmanager
    def time_limit(self) -> Iterator[trio.CancelScope]:
        with trio.move_on_after(self.timeout) as limit:
            self.limits.append(limit)
            try:
                yield limit
            finally:
                self.limits.remove(limit)
            return
        raise self.timed_out()

    def timed_out(self) -> CamoufoxError:
        return CamoufoxError(
            "timeout",
            f"The page did not load within {self.config.timeout_ms} ms (timeoutMs). "
            "Try again, or use another source.",
        )
