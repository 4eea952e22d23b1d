"""The real daemon and the real gateway, started for a test and ended by id."""

import json
import os
import shlex
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
import zlib
from contextlib import closing, suppress
from pathlib import Path

import httpx
import psutil
import pytest

from camoufox_client import CamoufoxError, Client, gateway_versions
from camoufoxd.browser.chromium import executable

HERE = Path(__file__).parent
BIN = Path(sys.executable).parent
GATEWAYS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "camoufoxd-tests"
# With GATEWAY_BROWSER=firefox, every gateway drives Camoufox's engine. GATEWAY_WORLD=main then
# runs our scripts in the page's own world.
ON_GECKO = os.environ.get("GATEWAY_BROWSER") == "firefox"
IS_ISOLATED = ON_GECKO and os.environ.get("GATEWAY_WORLD") != "main"
slow = pytest.mark.skipif(not os.environ.get("CAMOUFOXD_SLOW"), reason="set CAMOUFOXD_SLOW=1")


def eventually(check, seconds=20):
    """The first true value of `check()`. The limit only ends a test that has failed."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.03)
    return value


def failure(call, *args, **options):
    with pytest.raises(CamoufoxError) as caught:
        call(*args, **options)
    return caught.value


def says(result, words):
    return any(words in note for note in result.notes)


def on_disk(daemon):
    """Every byte of the store's files, and of the pages that are compressed in them."""
    path = Path(daemon.client.status().store.path)
    found = b"".join(file.read_bytes() for file in path.parent.glob("*"))
    if path.exists():
        with closing(sqlite3.connect(path)) as db:
            rows = db.execute("SELECT data FROM documents")
            found += b"".join(zlib.decompress(data) for (data,) in rows)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def kill_tree(pid):
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for process in [*parent.children(recursive=True), parent]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def write_chromium(folder, web):
    """Puts browsers there that are the machine's own, but trust the tests' certificate."""
    full = executable.find(None)
    assert full, "no Chromium was found: run tests/run"
    # Under a gateway, the full browser's toolbar costs each tab more than its page does.
    lean = shutil.which("chromium-headless-shell", path="/usr/lib/chromium") or full
    trust = f"--ignore-certificate-errors-spki-list={web.key_hash}"
    for name, real in (("chromium", full), ("lean-chromium", lean)):
        (folder / name).write_text(f'#!/bin/sh\nexec {shlex.quote(real)} {trust} "$@"\n')
        (folder / name).chmod(0o755)
    if ON_GECKO:
        _write_firefox(folder, web)
    return folder


def _write_firefox(folder, web):
    if not (firefox := shutil.which("firefox-esr")) or not shutil.which("certutil"):
        pytest.skip("firefox-esr or certutil is not installed")
    # The profile is new at each launch, and only the arguments say where it is.
    authority = shlex.quote(str(web.authority_file))
    (folder / "firefox").write_text(
        "#!/bin/sh\n"
        'for word; do [ "$last" = --profile ] && profile=$word; last=$word; done\n'
        'certutil -N --empty-password -d "sql:$profile"\n'
        f'certutil -A -n tests -t C,, -i {authority} -d "sql:$profile"\n'
        f'exec {shlex.quote(firefox)} "$@"\n'
    )
    (folder / "firefox").chmod(0o755)


