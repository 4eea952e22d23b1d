"""The commands that look after the daemon."""

from argparse import Namespace

import msgspec

from camoufox_client import builds
from camoufox_client.connecting import find_socket, require_restartable
from camoufox_client.control import Settings, StoredSites
from camoufox_client.paths import service_socket_path, socket_path
from camoufox_client.prose import counted, describe, duration
from camoufox_client.stopping import stop_daemon
from camoufox_client.wire import CamoufoxError, Error, PageStatus, Result, Status
from camoufoxctl.terminal import UsageError, call, only_notes, report


def status(arguments: Namespace) -> int:
    result = call("status", Status, {}, start=False)
    if not result.error and result.build != (ours := builds.build_of(builds.source_files()).digest):
        is_service = result.socket == service_socket_path()
        result.notes.append(
            f"The daemon is another build than this command, which is {ours}. `camoufoxctl "
            f"{'service install' if is_service else 'restart'}` replaces it with this one."
        )
    return report(result, arguments, _status_prose)


def stop(arguments: Namespace) -> int:
    try:
        path = find_socket(socket_path())
        result = Result(notes=[stop_daemon(path, before_kill=lambda: _stop_service(path))])
    except CamoufoxError as error:
        result = Result(error=Error(error.code, error.message))
    return report(result, arguments, only_notes)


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
            require_restartable(path)
            stop_daemon(path)
    except CamoufoxError as error:
        return report(Status(error=Error(error.code, error.message)), arguments)
    started = call("status", Status, {})
    started.notes += notes
    return report(started, arguments, _status_prose)


def reset(arguments: Namespace) -> int:
    return report(call("reset", Result, {}), arguments, only_notes)


def cache(arguments: Namespace) -> int:
    if arguments.action == "clear":
        return report(call("cache.clear", Result, {"site": arguments.site}), arguments, only_notes)
    if arguments.site is not None:
        raise UsageError("SITE goes with `cache clear`")
    return report(call("cache.list", StoredSites, {}), arguments, _sites_prose)


def _sites_prose(result: StoredSites) -> str:
    width = max((len(each.site) for each in result.sites), default=0)
    rows = []
    for each in result.sites:
        ages = " to ".join(dict.fromkeys(map(duration, [each.newest_ms, each.oldest_ms])))
        size = (
            f"{each.bytes / 2**20:.1f} MiB"
            if each.bytes >= 2**20
            else f"{each.bytes / 2**10:.0f} KiB"
        )
        rows.append(
            f"{each.site:<{width}}{counted(each.pages, 'page ', 'pages'):>13}{size:>12}  {ages} old"
        )
    return "\n".join([*rows, only_notes(result)]).strip()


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


def _help_line(page: PageStatus) -> str:
    if page.is_taken_over:
        return f"{page.page_id}  is taken over"
    if page.asks_person:
        return f'{page.page_id}  waits for you in `camoufoxctl watch`: "{page.asks_person}"'
    return ""


def _settings_prose(result: Settings) -> str:
    rows = (
        f"{each.key:<28}{each.source:<14}{msgspec.json.encode(each.value).decode()}"
        for each in result.settings
    )
    return "\n".join([f"File: {result.path}", *rows, describe(result)]).strip()


def _status_prose(status: Status) -> str:
    rows = {
        "daemon": f"camoufoxd {status.version}, pid {status.pid}, up {duration(status.uptime_ms)}"
    }
    rows["build"] = status.build
    rows["socket"] = status.socket
    if browser := status.browser:
        name = " ".join(filter(None, [browser.kind, browser.version, browser.address]))
        rows["browser"] = f"{name}: {browser.health}"
    rows["clients"] = f"{status.clients} connected"
    if tabs := status.tabs:
        rows["tabs"] = (
            f"{tabs.reading} of {tabs.limit} reading, {tabs.queued} queued, "
            f"{counted(tabs.pages, 'open page')}, {tabs.spare} spare"
        )
    rows["pages"] = f"\n{'':<10}".join(
        f"{page.page_id}  {page.agent}  {page.session or '(shared)'}  "
        f"idle {duration(page.idle_ms)}  {page.address}"
        for page in status.open_pages
    )
    rows["help"] = f"\n{'':<10}".join(filter(None, map(_help_line, status.open_pages)))
    if cache := status.cache:
        asked = cache.hits + cache.misses
        rows["cache"] = (
            f"{counted(cache.entries, 'entry', 'entries')}, "
            f"{cache.bytes / 2**20:.1f} of {cache.max_bytes / 2**20:.0f} "
            f"MiB, hit rate {cache.hits / (asked or 1):.0%} ({cache.hits} of {asked}), "
            f"{counted(cache.shared_loads, 'load')} saved by sharing"
        )
    rows["store"] = "off"
    if store := status.store:
        rows["store"] = (
            f"{counted(store.pages, 'page')}, {store.bytes / 2**20:.1f} of "
            f"{store.max_bytes / 2**20:.0f} MiB, in {store.path}"
        )
    rows["resting"] = ", ".join(f"{name} until {at}" for name, at in status.resting.items())
    rows["failures"] = ", ".join(
        f"{each.method} {each.code} ({duration(each.age_ms)} ago)"
        for each in status.recent_failures
    )
    lines = (f"{name:<10}{text or 'none'}" for name, text in rows.items())
    return "\n".join([*lines, describe(status)]).strip()
