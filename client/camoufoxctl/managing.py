"""The commands that look after the daemon."""

import os
import signal
import time
from argparse import Namespace
from contextlib import suppress

import msgspec

from camoufox_client.connecting import lock_holder, try_connect
from camoufox_client.control import Settings
from camoufox_client.paths import pid_namespace, socket_path
from camoufox_client.prose import describe, duration
from camoufox_client.wire import CamoufoxError, Error, Result, Status
from camoufoxctl.terminal import UsageError, call, report

# The daemon allows itself less than this to close everything.
_STOP_SECONDS = 12


def status(arguments: Namespace) -> int:
    return report(call("status", Status, {}, start=False), arguments, _status_prose)


def stop(arguments: Namespace) -> int:
    return report(stop_daemon(), arguments, _notes)


def restart(arguments: Namespace) -> int:
    stopped = stop_daemon()
    if stopped.error:
        return report(stopped, arguments)
    return report(call("status", Status, {}), arguments, _status_prose)


def reset(arguments: Namespace) -> int:
    return report(call("reset", Result, {}), arguments, _notes)


def cache(arguments: Namespace) -> int:
    return report(call("cache.clear", Result, {}), arguments, _notes)


def config(arguments: Namespace) -> int:
    action = arguments.action or "show"
    if (action == "set") != bool(arguments.changes):
        raise UsageError("KEY=VALUE goes with `config set`, which needs at least one")
    params = {"changes": dict(map(_change, arguments.changes))} if action == "set" else {}
    return report(call(f"config.{action}", Settings, params), arguments, _settings_prose)


def stop_daemon() -> Result:
    """Asks the daemon to stop, and kills one that no longer listens."""
    path = socket_path()
    try:
        holder = lock_holder(path)
        if holder is None:
            return Result(notes=["No daemon is running."])
        if sock := try_connect(path):
            with sock, suppress(ConnectionError):
                sock.sendall(b'{"jsonrpc":"2.0","method":"stop"}\n')
    except CamoufoxError as error:
        return Result(error=Error(error.code, error.message))
    pid, _, namespace = holder.partition(" ")
    if _released(path, holder):
        return Result(notes=[f"Stopped the daemon (pid {pid})."])
    # From inside a sandbox, the same number may be some other process.
    if namespace == pid_namespace():
        with suppress(ProcessLookupError, PermissionError):
            os.kill(int(pid), signal.SIGKILL)
        if _released(path, holder):
            return Result(notes=[f"Killed the daemon (pid {pid}), which did not answer."])
    return Result(error=Error("daemon_unreachable", f"The daemon did not stop. End process {pid}."))


def _released(path: str, holder: str) -> bool:
    deadline = time.monotonic() + _STOP_SECONDS
    while lock_holder(path) == holder:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def _change(word: str) -> tuple[str, object]:
    key, equals, value = word.partition("=")
    if not equals:
        raise UsageError(f"{word!r} is not KEY=VALUE")
    try:
        return key.strip(), msgspec.json.decode(value)
    except msgspec.DecodeError:
        return key.strip(), value


def _notes(result: Result) -> str:
    return "\n".join(result.notes)


def _settings_prose(result: Settings) -> str:
    rows = (
        f"{each.key:<28}{each.source:<14}{msgspec.json.encode(each.value).decode()}"
        for each in result.settings
    )
    return "\n".join([f"File: {result.path}", *rows, describe(result)]).strip()


def _status_prose(now: Status) -> str:
    rows = {"daemon": f"camoufoxd {now.version}, pid {now.pid}, up {duration(now.uptime_ms)}"}
    if browser := now.browser:
        name = " ".join(filter(None, [browser.kind, browser.version, browser.address]))
        rows["browser"] = f"{name}: {browser.health}"
    rows["clients"] = f"{now.clients} connected"
    if tabs := now.tabs:
        rows["tabs"] = (
            f"{tabs.reading} of {tabs.limit} reading, {tabs.queued} queued, "
            f"{tabs.pages} open pages, {tabs.spare} spare"
        )
    if held := now.cache:
        asked = held.hits + held.misses
        rows["cache"] = (
            f"{held.entries} entries, {held.bytes / 2**20:.1f} of {held.max_bytes / 2**20:.0f} "
            f"MiB, hit rate {held.hits / (asked or 1):.0%} ({held.hits} of {asked}), "
            f"{held.shared_loads} loads saved by sharing"
        )
    rows["resting"] = ", ".join(f"{name} until {at}" for name, at in now.resting.items())
    rows["failures"] = ", ".join(
        f"{each.method} {each.code} ({duration(each.age_ms)} ago)" for each in now.recent_failures
    )
    lines = (f"{name:<10}{text or 'none'}" for name, text in rows.items())
    return "\n".join([*lines, describe(now)]).strip()
