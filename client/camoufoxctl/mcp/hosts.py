"""Workarounds for what particular MCP hosts do to a server and its answers."""

import os
import re
from contextlib import suppress
from typing import NamedTuple

import psutil

from camoufox_client.framing import PROXY_VARIABLES
from camoufox_client.paths import XDG_HOMES

# These say where the daemon, its config, its files and the display are. Secrets that a host holds
# back, such as an API key or a proxy's password, stay held back.
_PATH_VARIABLES = (
    *XDG_HOMES,
    "XDG_RUNTIME_DIR",
    "CAMOUFOXD_SOCKET",
    "CAMOUFOX_CONFIG_PATH",
    "PLAYWRIGHT_BROWSERS_PATH",
    "HF_HUB_OFFLINE",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
)


class HostProfile(NamedTuple):
    # False where the model would get `structuredContent` in place of the prose and the picture.
    takes_structured: bool = True
    # The time limit for a call: a little less than the 60 s that MCP's SDKs and most hosts allow.
    seconds: int | None = 55


_KNOWN = {
    "claude-code": HostProfile(takes_structured=False),
    "codex": HostProfile(takes_structured=False),
}


def profile_of(name: str) -> HostProfile:
    """By the name in `clientInfo`."""
    return next((each for start, each in _KNOWN.items() if name.startswith(start)), HostProfile())


def inherit_path_variables() -> None:
    """Takes the variables that name paths from parent processes with the same home.

    Codex passes few variables to its servers, which would then miss the user's config and daemon.
    """
    with suppress(psutil.Error):
        for process in psutil.Process().parents():
            with suppress(psutil.AccessDenied):
                theirs = process.environ()
                if theirs.get("HOME") != os.environ.get("HOME"):
                    return
                for name in _PATH_VARIABLES:
                    if theirs.get(name):
                        os.environ.setdefault(name, theirs[name])


def recover_proxies() -> None:
    """A daemon started without the host's proxy variables would go direct.

    Only the parent is asked: a shell further up may still show a variable that the user has unset.
    """
    if any(name in os.environ for name in PROXY_VARIABLES):
        return
    with suppress(psutil.Error):
        theirs = psutil.Process(os.getppid()).environ()
        for name in (*PROXY_VARIABLES, "no_proxy", "NO_PROXY"):
            if theirs.get(name):
                without_login = re.sub(r"(?s)^(\s*\w+://)?.*@", r"\1", theirs[name])
                os.environ.setdefault(name, without_login)
