"""The project as users get it: installed outside the checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.web import LAB

ROOT = Path(__file__).parents[1]


def uv(*words):
    subprocess.run(["uv", "--quiet", *map(str, words)], check=True, timeout=300)


@pytest.mark.skipif(not shutil.which("uv"), reason="uv is not installed: run tests/run")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_is_small_and_reads_a_page(own_daemon, tmp_path, source):
    if source == "wheel":
        uv("build", "--wheel", "--out-dir", tmp_path, ROOT)
        (requirement,) = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        requirement = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    uv("venv", "--python", sys.executable, tmp_path / "venv")
    uv("pip", "install", "--python", tmp_path / "venv", requirement)
    assert not list(tmp_path.glob("venv/lib/*/site-packages/client"))
    # Before Python adds its compiled files.
    files = [file for file in (tmp_path / "venv").rglob("*") if not file.is_symlink()]
    assert sum(file.stat().st_size for file in files) <= 230_000_000
    read = subprocess.run(
        [tmp_path / "venv/bin/camoufoxctl", "read", f"{LAB}/static"],
        env=own_daemon().env,
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert read.stdout.startswith("Read via chromium"), read.stderr
    assert "MARK-STATIC" in read.stdout
