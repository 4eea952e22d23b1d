"""The commands that look after the daemon."""

from argparse import Namespace

import msgspec

from camoufox_client import builds
from camoufox_client.connecting import find_socket
from camoufox_client.control import Settings
from camoufox_client.paths import service_socket_path, socket_path
from camoufox_client.prose import describe, duration
from camoufox_client.stopping import stop_daemon
from camoufox_client.wire import CamoufoxError, Error, Result, Status
from camoufoxctl.terminal import UsageError, call, report


def status(arguments: Namespace) -> int:
    now = call("status", Status, {}, start=False)
    if not now.error and now.build != (ours := builds.build_of(builds.source_files()).digest):
        is_service = now.socket == service_socket_path()
        now.notes.append(
            f"The daemon is another build than this command, which is {ours}. `camoufoxctl "
            f"{'service install' if is_service else 'restart'}` replaces it with this one."
        )
    return report(now, arguments, _status_prose)


def stop(arguments: Namespace) -> int:
    try:
        path = find_socket(socket_path())
        result = Result(notes=[stop_daemon(path, before_kill=lambda: _stop_service(path))])
    except CamoufoxError as error:
        result = Result(error=Error(error.code, error.message))
    return report(result, arguments, _notes)


def _stop_service(path: str) -> None:
    """systemd would restart a service that was simply killed."""
    if path == service_socket_path():
        from camoufoxctl.service import systemctl, units

        systemctl.succeeds("stop", units.SERVICE)


def restart(arguments: Namespace) -> int:
    notes = []
    try:
        path = find_socket(socket_path())
        if path == service_socket_path():
            from camoufoxctl.service.install import restart_service

            notes = restart_service(path)
        else:
            stop_daemon(path)
    except CamoufoxError as error:
        return report(Status(error=Error(error.code, error.message)), arguments)
    started = call("status", Status, {})
    started.notes += notes
    return report(started, arguments, _status_prose)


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


def _change(word: str) -> tuple[str, object]:
    key, equals, value = word.partition("=")
    if not equals:
        raise UsageError(f"{word!r} is not KEY=VALUE")
    try:
        return key.strip(), msgspec.json.decode(value)
    except msgspec.DecodeError:
        return key.strip(), value


def _count(number: int, one: str, many: str) -> str:
    return f"{number} {one if number == 1 else many}"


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
    rows["build"] = now.build
    rows["socket"] = now.socket
    if browser := now.browser:
        name = " ".join(filter(None, [browser.kind, browser.version, browser.address]))
        rows["browser"] = f"{name}: {browser.health}"
    rows["clients"] = f"{now.clients} connected"
    if tabs := now.tabs:
        rows["tabs"] = (
            f"{tabs.reading} of {tabs.limit} reading, {tabs.queued} queued, "
            f"{_count(tabs.pages, 'open page', 'open pages')}, {tabs.spare} spare"
        )
    if held := now.cache:
        asked = held.hits + held.misses
        rows["cache"] = (
            f"{_count(held.entries, 'entry', 'entries')}, "
            f"{held.bytes / 2**20:.1f} of {held.max_bytes / 2**20:.0f} "
            f"MiB, hit rate {held.hits / (asked or 1):.0%} ({held.hits} of {asked}), "
            f"{_count(held.shared_loads, 'load', 'loads')} saved by sharing"
        )
    rows["store"] = "off"
    if kept := now.store:
        rows["store"] = (
            f"{_count(kept.pages, 'page', 'pages')}, {kept.bytes / 2**20:.1f} of "
            f"{kept.max_bytes / 2**20:.0f} MiB, in {kept.path}"
        )
    rows["resting"] = ", ".join(f"{name} until {at}" for name, at in now.resting.items())
    rows["failures"] = ", ".join(
        f"{each.method} {each.code} ({duration(each.age_ms)} ago)" for each in now.recent_failures
    )
    lines = (f"{name:<10}{text or 'none'}" for name, text in rows.items())
    return "\n".join([*lines, describe(now)]).strip()
