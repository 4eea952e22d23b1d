"""`service install`, `service uninstall`, and `restart` once the service is installed."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from camoufox_client import CamoufoxError, paths
from camoufoxctl.service import systemctl, units
from tests.support.processes import is_alive

ROOT = Path(__file__).parents[3]
ODD = "a b%h$HOME\"q'\\z`x`*"
needs_systemd = pytest.mark.skipif(
    not shutil.which("systemd-analyze"), reason="systemd is not installed"
)


def asked(user):
    """What systemctl was told to do since the last time."""
    log = user.home / "systemctl.log"
    lines = log.read_text().splitlines() if log.exists() else []
    log.unlink(missing_ok=True)
    return [line.removeprefix("--user ") for line in lines]


def files(user):
    return {file for file in user.home.rglob("*") if file.is_file()}


def variable(file, name):
    """systemd reads a double-quoted value as a shell does."""
    command = ["sh", "-c", f'. "$0"; printf %s "${{{name}-unset}}"', file]
    return subprocess.run(command, env={}, capture_output=True, check=True).stdout.decode()


def verify(user, *unit_files):
    command = ["systemd-analyze", "--user", "--man=no", "verify", *unit_files]
    done = subprocess.run(command, env=user.env, capture_output=True, text=True)
    assert (done.returncode, [x for x in done.stderr.splitlines() if "camo" in x]) == (0, [])


def test_install_takes_over_and_uninstall_undoes_it(user):
    running = user.start().process
    before = files(user)
    done = user.ctl("service", "install")
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("Installed")
    assert not is_alive(running)
    socket_unit, service_unit = user.units / units.SOCKET, user.units / units.SERVICE
    assert f"\nListenStream={user.socket}\n" in socket_unit.read_text()
    assert f"\nExecStart={Path(sys.executable).parent}/python" in service_unit.read_text()
    steps = asked(user)
    assert f"enable {socket_unit} {service_unit}" in steps
    assert steps[-2:] == ["start camoufoxd.socket", "restart camoufoxd.service"]

    assert user.ctl("service", "uninstall").stdout.startswith("Removed")
    assert "disable camoufoxd.socket camoufoxd.service" in asked(user)
    assert files(user) == before
    assert user.ctl("service", "uninstall").stdout == "The service is not installed.\n"


def test_variables_stay_text_and_secrets_stay_private(user):
    secrets = {
        "CAMOUFOX_API_KEY": f"SECRET {ODD}\nExecStart=/bin/false\\",
        "CAMOUFOX_GATEWAY_URL": "https://me:SECRET@gateway.example.com",
        "https_proxy": "http://me:SECRET@proxy.example.com:3128",
    }
    before = files(user)
    dry = user.ctl("service", "install", "--dry-run", **secrets)
    assert "SECRET" not in dry.stdout
    assert 'CAMOUFOX_API_KEY="***"' in dry.stdout
    assert "Type=notify" in dry.stdout
    assert files(user) == before

    user.ctl("service", "install", UNRELATED_TOKEN="SECRET", **secrets)
    environment = user.config_file.with_name("service.env")
    assert [file for file in files(user) if "SECRET" in file.read_text()] == [environment]
    assert environment.stat().st_mode & 0o777 == 0o600
    assert {name: variable(environment, name) for name in secrets} == secrets
    assert variable(environment, "UNRELATED_TOKEN") == "unset"
    assert variable(environment, "CAMOUFOX_INHERITED") == ""

    installed = files(user)
    assert f"Would remove {environment}" in user.ctl("service", "uninstall", "--dry-run").stdout
    assert files(user) == installed


def test_the_service_gets_the_callers_folders_and_no_others(user):
    homes = {"XDG_STATE_HOME": str(user.home / "state"), "XDG_CACHE_HOME": "relative"}
    user.ctl("service", "install", **homes)
    environment = user.config_file.with_name("service.env")
    assert {name: variable(environment, name) for name in homes} == homes
    assert variable(environment, "XDG_DATA_HOME") == ""


@needs_systemd
def test_systemd_accepts_the_units_as_shipped(user):
    program = user.home / ".local/bin/camoufoxd"
    program.parent.mkdir(parents=True)
    program.symlink_to(sys.executable)
    verify(user, *(ROOT / "systemd").iterdir())


@needs_systemd
def test_systemd_accepts_odd_paths(user, monkeypatch):
    user.units.mkdir(parents=True)
    path = "/tmp/a b%h$HOME*%t/daemon.sock"
    (user.units / units.SOCKET).write_text(units.socket_unit(path))
    service = units.service_unit(f"/opt/{ODD}\nUser=x/python", Path(f"/tmp/{ODD}/service.env"))
    (user.units / units.SERVICE).write_text(service)
    verify(user, *user.units.iterdir())
    assert r'"/opt/a b%%h$$HOME\x22q\x27\x5cz\x60x\x60\x2a\x0aUser\x3dx/python"' in service
    assert "EnvironmentFile=/tmp/a b%%h$HOME\"q'\\\\z`x`\\*/service.env\n" in service
    monkeypatch.setenv("XDG_CONFIG_HOME", user.env["XDG_CONFIG_HOME"])
    assert paths.service_socket_path() == path


def test_the_shipped_socket_unit_listens_where_clients_look(user, monkeypatch):
    shutil.copytree(ROOT / "systemd", user.units)
    for name in ("XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"):
        monkeypatch.setenv(name, user.env[name])
    assert paths.service_socket_path() == paths.default_socket_path()


@pytest.mark.parametrize(
    "variables",
    [
        {"CAMOUFOXD_SOCKET": "/tmp/a\nExecStartPre=/bin/false"},
        {"CAMOUFOXD_SOCKET": "/tmp/" + "a" * 110},
        {"CAMOUFOXD_SOCKET": "/tmp/it's/daemon.sock"},
        {"CAMOUFOX_API_KEY": os.fsdecode(b"\xff")},
    ],
    ids=["newline", "long", "quote", "not UTF-8"],
)
def test_what_a_unit_cannot_hold_is_refused_before_any_change(user, variables):
    done = user.ctl("service", "install", **variables)
    assert (done.returncode, done.stderr.partition(":")[0]) == (1, "unsupported")
    assert not user.units.exists()


@pytest.mark.parametrize("path", ["/tmp/a\\", "/tmp/a\nUser=root"])
def test_a_path_may_not_run_onto_the_next_line(path):
    with pytest.raises(CamoufoxError, match="cannot name"):
        units.service_unit(sys.executable, Path(path))


def test_a_manager_out_of_reach_changes_nothing(user):
    done = user.ctl("service", "install", FAILING="show-environment")
    assert done.returncode == 1
    assert "Failed to connect to bus. Run it from a login session" in done.stderr
    assert not user.units.exists()


def test_a_failed_install_leaves_clients_able_to_start_the_daemon(user):
    done = user.ctl("service", "install", FAILING="restart")
    assert done.returncode == 1
    assert "not installed" in done.stderr
    assert user.ctl("config").returncode == 0


@pytest.mark.skipif(systemctl.is_booted(), reason="this machine runs systemd")
def test_without_systemd_no_service_is_needed(user):
    (user.home / "runtime/systemd/private").unlink()
    done = user.ctl("service", "install")
    assert (done.returncode, asked(user)) == (0, [])
    assert "no service is needed" in done.stdout
    assert not user.units.exists()


def test_restart_hands_systemd_the_callers_variables(user):
    user.ctl("service", "install", CAMOUFOX_API_KEY="old", CAMOUFOX_EXTRA="old")
    # What systemd would do, since the stand-in starts nothing.
    subprocess.run([sys.executable, "-m", "camoufoxd", "--detach"], env=user.env, check=True)
    asked(user)
    done = user.ctl("restart", SOCKET_IS_ACTIVE="1", CAMOUFOX_ALLOW_PRIVATE_HOSTS="1")
    assert "`camoufoxctl service install` keeps them" in done.stdout
    steps = asked(user)
    assert steps[-1] == "restart camoufoxd.service"
    assert not any(step.startswith("stop") for step in steps)

    folder = user.home / "runtime/systemd/user/camoufoxd.service.d"
    environment = folder / "restart.env"
    assert f"EnvironmentFile={environment}\n" in (folder / "restart.conf").read_text()
    assert environment.stat().st_mode & 0o777 == 0o600
    names = ["CAMOUFOX_ALLOW_PRIVATE_HOSTS", "CAMOUFOX_API_KEY", "CAMOUFOX_EXTRA"]
    assert [variable(environment, name) for name in names] == ["1", "", ""]
    assert variable(user.config_file.with_name("service.env"), "CAMOUFOX_API_KEY") == "old"

    user.ctl("service", "install")
    assert not any(folder.iterdir())


@pytest.mark.skipif(not shutil.which("uv"), reason="uv is not installed")
def test_the_wheel_finds_its_own_units(user):
    subprocess.run(["uv", "build", "-q", "--offline", "--wheel", "-o", user.home, ROOT], check=True)
    site = user.home / "site"
    with zipfile.ZipFile(next(user.home.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    shipped = site / "camoufoxctl/unit_files"
    assert sorted(os.listdir(shipped)) == sorted(os.listdir(ROOT / "systemd"))
    with (shipped / units.SOCKET).open("a") as unit:
        unit.write("# From the wheel\n")
    dry = user.ctl("service", "install", "--dry-run", PYTHONPATH=str(site))
    assert "# From the wheel" in dry.stdout
