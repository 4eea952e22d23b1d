"""Times camoufoxd and its peers on the same Chromium, and prints Markdown tables."""

import argparse
import os
import signal
import sys
from functools import partial
from pathlib import Path

import psutil

from camoufox_client import CamoufoxError
from tests.benchmarks.process_tree import adopt_orphans, hardware
from tests.benchmarks.speed_run import peers, real_web, report, trials
from tests.benchmarks.speed_run.readers import READERS, Stage
from tests.benchmarks.speed_run.sites import Invalid

_TRIAL_SECONDS = 300
# These count what happens in a fixed time, which more rounds would not sharpen.
_ONCE = ("idle", "letting go")


def parse_arguments():
    parser = argparse.ArgumentParser(prog="tests/benchmarks/speed", description=__doc__)
    parser.add_argument("--targets", nargs="+", choices=report.NEEDS, default=[])
    parser.add_argument("--readers", nargs="+", choices=READERS, default=[])
    parser.add_argument("--rounds", type=int, choices=range(1, 51), default=5, metavar="1-50")
    parser.add_argument("--tools", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--install", action="store_true", help=argparse.SUPPRESS)
    asked = parser.parse_args()
    if not asked.targets and not asked.readers:
        asked.targets, asked.readers = list(report.NEEDS), list(READERS)
    return asked


def give_up(*_):
    raise Invalid(f"a trial took over {_TRIAL_SECONDS} s")


def measure(names, rounds, tools):
    figures = report.Figures()
    signal.signal(signal.SIGALRM, give_up)
    for number in range(rounds):
        # Back and forth, so that a machine that drifts favours nobody.
        for name in names[:: -1 if number % 2 else 1]:
            if number and name in _ONCE:
                continue
            trial = trials.TRIALS.get(name) or partial(trials.reading, name)
            signal.alarm(_TRIAL_SECONDS)
            with Stage(tools) as stage:
                measured = trial(stage)
            figures.add(name, measured)
            shown = ", ".join(f"{key} {value:.2f}" for key, value in measured.items())
            print(f"round {number + 1}, {name}: {shown}", file=sys.stderr)
    signal.alarm(0)
    return figures


def main():
    asked = parse_arguments()
    needed = [name for target in asked.targets for name in report.NEEDS[target]]
    names = list(dict.fromkeys([*asked.readers, *needed]))
    if asked.install:
        if any(name in trials.ON_REAL_WEB for name in names):
            real_web.install(asked.tools)
        return peers.install(asked.tools, [trials.ON_REAL_WEB.get(name, name) for name in names])
    if not os.environ.get("MINIWEB"):
        return "This runs only inside miniweb: use tests/benchmarks/speed."
    for name in list(os.environ):
        if name.upper().endswith("_PROXY") or name.startswith(("CAMOUFOX", "CAMOFOX", "PYTHON")):
            del os.environ[name]
    # A daemon that died must fail the run, not be replaced unseen.
    os.environ["CAMOUFOXD_NO_AUTOSTART"] = "1"
    adopt_orphans()
    busy = psutil.cpu_percent(0.5)
    try:
        figures = measure(names, asked.rounds, asked.tools)
    except (Invalid, CamoufoxError) as error:
        return f"No result: {error}"
    about = f"{hardware()}. Rounds: {asked.rounds}. CPU in use beforehand: {busy:.0f}%."
    targets = report.targets_table(figures, asked.targets)
    parts = [targets, report.real_web_table(figures), report.readers_table(figures), about]
    print("\n\n".join(filter(None, parts)))


sys.exit(main())