class Daemon:
    """A home of its own, where the installed commands start the daemon as they do for users."""

    def __init__(self, web, chromium_folder, config=None, **variables):
        # Short, because a socket's path must be.
        self.home = Path(tempfile.mkdtemp(prefix="cfx", dir="/tmp"))
        self.socket = self.home / "run" / "daemon.sock"
        self.config_file = self.home / "config" / "camoufoxd" / "config.json"
        self.config_file.parent.mkdir(parents=True)
        self.base_config = config or {}
        self.configure()
        self.env = {
            "PATH": f"{chromium_folder}:{BIN}:{os.environ['PATH']}",
            "HOME": str(self.home),
            "TMPDIR": str(self.home),
            "XDG_CONFIG_HOME": str(self.home / "config"),
            "CAMOUFOXD_SOCKET": str(self.socket),
            # Where `doctor` looks for a gateway that is not configured.
            "CAMOFOX_PORT": str(free_port()),
            "PYTHONPATH": str(HERE / "sealed"),
            # Else a question would ask the tests' web for the ranking model.
            "HF_HUB_OFFLINE": "1",
            "TEST_PORTS": json.dumps(web.ports),
            "SSL_CERT_FILE": str(web.authority_file),
            **variables,
        }
        self.client = Client(self.socket)

    def configure(self, **config):
        """Rewrites the config file: the base config, with these top-level keys."""
        draft = self.config_file.with_suffix(".new")
        config = self.base_config | config
        draft.write_text(json.dumps(config))
        draft.replace(self.config_file)

    def ctl(self, *words, stdin=None, **variables):
        return subprocess.run(
            [BIN / "camoufoxctl", *map(str, words)],
            env=self.env | variables,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=120,
        )

    def start(self):
        started = self.ctl("restart")
        assert started.returncode == 0, started.stderr
        return self

    @property
    def process(self):
        return psutil.Process(self.client.status().pid)

    @property
    def log(self):
        file = self.socket.with_suffix(".log")
        return file.read_text() if file.exists() else ""

    def close(self):
        self.ctl("stop")
        log = self.log
        shutil.rmtree(self.home, ignore_errors=True)
        assert "Traceback" not in log, log


def gateway_variables(chromium_folder, lean=True):
    """What makes the gateway drive one of the machine's browsers in place of Camoufox."""
    if not (GATEWAYS / gateway_versions.NAME / "installed").exists():
        pytest.skip("the gateway is not installed: run tests/run, with Node 22.19 or later")
    return {
        "PATH": f"{GATEWAYS / 'node/bin'}:{os.environ['PATH']}",
        "NODE_OPTIONS": f"--import {(HERE / 'gateway-preload.mjs').as_uri()}",
        "NODE_COMPILE_CACHE": str(GATEWAYS / "node-cache"),
        "CHROMIUM": str(chromium_folder / ("lean-chromium" if lean else "chromium")),
        "FIREFOX": str(chromium_folder / "firefox") if ON_GECKO else "",
        "GATEWAY_WORLD": "isolated" if IS_ISOLATED else "main",
    }


class Gateway:
    """camofox-browser from npm, unchanged, on Chromium or Gecko. `tests/run` installs it."""

    def __init__(self, chromium_folder, proxy_port, lean=True, **variables):
        package = GATEWAYS / gateway_versions.NAME / "node_modules/@askjo/camofox-browser"
        stand_in = gateway_variables(chromium_folder, lean)
        self.home = Path(tempfile.mkdtemp(prefix="cfxg", dir="/tmp"))
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._command = ["node", package / "server.js"]
        self._env = {
            **stand_in,
            "HOME": str(self.home),
            "TMPDIR": str(self.home),
            "CAMOFOX_PORT": str(self.port),
            "CAMOFOX_BIND_HOST": "127.0.0.1",
            "CAMOFOX_CRASH_REPORT_ENABLED": "false",
            "PROXY_HOST": "127.0.0.1",
            "PROXY_PORT": str(proxy_port),
            **variables,
        }
        self.start()

    def start(self):
        with (self.home / "log").open("a") as log:
            self.process = subprocess.Popen(self._command, env=self._env, stdout=log, stderr=log)
        eventually(lambda: self.health().get("browserConnected"), 60)

    def api(self, method, path, **fields):
        where = {"json": fields} if method == "POST" else {"params": fields}
        return httpx.request(method, self.url + path, trust_env=False, verify=False, **where).json()

    def health(self):
        with suppress(httpx.TransportError):
            return self.api("GET", "/health")
        return {}

    def events(self):
        lines = (self.home / "log").read_text().splitlines()
        return [json.loads(line) for line in lines if line.startswith("{") and line.endswith("}")]

    def stop(self):
        kill_tree(self.process.pid)
        self.process.wait()

    def close(self):
        self.stop()
        shutil.rmtree(self.home, ignore_errors=True)
