"""The project as users get it: installed outside the checkout, with no compiler."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.processes import slow
from tests.support.web import LAB

ROOT = Path(__file__).parents[1]
VERSIONS = ["3.11", "3.12", "3.13", "3.14", "3.15"]
PLATFORMS = [
    f"{machine}-{system}"
    for machine in ("x86_64", "aarch64")
    for system in ("manylinux_2_28", "apple-darwin")
]
INSTALLS = [
    *(pytest.param(sys.executable, source, id=source) for source in ("wheel", "git")),
    *(
        pytest.param(python, source, marks=slow)
        for python in (VERSIONS[0], VERSIONS[-1])
        for source in ("clone", "wheel", "git")
    ),
]

pytestmark = pytest.mark.skipif(not shutil.which("uv"), reason="uv is not installed: run tests/run")


def uv(*words):
    no_compiler = dict.fromkeys(["CC", "CXX", "CARGO"], "false")
    env = os.environ | no_compiler | {"MACOSX_DEPLOYMENT_TARGET": "14.0", "VIRTUAL_ENV": ""}
    command = ["uv", *map(str, words)]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


@slow
@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize("version", VERSIONS)
def test_the_versions_that_an_install_picks_have_wheels(version, platform):
    target = ["--python-version", version, "--python-platform", platform]
    command = ["pip", "compile", ROOT / "pyproject.toml", "--no-header", "--no-annotate", *target]
    # An installer takes the newest version, even where only an older one has a wheel.
    assert uv(*command, "--only-binary", ":all:") == uv(*command)


@pytest.mark.parametrize(("python", "source"), INSTALLS)
def test_an_install_is_small_and_reads_a_page(own_daemon, tmp_path, python, source):
    if source != "wheel" and not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    venv = tmp_path / ".venv"
    if source == "clone":
        subprocess.run(["git", "clone", "--quiet", ROOT, tmp_path], check=True)
        uv("run", "--project", tmp_path, "--python", python, "camoufoxctl", "--help")
    else:
        requirement = f"git+{ROOT.as_uri()}"
        if source == "wheel":
            uv("build", "--wheel", "--out-dir", tmp_path, ROOT)
            (requirement,) = tmp_path.glob("*.whl")
        uv("venv", "--python", python, venv)
        uv("pip", "install", "--python", venv, requirement)
        assert not list(venv.glob("lib/*/site-packages/client"))
        # Before Python adds its compiled files.
        files = [file for file in venv.rglob("*") if not file.is_symlink()]
        assert sum(file.stat().st_size for file in files) <= 230_000_000
    read = subprocess.run(
        [venv / "bin/camoufoxctl", "read", f"{LAB}/static"],
        env=own_daemon().env,
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert read.stdout.startswith("Read via chromium"), read.stderr
    assert "MARK-STATIC" in read.stdout
