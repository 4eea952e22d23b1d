"""The record of a run: every call, every fault, and what went wrong."""

import itertools
import threading
import time
from dataclasses import dataclass, field
from typing import get_args

from camoufox_client import CamoufoxError
from camoufox_client.wire import Code

# No fault here touches the daemon itself, and every call is well formed and allowed.
_NEVER = {
    "internal_error",
    "daemon_unreachable",
    "unsupported",
    "blocked_url",
    "host_blocked",
    "private_network",
    "gateway_unauthorized",
}
_EXPECTED = set(get_args(Code)) - _NEVER


@dataclass
class Span:
    name: str
    began: float = field(default_factory=time.monotonic)
    ended: float = float("inf")

    @property
    def seconds(self):
        return self.ended - self.began

    def overlaps(self, other):
        return self.began < other.ended and other.began < self.ended


@dataclass
class Call(Span):
    errand: str = ""
    is_healthy: bool = True
    code: str | None = None


class Ledger:
    def __init__(self):
        self.calls: list[Call] = []
        self.faults: list[Span] = []
        self.recoveries: list[float] = []
        self.problems: list[str] = []
        self.vanished = 0
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()

    def new_marker(self):
        with self._lock:
            return f"mark{next(self._numbers)}x"

    def require(self, is_so, problem):
        if not is_so:
            self.problems.append(problem)

    def record(self, call, function):
        self.calls.append(call)
        try:
            return function()
        except CamoufoxError as error:
            call.code = error.code
            self.require(error.code in _EXPECTED, f"{call.errand}, {call.name}: {error}")
            raise
        finally:
            call.ended = time.monotonic()

    def faults_during(self, call):
        return [fault.name for fault in self.faults if fault.overlaps(call)]
