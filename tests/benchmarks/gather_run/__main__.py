"""Measures `gather` against its targets. docs/internals/performance.md has the figures.

../shared/miniweb/miniweb .venv/bin/python -m tests.benchmarks.gather_run site
.venv/bin/python -m tests.benchmarks.gather_run scale
.venv/bin/python -m tests.benchmarks.gather_run answers [PACKAGE...]

`manual FOLDER` and `markdown FOLDER` run in miniweb too, with MINIWEB_SITES=$(mktemp -d).
"""

import argparse
from pathlib import Path

from tests.benchmarks.gather_run import answers, scale, site, speed

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
trials = parser.add_subparsers(required=True)
for name, trial in {"site": site.run, "scale": scale.run}.items():
    trials.add_parser(name).set_defaults(run=trial)
for trial in (speed.manual, speed.markdown):
    with_folder = trials.add_parser(trial.__name__)
    with_folder.set_defaults(run=trial)
    with_folder.add_argument("folder", type=Path)
questions = trials.add_parser("answers")
questions.set_defaults(run=answers.run)
questions.add_argument("packages", nargs="*")
questions.add_argument("--share", type=Path, default="/usr/share", help="where they are unpacked")
questions.add_argument("--model", help="a value for ranking.model")
arguments = vars(parser.parse_args())
arguments.pop("run")(**arguments)
