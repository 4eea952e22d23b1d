"""How long and how hard a run is."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Plan:
    seed: int = 1
    calls: int = 2000
    clients: int = 16
    calls_between_faults: int = 75
    # How long a freeze, an outage or a broken config lasts.
    fault_seconds: float = 8
    # Longer than any wait for a page to go, so for ever as far as the daemon can tell.
    loop_seconds: float = 600
    timeout_ms: int = 10_000
    page_idle_ms: int = 30_000
    # Small, so that the cache is at its bound by the first look at memory.
    cache_bytes: int = 2**20
    # None means all that apply to the browser.
    faults: tuple[str, ...] | None = None
    # Whether to judge what depends on the machine: deadlines, shares and memory.
    is_measured: bool = True


SHORT = Plan(
    calls=48,
    clients=4,
    calls_between_faults=8,
    fault_seconds=1,
    loop_seconds=4,
    page_idle_ms=5000,
    is_measured=False,
    faults=(
        "kill-browser",
        "freeze-renderer",
        "kill-worker",
        "edit-browser",
        "break-config",
        "kill-gateway",
    ),
)
