"""Installing, restarting and removing the systemd user service."""

import os
import re
import sys
from argparse import Namespace
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from camoufox_client import paths
from camoufox_client.connecting import try_connect
from camoufox_client.stopping import stop_daemon
from camoufox_client.wire import CamoufoxError
from camoufoxctl.service import systemctl, units
from camoufoxctl.service.units import SERVICE, SOCKET

_NO_SYSTEMD = (
    "This machine does not run systemd, and no service is needed: "
    "the first read or search starts the daemon."
)
_SETTING_VARIABLES = (
    "CAMOUFOX_GATEWAY_URL",
    "CAMOUFOX_API_KEY",
    "CAMOUFOX_BRAVE_API_KEY",
    "CAMOUFOX_ALLOW_PRIVATE_HOSTS",
    "CAMOUFOX_CONFIG_PATH",
)


class _Steps:
    """Takes each step, or in a dry run only prints it."""

    def __init__(self, *, dry: bool = False) -> None:
        self.dry = dry

    def write(self, file: Path, text: str, mode: int = 0o644, shown: str | None = None) -> None:
        if self.dry:
            print(f"# Would write {file} (mode {mode:04o}):\n{text if shown is None else shown}")
            return
        try:
            paths.write_atomically(file, text, mode)
        except OSError as error:
            raise _unchangeable(file, error) from None

    def write_variables(self, file: Path, variables: Mapping[str, str]) -> None:
        shown = units.environment_text(units.masked(variables))
        self.write(file, units.environment_text(variables), 0o600, shown)

    def remove(self, *files: Path) -> None:
        for file in filter(os.path.lexists, files):
            if self.dry:
                print(f"# Would remove {file}")
                continue
            try:
                file.unlink()
            except OSError as error:
                raise _unchangeable(file, error) from None

    def systemctl(self, *words: str) -> None:
        if self.dry:
            print(f"# Would run: {systemctl.command_line(*words)}")
        else:
            systemctl.run(*words)

    def stop_daemon(self, path: str) -> None:
        if self.dry:
            print(f"# Would stop any daemon on {path}")
        else:
            stop_daemon(path)


def service(arguments: Namespace) -> int:
    steps = _Steps(dry=arguments.dry_run)
    outcome = _install(steps) if arguments.action == "install" else _uninstall(steps)
    print("# A dry run: nothing was changed." if steps.dry else outcome)
    return 0


def restart_service(path: str) -> list[str]:
    """Restarts it as the caller's version, with the caller's variables. Returns notes.

    The variables go in the runtime directory, so that one shell does not change them for good.
    """
    steps = _Steps()
    override, environment = _override_files()
    inherited = systemctl.run("show-environment")
    installed = _text(_environment_file())
    variables = _variables(inherited + installed)
    steps.write_variables(environment, variables)
    steps.write(override, units.service_override(sys.executable, environment))
    steps.systemctl("daemon-reload")
    _start(steps, path, new_socket=False)
    if all(line in installed for line in units.environment_text(variables).splitlines()):
        return []
    return [
        "systemd runs the daemon with this shell's variables until your systemd session ends. "
        "`camoufoxctl service install` keeps them."
    ]


def _install(steps: _Steps) -> str:
    if not _has_manager():
        if not steps.dry:
            return _NO_SYSTEMD
        print(f"# {_NO_SYSTEMD} With systemd:\n")
    path = paths.socket_path()
    environment = _environment_file()
    socket_file, service_file = _unit_files()
    # Do everything that may be refused before changing anything.
    socket_text = units.socket_unit(path)
    service_text = units.service_unit(sys.executable, environment)
    inherited = "" if steps.dry else systemctl.run("show-environment")
    old_path = paths.service_socket_path()

    try:
        # Blank where the caller has none, or the service would use systemd's and so other folders.
        unset_homes = dict.fromkeys(paths.XDG_HOMES, "")
        steps.write_variables(environment, unset_homes | _variables(inherited))
        steps.write(service_file, service_text)
        # From here on clients wait for systemd, instead of starting a daemon of their own.
        steps.write(socket_file, socket_text)
        steps.remove(*_override_files())
        # Name the units by path, in case systemd has another XDG_CONFIG_HOME than this shell.
        steps.systemctl("enable", str(socket_file), str(service_file))
        steps.systemctl("daemon-reload")
        _start(steps, path, new_socket=path != old_path)
    except CamoufoxError as error:
        if old_path or steps.dry:
            raise
        # Units that do not work would keep clients from starting a daemon.
        systemctl.succeeds("stop", SOCKET, SERVICE)
        systemctl.succeeds("disable", SOCKET, SERVICE)
        steps.remove(socket_file, service_file, environment)
        systemctl.succeeds("daemon-reload")
        raise CamoufoxError(error.code, f"{error.message} The service was not installed.") from None
    return (
        f"Installed {SOCKET} and {SERVICE} in {socket_file.parent}. The daemon runs on {path}.\n"
        "`camoufoxctl doctor` checks it, and `journalctl --user -u camoufoxd` shows its log."
    )


def _start(steps: _Steps, path: str, *, new_socket: bool) -> None:
    if not steps.dry:
        systemctl.succeeds("reset-failed", SOCKET, SERVICE)
    # A working socket stays open, so that calls made meanwhile wait in it.
    if new_socket or not (steps.dry or _socket_works(path)):
        steps.systemctl("stop", SOCKET, SERVICE)
        steps.stop_daemon(path)
        steps.systemctl("start", SOCKET)
    steps.systemctl("restart", SERVICE)


def _socket_works(path: str) -> bool:
    # systemd does not notice that the file was removed or replaced.
    if systemctl.succeeds("is-active", SOCKET) and (sock := try_connect(path)):
        sock.close()
        return True
    return False


def _uninstall(steps: _Steps) -> str:
    installed = [file for file in _unit_files() if file.exists()]
    files = [*installed, _environment_file(), *_override_files()]
    if not any(map(os.path.lexists, files)):
        return "The service is not installed."
    is_managed = _has_manager()
    if is_managed and installed:
        names = [file.name for file in installed]
        steps.systemctl("daemon-reload")
        steps.systemctl("stop", *names)
        steps.systemctl("disable", *names)
    steps.remove(*files)
    if is_managed:
        steps.systemctl("daemon-reload")
    return "Removed the service. The first read or search starts the daemon again."


def _has_manager() -> bool:
    return systemctl.is_booted() or os.path.exists(f"{paths.runtime_dir()}/systemd/private")


def _variables(inherited: str) -> dict[str, str]:
    """The caller's variables. Other `CAMOUFOX_*` ones are blanked, which unsets them."""
    names = [
        *_SETTING_VARIABLES,
        *re.findall(r"^CAMOUFOX_\w+(?==)", inherited, re.MULTILINE | re.ASCII),
    ]
    return dict.fromkeys(names, "") | units.callers_variables()


def _unit_files() -> tuple[Path, Path]:
    return Path(paths.units_dir(), SOCKET), Path(paths.units_dir(), SERVICE)


def _environment_file() -> Path:
    return Path(paths.config_dir(), "service.env")


def _override_files() -> tuple[Path, Path]:
    folder = Path(paths.runtime_dir(), "systemd", "user", f"{SERVICE}.d")
    return folder / "restart.conf", folder / "restart.env"


def _text(file: Path) -> str:
    with suppress(OSError):
        return file.read_bytes().decode(errors="replace")
    return ""


def _unchangeable(file: Path, error: OSError) -> CamoufoxError:
    return CamoufoxError(
        "config_error",
        f"{file} cannot be changed ({error.strerror}). Correct that, then run the command again.",
    )
