"""What one call carries down through the daemon: its config, its clients and its secrets."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import trio
from msgspec import Struct

from camoufox_client.wire import CamoufoxError
from camoufoxd.config.schema import Config
from camoufoxd.config.settings import ConfigSnapshot
from camoufoxd.guard.policy import Policy
from camoufoxd.web.masking import Masks

Progress = Callable[[str], None]

# A call that spent more than this share of its time in a queue would only time out afterwards.
_QUEUE_SHARE = 0.8


def queue_seconds() -> float:
    """How long the running call may wait behind others."""
    return max(0, trio.current_effective_deadline() - trio.current_time()) * _QUEUE_SHARE


class SettleLimits(Struct, frozen=True):
    """The settings for waiting on a page, with times in seconds."""

    budget: float
    poll: float
    min_chars: int
    selector_timeout: float


class Call(Struct, frozen=True):
    snapshot: ConfigSnapshot
    # Who asked, for fair shares. A shared load has all who wait for it.
    clients: list[str]
    progress: Progress
    masks: Masks = Masks()
    # Its loads follow only a site's public links. See `loading/crawl_cookies.py`.
    is_crawl: bool = False
    # The browser that `WebClient.prepare_browser` has made ready for it.
    prepared_browser: object = None
    # Who asked, as the activity log names them.
    agent: str = ""
    # The only session that the caller may use. It may see nothing that another has read.
    pinned_to: str = ""

    @property
    def is_pinned(self) -> bool:
        return bool(self.pinned_to)

    @property
    def config(self) -> Config:
        return self.snapshot.config

    @property
    def policy(self) -> Policy:
        return self.snapshot.policy

    @property
    def timeout(self) -> float:
        return self.config.timeout

    @property
    def settle_limits(self) -> SettleLimits:
        read = self.config.read
        return SettleLimits(
            budget=read.wait_for_settle_ms / 1000,
            poll=read.settle_poll_ms / 1000,
            min_chars=read.settle_min_chars,
            selector_timeout=read.wait_for_timeout_ms / 1000,
        )

    @contextmanager
    def time_limit(self, seconds: float | None = None) -> Iterator[trio.CancelScope]:
        """Raises `timeout` after that long, by default `timeoutMs`.

        This cancel scope is the only deadline. Code inside it that wants to know how much time is
        left asks trio for the effective deadline.
        """
        with trio.move_on_after(self.timeout if seconds is None else seconds) as limit:
            yield limit
            return
        raise self.timed_out()

    def timed_out(self) -> CamoufoxError:
        return CamoufoxError(
            "timeout",
            f"The page did not load within {self.config.timeout_ms} ms (timeoutMs). "
            "Try again, or use another source.",
        )
