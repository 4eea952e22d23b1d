"""The text of the systemd units and of their environment file."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from camoufox_client.framing import camoufox_variables
from camoufox_client.paths import MAX_SOCKET_PATH_BYTES, XDG_HOMES, absolute
from camoufox_client.wire import CamoufoxError

SOCKET = "camoufoxd.socket"
SERVICE = "camoufoxd.service"

# Files and folders of the browser and of certificates.
_PATHS = ("PLAYWRIGHT_BROWSERS_PATH", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS")
_PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY")
_DISPLAY = ("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY")
_BROWSER_DOWNLOAD = (
    "HF_ENDPOINT",
    "HF_HUB_OFFLINE",
    "PLAYWRIGHT_DOWNLOAD_HOST",
    "PLAYWRIGHT_CHROMIUM_DOWNLOAD_HOST",
    "PLAYWRIGHT_DOWNLOAD_CONNECTION_TIMEOUT",
    "PLAYWRIGHT_HOST_PLATFORM_OVERRIDE",
)
# A dry run shows the values of these, and masks all others.
_PUBLIC = {
    *XDG_HOMES,
    *_PATHS,
    *_DISPLAY,
    "PATH",
    "NO_PROXY",
    "CAMOUFOX_CONFIG_PATH",
    "CAMOUFOX_ALLOW_PRIVATE_HOSTS",
}


def socket_unit(socket_path: str) -> str:
    # systemd 252 accepts such a path, and then loses its socket at the next daemon-reload.
    is_fragile = re.search(r"""[^ -~]|["'\\]""", socket_path)
    if is_fragile or len(socket_path) > MAX_SOCKET_PATH_BYTES:
        raise CamoufoxError(
            "unsupported",
            f"systemd cannot hold a socket at {socket_path!a}. Set CAMOUFOXD_SOCKET to a path of "
            f"at most {MAX_SOCKET_PATH_BYTES} ASCII characters, with no quote or backslash.",
        )
    return _filled(SOCKET, ListenStream=_bare_path(socket_path))


def service_unit(python: str, environment_file: Path) -> str:
    return _filled(SERVICE, ExecStart=_command(python), EnvironmentFile=_pattern(environment_file))


def service_override(python: str, environment_file: Path) -> str:
    return (
        f"[Service]\nExecStart=\nExecStart={_command(python)}\n"
        f"EnvironmentFile={_pattern(environment_file)}\n"
    )


def callers_variables() -> dict[str, str]:
    """Every variable that the daemon reads, so that the service behaves as the caller's would."""
    names = [
        "PATH",
        *XDG_HOMES,
        *_DISPLAY,
        *_BROWSER_DOWNLOAD,
        *_PROXIES,
        *map(str.lower, _PROXIES),
    ]
    found = {name: value for name in names if (value := os.environ.get(name))}
    # The service has another working directory.
    found |= {name: absolute(value) for name in _PATHS if (value := os.environ.get(name))}
    return found | camoufox_variables()


def masked(variables: Mapping[str, str]) -> dict[str, str]:
    """Addresses are hidden whole, since a password or a token can be anywhere in one."""
    return {k: v if k.upper() in _PUBLIC or not v else "***" for k, v in variables.items()}


def environment_text(variables: Mapping[str, str]) -> str:
    lines = []
    for name, value in sorted(variables.items()):
        if not re.fullmatch(r"\w+", name, re.ASCII) or re.search("[\ud800-\udfff]", value):
            raise CamoufoxError(
                "unsupported", f"systemd cannot hold the variable {name!a}. Correct or unset it."
            )
        escaped = re.sub(r'[\\"$`]', r"\\\g<0>", value)
        lines.append(f'{name}="{escaped}"\n')
    return "".join(lines)


def _filled(unit: str, **values: str) -> str:
    here = Path(__file__).parents[1]
    # A wheel has them inside the package, and a checkout at its top.
    folder = here / "unit_files" if (here / "unit_files").is_dir() else here.parents[1] / "systemd"
    lines = []
    for line in (folder / unit).read_text("utf-8").splitlines():
        key = line.partition("=")[0]
        lines.append(f"{key}={values[key]}\n" if key in values else f"{line}\n")
    return "".join(lines)


def _command(python: str) -> str:
    if re.fullmatch(r"[\w/.+@-]+", python, re.ASCII):
        return f"{python} -P -m camoufoxd"
    # systemd refuses some characters in a program's name, but none in an argument.
    word = re.sub(rb"[^\w /.+@-]", lambda byte: b"\\x%02x" % byte[0][0], os.fsencode(python))
    # Escapes are undone before specifiers and variables are looked for.
    quoted = word.decode().replace(r"\x25", "%%").replace(r"\x24", "$$")
    return f"""/bin/sh -c 'exec "$$@"' sh "{quoted}" -P -m camoufoxd"""


def _pattern(file: Path) -> str:
    """EnvironmentFile takes a glob."""
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", _bare_path(str(file)))


def _bare_path(path: str) -> str:
    """Escapes a path for the unit settings that do not support quoting."""
    if re.search(r"[\x00-\x1f\x7f\ud800-\udfff]|[\\ ]$", path):
        raise CamoufoxError(
            "unsupported",
            f"A unit file cannot name {path!a}. Use a path in UTF-8 with no control character, "
            "and no space or backslash at its end.",
        )
    return path.replace("%", "%%")
