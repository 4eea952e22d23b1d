"""Each reader, driven as its users drive it. Starting one gives a function from URL to text."""

import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import httpx

from camoufox_client import Client, gateway_versions
from camoufoxd.browser.chromium import executable
from tests.benchmarks.process_tree import end_descendants
from tests.benchmarks.speed_run import peers
from tests.benchmarks.speed_run.sites import PAGES, Invalid
from tests.support.processes import BIN, eventually

HERE = Path(__file__).resolve().parent
_GATEWAY_LAUNCHER = HERE.parents[3] / "shared/miniweb/gateway/gateway"
_GATEWAY = "http://127.0.0.1:9377"
# The peers return whole pages, so we do too.
WHOLE_PAGE = 40_000
CTL = BIN / "camoufoxctl"


class Stage:
    """A new home for one reader, so that nothing it cached outlasts it."""

    def __init__(self, tools):
        self.tools = tools
        self.home = Path(tempfile.mkdtemp(prefix="cfxs", dir="/tmp"))
        # miniweb's certificate is trusted through this folder.
        shutil.copytree(Path.home() / ".pki", self.home / ".pki")
        self.socket = self.home / "run/daemon.sock"
        self.chromium = executable.find(None)
        self.env = os.environ | peers.QUIET
        self.env |= dict.fromkeys(("HOME", "TMPDIR", "XDG_RUNTIME_DIR"), str(self.home))
        self.env["CAMOUFOXD_SOCKET"] = str(self.socket)
        self.env.pop("CAMOUFOXD_NO_AUTOSTART", None)
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        end_descendants()
        for process in self._started:
            process.communicate()
        shutil.rmtree(self.home, ignore_errors=True)

    def run(self, *command):
        done = subprocess.run(
            command, env=self.env, cwd=self.home, capture_output=True, text=True, timeout=120
        )
        if done.returncode:
            raise Invalid(f"{' '.join(map(str, command))} failed: {done.stderr or done.stdout}")
        return done.stdout

    def start(self, *command, **streams):
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE} | streams
        process = subprocess.Popen(command, env=self.env, cwd=self.home, text=True, **streams)
        self._started.append(process)
        return process

    def start_daemon(self, **config):
        file = self.home / ".config/camoufoxd/config.json"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(config))
        self.run(CTL, "restart")
        return Client(self.socket)

    def start_gateway(self):
        def is_up():
            with suppress(httpx.TransportError):
                return httpx.get(f"{_GATEWAY}/health", verify=False).json().get("browserConnected")

        folder = self.tools / gateway_versions.NAME
        self.start(_GATEWAY_LAUNCHER, "run", folder, stdout=subprocess.DEVNULL)
        eventually(is_up, 60)


def through_library(client, browser="chromium"):
    def read(url):
        page = client.read(url, max_chars=WHOLE_PAGE, render=True)
        # Without a browser the daemon would fall back on plain HTTP, which is no contest.
        if page.served_by != browser or (url in PAGES and not page.settled):
            raise Invalid(f"{url} was served by {page.served_by}: {page.notes}")
        return page.text

    return read


def camoufoxd(stage):
    return through_library(stage.start_daemon())


def camoufoxd_unblocked(stage):
    return through_library(stage.start_daemon(browser={"blockTrackers": False}))


def camoufoxctl(stage):
    stage.start_daemon()
    return lambda url: stage.run(CTL, "read", url, "--max-chars", str(WHOLE_PAGE))


def camoufoxd_on_gateway(stage):
    stage.start_gateway()
    return through_library(stage.start_daemon(gatewayUrl=_GATEWAY), "gateway")


def gateway(stage):
    def read(url):
        user = {"userId": "benchmark"}
        tab = api.post("/tabs", json=user | {"sessionKey": "read", "url": url}).json()["tabId"]
        windows = [api.get(f"/tabs/{tab}/snapshot", params=user).json()]
        while windows[-1].get("hasMore"):
            rest = user | {"offset": windows[-1]["nextOffset"]}
            windows.append(api.get(f"/tabs/{tab}/snapshot", params=rest).json())
        api.delete(f"/tabs/{tab}", params=user)
        return "".join(window["snapshot"] for window in windows)

    stage.start_gateway()
    api = httpx.Client(base_url=_GATEWAY, timeout=60)
    return read


def agent_browser(stage):
    def read(url):
        stage.run(program, "open", url)
        return stage.run(program, "read")

    program = peers.agent_browser(stage.tools)
    stage.env["AGENT_BROWSER_EXECUTABLE_PATH"] = stage.chromium
    return read


def playwright_mcp(stage):
    def read(url):
        call("browser_navigate", url=url)
        return call("browser_snapshot")

    flags = ["--headless", "--no-sandbox", "--executable-path", stage.chromium]
    call = _through_mcp(stage.start(peers.playwright_mcp(stage.tools), *flags))
    return read


def lightpanda(stage):
    trust = ["--ca-cert", os.environ["SSL_CERT_FILE"]]
    # It logs every error of every page.
    server = stage.start(peers.lightpanda(stage.tools), "mcp", *trust, stderr=subprocess.DEVNULL)
    call = _through_mcp(server)
    return lambda url: call("markdown", url=url)


def _through_mcp(server):
    """Gives a function from a tool's name and arguments to its text."""

    def ask(method, **params):
        number = next(numbers)
        _send(server, {"jsonrpc": "2.0", "id": number, "method": method, "params": params})
        while (answer := _receive(server)).get("id") != number:
            pass
        return answer["result"]

    numbers = itertools.count(1)
    about = {"name": "benchmark", "version": "1"}
    ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=about)
    _send(server, {"jsonrpc": "2.0", "method": "notifications/initialized"})
    return lambda tool, **given: ask("tools/call", name=tool, arguments=given)["content"][0]["text"]


def crawl4ai(stage):
    return _through_script(stage, peers.crawl4ai_python(stage.tools), "with_crawl4ai.py")


def playwright(stage):
    return _through_script(stage, sys.executable, "with_playwright.py")


def _through_script(stage, python, script):
    """A library gets a process of its own, so that its memory is counted like the others'."""

    def read(url):
        _send(process, url)
        return _receive(process)

    process = stage.start(python, "-P", HERE / script, stage.chromium)
    return read


def _send(process, message):
    print(json.dumps(message), file=process.stdin, flush=True)


def _receive(process):
    if not (line := process.stdout.readline()):
        raise Invalid(f"{process.args} ended")
    return json.loads(line)


READERS = {
    "camoufoxd": (camoufoxd, "`Client.read`"),
    "camoufoxd-unblocked": (camoufoxd_unblocked, "`browser.blockTrackers: false`"),
    "lightpanda": (lightpanda, "`markdown`, through its MCP server"),
    "camoufoxctl": (camoufoxctl, "`camoufoxctl read`, a process for each page"),
    "agent-browser": (agent_browser, "`open`, then `read`"),
    "playwright-mcp": (playwright_mcp, "navigate, then snapshot"),
    "crawl4ai": (crawl4ai, "`arun`"),
    "camoufoxd-on-gateway": (camoufoxd_on_gateway, "`Client.read`"),
    "gateway": (gateway, "open, snapshot, close"),
    "playwright": (playwright, "load, take the DOM, park; no guard, no Markdown"),
}
