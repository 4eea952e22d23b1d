"""Clients run errands while one fault follows another."""

import random
import sys
import threading
import time

from camoufox_client import Client
from tests.benchmarks.endurance_run.errands import ERRANDS, HOSTILE, Errand
from tests.benchmarks.endurance_run.faults import FAULTS, applies
from tests.benchmarks.endurance_run.ledger import Span

# Only a call that will never end, or a service that will never return, takes this long.
PATIENCE_SECONDS = 150
# An agent waits after an error. Otherwise one outage would swallow all the calls.
_BACK_OFF_SECONDS = 0.5


class Stuck(Exception):
    """The run cannot go on."""


def patiently(check, seconds=PATIENCE_SECONDS):
    """Whether `check()` comes true in that time."""
    deadline = time.monotonic() + seconds
    while not check():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.2)
    return True


class Storm:
    def __init__(self, world):
        self._world, self._plan, self._ledger = world, world.plan, world.ledger
        self._errands, self._faults = self._deal_errands(), self._deal_faults()
        self._dealing = threading.Lock()
        # Clients wait here, so that they cannot use up the calls meant for later faults.
        self._ceiling = 0
        self._is_over = False

    def _deal_errands(self):
        """The same errands in the same order for a seed, whichever client gets each."""
        dice = random.Random(self._plan.seed)
        weights = [weight for weight, _ in ERRANDS.values()]
        # The first hand has every kind, so that even a short run meets them all.
        hand = dice.sample(list(ERRANDS), len(ERRANDS))
        while True:
            yield from ((name, random.Random(dice.random())) for name in hand)
            hand = dice.choices(list(ERRANDS), weights, k=100)

    def _deal_faults(self):
        dice = random.Random(self._plan.seed)
        names = FAULTS if self._plan.faults is None else self._plan.faults
        names = [name for name in names if applies(name, self._world)]
        while names:
            yield from ((n, random.Random(dice.random())) for n in dice.sample(names, len(names)))

    def run_until(self, calls):
        self._is_over = False
        clients = [
            threading.Thread(target=self._be_a_client, daemon=True)
            for _ in range(self._plan.clients)
        ]
        for client in clients:
            client.start()
        try:
            while self._ceiling < calls:
                start = self._ceiling
                self._ceiling = min(calls, start + self._plan.calls_between_faults)
                # Late, so that most calls before it have ended, and count as between faults.
                self._await_calls(self._ceiling - (self._ceiling - start) // 3)
                if fault := next(self._faults, None):
                    self._inflict(*fault)
            self._await_calls(calls)
        finally:
            self._is_over = True
        if not patiently(lambda: not any(client.is_alive() for client in clients)):
            raise Stuck(f"calls never ended: {self._unfinished()}")

    def _await_calls(self, count):
        if not patiently(lambda: len(self._ledger.calls) >= count):
            raise Stuck(f"the clients stalled, in {self._unfinished()}")

    def _unfinished(self):
        return [(c.errand, c.name) for c in self._ledger.calls if c.ended == float("inf")]

    def _be_a_client(self):
        socket = self._world.daemon.socket
        client = Client(socket)
        while not self._is_over:
            if len(self._ledger.calls) >= self._ceiling:
                time.sleep(0.05)
                continue
            with self._dealing:
                name, dice = next(self._errands)
            try:
                if not Errand(name, client, socket, self._ledger, dice).run():
                    time.sleep(0 if name in HOSTILE else _BACK_OFF_SECONDS)
            except Exception as error:
                self._ledger.problems.append(f"{name} raised {error!r}")
                return

    def _inflict(self, name, dice):
        fault, at = Span(name), len(self._ledger.calls)
        self._ledger.faults.append(fault)
        FAULTS[name](self._world, dice)
        over_at = time.monotonic()
        if not patiently(lambda: self._world.check("first read")):
            raise Stuck(f"service did not return after {name}: {self._world.checks.calls[-1].code}")
        fault.ended = time.monotonic()
        self._ledger.recoveries.append(waited := fault.ended - over_at)
        print(f"call {at}: {name}; a first read succeeded {waited:.1f} s later", file=sys.stderr)
