"""A desktop notification, where the machine has a program for that."""

import html
import subprocess
import sys
from contextlib import suppress

import trio

_SECONDS = 3
# The texts are arguments of the script, and so never part of it.
_APPLESCRIPT = """on run argv
display notification (item 2 of argv) with title (item 1 of argv)
end run"""


async def notify(title: str, body: str) -> bool:
    """False if none was shown."""
    if sys.platform == "darwin":
        command = ["osascript", "-e", _APPLESCRIPT, "--", title, body]
    else:
        # The body is read as markup, after its backslash escapes have been expanded.
        as_text = html.escape(body, quote=False).replace("\\", "\\\\")
        command = ["notify-send", "--app-name=camoufoxd", "--", title, as_text]
    with suppress(OSError), trio.move_on_after(_SECONDS):
        done = await trio.run_process(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False
        )
        return done.returncode == 0
    return False
