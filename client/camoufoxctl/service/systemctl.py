"""Runs `systemctl --user`."""

import os
import shlex
import subprocess

from camoufox_client.paths import runtime_dir
from camoufox_client.wire import CamoufoxError

# Above what systemd allows for a stop and a start together.
_SECONDS = 120


def is_booted() -> bool:
    """The test that sd_booted(3) makes."""
    return os.path.isdir("/run/systemd/system")


def command_line(*words: str) -> str:
    return shlex.join(["systemctl", "--user", *words])


def run(*words: str) -> str:
    advice = (
        "Run it from a login session, outside any sandbox; if the daemon itself failed, "
        "`journalctl --user -u camoufoxd` says why."
    )
    try:
        done = subprocess.run(
            ["systemctl", "--user", *words],
            # Agents often start their tools without it.
            env=os.environ | {"XDG_RUNTIME_DIR": runtime_dir()},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = str(error)
    else:
        if done.returncode == 0:
            return done.stdout
        cause = " ".join(done.stderr.split()) or f"exit status {done.returncode}"
    raise CamoufoxError(
        "daemon_unreachable", f"`{command_line(*words)}` failed: {cause.rstrip('.')}. {advice}"
    )


def succeeds(*words: str) -> bool:
    try:
        run(*words)
    except CamoufoxError:
        return False
    return True
