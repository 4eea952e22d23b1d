"""The short, seeded version of tests/benchmarks/endurance."""

import subprocess
import sys
from pathlib import Path

import pytest

from camoufox_client import gateway_versions
from tests.support.processes import GATEWAYS, slow


@slow
@pytest.mark.skipif(sys.platform != "linux", reason="it follows processes through /proc")
@pytest.mark.parametrize("browser", ["chromium", "gateway"])
def test_calls_end_rightly_under_faults_and_leave_nothing(browser):
    if browser == "gateway" and not (GATEWAYS / gateway_versions.NAME).exists():
        pytest.skip("the gateway is not installed: run tests/run, with Node 22.19 or later")
    # In a process of its own, whose descendants are all fair game for its faults.
    run = subprocess.run(
        [sys.executable, "-m", "tests.benchmarks.endurance_run", "--short", "--browsers", browser],
        cwd=Path(__file__).parents[1],
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
