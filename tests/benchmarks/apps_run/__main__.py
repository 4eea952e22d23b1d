"""Counts the calls and characters of jobs in real applications, here and in agent-browser."""

import argparse
import os
import shutil
import socket
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.apps_run import apps
from tests.benchmarks.apps_run.drivers import AgentBrowser, Camoufoxctl
from tests.benchmarks.apps_run.jobs import JOBS
from tests.benchmarks.speed_run import peers

_TOOLS = ["camoufoxctl", "agent-browser"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path.home() / ".cache/camoufoxd-tests/apps")
    parser.add_argument("--tools", nargs="+", choices=_TOOLS, default=_TOOLS)
    parser.add_argument("--apps", nargs="+", choices=[app.__name__ for app in JOBS])
    parser.add_argument("--camoufoxctl", default=Path(sys.executable).with_name("camoufoxctl"))
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    apps.install(options.folder)
    peers.install(options.folder, options.tools)
    print("| Tool | Application | Job | Calls | Commands | Characters |\n|---|---|---|---|---|---|")
    for tool in options.tools:
        for app in JOBS:
            if not options.apps or app.__name__ in options.apps:
                with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
                    _measure(tool, app, Path(home), options)
    print(f"\nAll that was printed is in {options.folder}/*.txt.")


def _measure(tool, app, home, options):
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "XDG_RUNTIME_DIR": str(home)}
    if tool == "camoufoxctl":
        driver = Camoufoxctl(options.camoufoxctl, env | {"CAMOUFOXD_SOCKET": str(home / "socket")})
    else:
        env |= peers.QUIET | {"AGENT_BROWSER_EXECUTABLE_PATH": shutil.which("chromium")}
        driver = AgentBrowser(peers.agent_browser(options.folder), env)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (home / "app").mkdir()
    try:
        with app(options.folder, home / "app", port):
            for job in JOBS[app]:
                driver.calls = driver.commands = driver.chars = 0
                driver.do(job, f"http://127.0.0.1:{port}")
                row = [tool, app.__name__, job.name, driver.calls, driver.commands, driver.chars]
                print(f"| {' | '.join(map(str, row))} |", flush=True)
    finally:
        driver.stop()
        (options.folder / f"{tool}-{app.__name__}.txt").write_text("\n".join(driver.transcript))


main()
