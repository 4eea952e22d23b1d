"""The `secret` command. A value is never an argument, which `ps` and the history would show."""

import getpass
import json
import sys
from argparse import Namespace

from camoufox_client.control import Secrets
from camoufox_client.wire import Result
from camoufoxctl.terminal import UsageError, call, only_notes, report


def secret(arguments: Namespace) -> int:
    action = arguments.action
    names = arguments.name
    if len(names) != (0 if action == "list" else 1):
        raise UsageError("`set` and `forget` take one name; the value comes from stdin")
    if (action == "set") != bool(arguments.site):
        raise UsageError("--site HOST goes with `secret set`, which needs it")
    if arguments.totp and action != "set":
        raise UsageError("--totp goes with `secret set`")
    if action == "list":
        return report(call("secret.list", Secrets, {}), arguments, _listing)
    params = {"name": names[0], "site": arguments.site}
    if action == "set":
        params |= {"value": _value(), "totp": arguments.totp}
    return report(call(f"secret.{action}", Result, params), arguments, only_notes)


def _value() -> str:
    if sys.stdin.isatty():
        try:
            return getpass.getpass("Value (not shown): ")
        except EOFError:
            return ""
    data = sys.stdin.buffer.read(100_000)
    try:
        # Spaces may be part of a password. The newline comes from the shell or the editor.
        return data.decode(json.detect_encoding(data)).strip("\r\n")
    except UnicodeDecodeError:
        raise UsageError("the value is not UTF-8 text") from None


def _listing(result: Secrets) -> str:
    rows = [
        f"{each.name:<20} {each.site}{' (one-time codes)' if each.totp else ''}"
        for each in result.secrets
    ]
    return "\n".join([*(rows or ["No secrets."]), *result.notes])
