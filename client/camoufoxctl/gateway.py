"""`camoufoxctl gateway`: installs camofox-browser, and runs it behind the daemon's guard."""

import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
from argparse import Namespace
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs

from camoufox_client import gateway_versions, paths
from camoufox_client.control import Settings
from camoufox_client.framing import checked
from camoufox_client.wire import CamoufoxError
from camoufoxctl.config_file import edited_config
from camoufoxctl.terminal import call

_LOOPBACK = "127.0.0.1"
_URL = f"http://{_LOOPBACK}:9377"
_GUARD_PORT = 9378
_OLDEST_NODE = 22
_PACKAGE = "node_modules/@askjo/camofox-browser"
# With any of these, the user provides Camoufox.
_OWN_BROWSER = ("CAMOUFOX_EXECUTABLE", "CAMOUFOX_EXECUTABLE_PATH", "CAMOFOX_EXECUTABLE_PATH")


def gateway(_: Namespace) -> int:
    from camoufoxd.config.settings import Settings as Loader

    file = _apply_config().path
    variables = {**os.environ, "CAMOUFOX_CONFIG_PATH": ""}
    config = Loader(variables, default_path=file).current().config
    url = config.gateway_url or _URL
    port = _local_port(url)
    _require_free(port, "Stop any gateway that runs there, or put another port in gatewayUrl.")
    guard_port = config.network.guard_port or _GUARD_PORT
    if not config.network.guard_port:
        _require_free(guard_port, "Put another in network.guardPort.")
    # Without a key, every user of this machine could drive the browser and its sign-ins.
    key = config.api_key or secrets.token_urlsafe(24)
    node = _node()
    package = _install(node)
    with edited_config(file) as tree:
        tree["gatewayUrl"] = url
        tree.setdefault("network", {})["guardPort"] = guard_port
        if not config.api_key:
            tree["apiKey"] = key
    _apply_config()
    print(
        f"Starting the gateway at {url}. `camoufoxctl doctor` checks it.\n"
        f"All browsing needs it from now on, until you remove gatewayUrl from {file}.",
        file=sys.stderr,
    )
    os.execve(node, [node, str(package / "server.js")], _environment(port, guard_port, key))


def _apply_config() -> Settings:
    """Changes nothing, but makes the daemon read its file and open the guard's port."""
    return checked(call("config.set", Settings, {"changes": {}}))


def _local_port(url: str) -> int:
    parts = urlsplit(url)
    if parts.scheme != "http" or parts.hostname not in (_LOOPBACK, "localhost") or parts.path:
        raise CamoufoxError(
            "config_error",
            f"gatewayUrl names another gateway. Remove it, or set it to an address like {_URL}.",
        )
    return parts.port or 80


def _require_free(port: int, advice: str) -> None:
    try:
        socket.create_server((_LOOPBACK, port)).close()
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        message = f"Port {port} cannot be used ({cause}). {advice}"
        raise CamoufoxError("config_error", message) from None


def _node() -> str:
    if node := shutil.which("node"):
        said = subprocess.run([node, "--version"], capture_output=True, text=True).stdout
        if (major := re.match(r"v(\d+)", said)) and int(major[1]) >= _OLDEST_NODE:
            return node
    raise CamoufoxError(
        "gateway_error", f"The gateway needs Node.js {_OLDEST_NODE} or later. Put one on PATH."
    )


def _install(node: str) -> Path:
    """Gets what is missing, and returns the gateway's package."""
    folder = Path(paths.cache_dir(), gateway_versions.NAME)
    if not (folder / "installed").exists():
        packages = gateway_versions.PACKAGES
        print(f"Installing {' and '.join(packages)} in {folder}", file=sys.stderr)
        flags = ["--save-exact", "--ignore-scripts", "--no-audit", "--no-fund"]
        npm = shutil.which("npm")
        if not npm or subprocess.call([npm, "install", "--prefix", folder, *flags, *packages]):
            raise CamoufoxError(
                "gateway_error", "npm is missing or failed. Correct that, then run this again."
            )
        (folder / "installed").touch()
    if not _has_camoufox():
        # The gateway's own script, which reports a failure only in words.
        script = (folder / _PACKAGE / "postinstall.js").resolve()
        subprocess.call([node, script], env={"NODE_USE_ENV_PROXY": "1", **os.environ})
    if not _has_camoufox():
        raise CamoufoxError(
            "gateway_error",
            "Camoufox could not be downloaded from GitHub. Run this again, or name a copy of it in "
            "CAMOUFOX_EXECUTABLE.",
        )
    return folder / _PACKAGE


def _has_camoufox() -> bool:
    downloaded = platformdirs.user_cache_path("camoufox") / "version.json"
    return downloaded.exists() or any(map(os.environ.get, _OWN_BROWSER))


def _environment(port: int, guard_port: int, key: str) -> dict[str, str]:
    # Other PROXY_ variables would lead round the guard, and in production mode errors say nothing.
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("PROXY_") and name != "NODE_ENV"
    }
    return inherited | {
        "CAMOFOX_BIND_HOST": _LOOPBACK,
        "CAMOFOX_PORT": str(port),
        "CAMOFOX_ACCESS_KEY": key,
        "CAMOFOX_API_KEY": key,
        "CAMOFOX_CRASH_REPORT_ENABLED": "false",
        "PROXY_HOST": _LOOPBACK,
        "PROXY_PORT": str(guard_port),
    }
