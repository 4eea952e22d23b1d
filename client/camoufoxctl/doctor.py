"""Checks the set-up from the caller's side, and has the daemon check the rest."""

import http.client
import os
import sys
from argparse import Namespace
from contextlib import closing, suppress

import msgspec

from camoufox_client import paths
from camoufox_client.control import Check, Checks, Settings
from camoufox_client.wire import VERSION, CamoufoxError, Error, Status
from camoufoxctl.terminal import call

_GATEWAY_PORT = 9377
_MARKS = {"ok": "ok", "failed": "FAILED", "skipped": "skipped"}


def doctor(arguments: Namespace) -> int:
    result = _run_checks(arguments.online)
    failed = [check for check in result.checks if check.state == "failed"]
    if failed:
        names = ", ".join(check.name for check in failed)
        message = f"Failed: {names}. Apply the fix given with each, then run doctor again."
        result.error = Error(failed[0].code or "internal_error", message)
    output = msgspec.json.encode(result) if arguments.json else _prose(result).encode()
    sys.stdout.buffer.write(output + b"\n")
    sys.stdout.flush()
    if result.error:
        print(f"{result.error.code}: {result.error.message}", file=sys.stderr)
    return 1 if failed else 0


def _run_checks(online: bool) -> Checks:
    status = call("status", Status, {})
    if status.error:
        return Checks(checks=[_failed("socket", status.error), _not_reached("the daemon")])
    path = status.socket or paths.socket_path()
    owner = "systemd holds" if path == paths.service_socket_path() else "it listens on"
    checks = [Check("socket", "ok", f"The daemon answers (pid {status.pid}); {owner} {path}.")]
    if status.version != VERSION:
        message = (
            f"The daemon is {status.version} and camoufoxctl {VERSION}. Run `camoufoxctl restart`."
        )
        checks.append(_failed("versions", Error("unsupported", message)))
        return Checks(checks=[*checks, _not_reached("a daemon of this version")])
    checks.append(Check("versions", "ok", f"The daemon and camoufoxctl are both {VERSION}."))

    settings = call("config.show", Settings, {})
    inner = call("doctor", Checks, {"online": online})
    if inner.error and inner.error.code == "config_error":
        checks += [_failed("config", inner.error), _not_reached("a valid config")]
    elif error := settings.error or inner.error:
        checks.append(_failed("daemon", error))
    else:
        found = "is valid" if os.path.exists(settings.path) else "is absent, so defaults apply"
        checks += [Check("config", "ok", f"{settings.path} {found}."), *inner.checks]
    hints = [] if settings.error else [_unused_gateway(settings), _unused_pi_config(settings)]
    hints.append(_hardening_hint(checks, path))
    return Checks(checks=checks, notes=[*inner.notes, *filter(None, hints)])


def _failed(name: str, error: Error) -> Check:
    return Check(name, "failed", error.message, error.code)


def _not_reached(need: str) -> Check:
    return Check("others", "skipped", f"They need {need}.")


def _unused_gateway(settings: Settings) -> str | None:
    if any(each.key == "gatewayUrl" and each.value for each in settings.settings):
        return None
    with suppress(OSError, OverflowError, ValueError, TypeError, http.client.HTTPException):
        # CAMOFOX_PORT is the variable that the gateway itself takes its port from.
        port = int(os.environ.get("CAMOFOX_PORT") or _GATEWAY_PORT)
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=2)) as connection:
            connection.request("GET", "/health")
            if "browserConnected" in msgspec.json.decode(connection.getresponse().read(4096)):
                return (
                    f"A camofox-browser gateway answers on port {port}, and is not used. To use "
                    f'it, put "gatewayUrl": "http://127.0.0.1:{port}" in {settings.path}.'
                )
    return None


def _unused_pi_config(settings: Settings) -> str | None:
    folder = os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent"
    file = paths.absolute(os.path.join(folder, "camoufox.json"))
    if not os.path.isfile(file) or os.path.realpath(file) == os.path.realpath(settings.path):
        return None
    from camoufoxd.config.settings import Settings as Loader
    from camoufoxd.search.registry import check_engines

    try:
        Loader({"CAMOUFOX_CONFIG_PATH": file}, check_engines).current()
    except CamoufoxError:
        return f"pi's {file} is not used, and would not load as it is."
    return (
        f"pi's {file} is not used, and loads as it is. To use it, copy or link it to "
        f"{settings.path}."
    )


def _hardening_hint(checks: list[Check], path: str) -> str | None:
    did_not_start = any(c.name == "browser" and c.code == "browser_unavailable" for c in checks)
    if did_not_start and path == paths.service_socket_path():
        return (
            "The service lets no program gain privileges, which a setuid sandbox needs. "
            "If the browser has one, `camoufoxctl service uninstall` lets it start."
        )
    return None


def _prose(result: Checks) -> str:
    width = max(len(check.name) for check in result.checks) + 2
    lines = [
        f"{_MARKS[check.state]:<9}{check.name:<{width}}"
        + ": ".join(filter(None, [check.code, check.detail]))
        for check in result.checks
    ]
    return "\n".join([*lines, *(f"Note: {note}" for note in result.notes)])
