"""Measures `gather` against its targets. docs/internals/performance.md has the figures.

../shared/miniweb/miniweb .venv/bin/python -m tests.benchmarks.gather_run site
.venv/bin/python -m tests.benchmarks.gather_run scale
"""

import argparse

from tests.benchmarks.gather_run import scale, site

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("trial", choices=["site", "scale"])
{"site": site.run, "scale": scale.run}[parser.parse_args().trial]()
