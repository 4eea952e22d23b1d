"""Makes mixed calls while things around the daemon fail. Exits with 1 if a promise is broken."""

import argparse
import os
import signal
import sys
import time
from dataclasses import replace
from functools import partial

from tests.benchmarks.endurance_run import leftovers, verdict
from tests.benchmarks.endurance_run.errands import HEALTHY
from tests.benchmarks.endurance_run.faults import FAULTS
from tests.benchmarks.endurance_run.plan import SHORT, Plan
from tests.benchmarks.endurance_run.storm import Storm, Stuck, patiently
from tests.benchmarks.endurance_run.world import started
from tests.benchmarks.process_tree import adopt_orphans, hardware

BROWSERS = ["chromium", "gateway"]


def parse_arguments():
    parser = argparse.ArgumentParser(prog="tests/benchmarks/endurance", description=__doc__)
    parser.add_argument("--browsers", nargs="+", choices=BROWSERS, default=BROWSERS)
    parser.add_argument("--short", action="store_true", help="CI's version: judges no timing")
    for name in ("seed", "calls", "clients", "calls_between_faults", "timeout_ms"):
        flag = f"--{name.replace('_', '-')}"
        parser.add_argument(flag, type=int, metavar="N", help=f"default: {getattr(Plan, name)}")
    parser.add_argument("--faults", nargs="*", choices=FAULTS, help="only these; or none")
    asked = vars(parser.parse_args())
    browsers, plan = asked.pop("browsers"), SHORT if asked.pop("short") else Plan()
    plan = replace(plan, **{name: value for name, value in asked.items() if value is not None})
    if plan.calls < 10 or min(plan.clients, plan.calls_between_faults) < 1:
        parser.error("it takes at least 10 calls, one client, and one call between faults")
    return browsers, plan


def endure(world, memories):
    plan, storm = world.plan, Storm(world)
    descriptors_at_start = leftovers.descriptors(world)
    if complaints := world.daemon.client.status().notes:
        raise Stuck(f"the daemon is not ready: {complaints}")
    for calls in (plan.calls // 10, plan.calls) if plan.is_measured else (plan.calls,):
        storm.run_until(calls)
        leftovers.require_tidy(world)
        if plan.is_measured:
            memories[calls] = leftovers.memory(world)
    if plan.is_measured:
        verdict.judge_measures(world, memories)
    # With time to spare, so that even a loaded machine can show that everything still works.
    world.edit_config(timeoutMs=30_000, pages={})
    for errand in HEALTHY:
        if not patiently(partial(world.check, errand)):
            raise Stuck(f"{errand} no longer works: {world.checks.calls[-1].code}")
    leftovers.require_bare(world, descriptors_at_start)
    leftovers.require_gone(world)


def run(plan, browser):
    began, memories = time.monotonic(), {}
    with started(plan, browser) as world:
        try:
            endure(world, memories)
        except Stuck as reason:
            world.ledger.problems.append(str(reason))
        except BaseException as error:
            world.ledger.problems.append(f"the run was cut short by {error!r}")
            raise
        finally:
            logs = "".join(file.read_text() for file in world.daemon.socket.parent.glob("*.log*"))
            traceback = logs.partition("Traceback")[2][:3000]
            world.ledger.require(not traceback, f"the log has a traceback{traceback}")
            took = time.monotonic() - began
            print(f"### {browser}: seed {plan.seed}, {plan.clients} clients, {took:.0f} s\n")
            print(verdict.describe(world, memories), flush=True)
    return not world.ledger.problems


def main():
    browsers, plan = parse_arguments()
    for name in [name for name in os.environ if name.startswith("CAMOUFOX")]:
        del os.environ[name]
    # A daemon that a client started would not be sealed in, and would hide a crash.
    os.environ["CAMOUFOXD_NO_AUTOSTART"] = "1"
    # So that whatever is frozen is thawed, and whatever was started is ended.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    adopt_orphans()
    passed = [run(plan, browser) for browser in browsers]
    print(f"{hardware()}.")
    return 0 if all(passed) else 1


sys.exit(main())
