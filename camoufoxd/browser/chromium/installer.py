"""Downloads the Chromium build that Playwright publishes. Run as a program, it prints its progress.

Addresses, folders and variables are Playwright's, so its mirrors and its downloads serve us too.
"""

import fcntl
import os
import platform
import shutil
import ssl
import stat
import sys
import urllib.request
import zipfile
from dataclasses import replace
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError

import platformdirs
import trio
import truststore

from camoufox_client.wire import CamoufoxError
from camoufoxd.config.settings import Settings
from camoufoxd.guard.guard import Guard
from camoufoxd.web.urls import endpoint

# From browsers.json in Playwright 1.66.1.
_REVISION = 1260
_VERSION = "161.0.8219.4"
_HOST = "https://cdn.playwright.dev"
_BUILDS = {
    ("linux", "x64"): "linux64",
    ("linux", "arm64"): "linux-arm64",
    ("darwin", "x64"): "mac-x64",
    ("darwin", "arm64"): "mac-arm64",
}
_PROCESSORS = {"x86_64": "x64", "aarch64": "arm64"}
_PROGRAMS = ("chrome-linux*/chrome", "chrome-mac*/*.app/Contents/MacOS/*")
_MARKER = "INSTALLATION_COMPLETE"
_TIMEOUT_MS = 30_000


def downloaded() -> list[str]:
    """The browsers that we or Playwright have downloaded, newest first."""
    found = [
        (int(revision), str(program))
        for root in _folders()
        for marker in root.glob(f"chromium-*/{_MARKER}")
        if (revision := marker.parent.name.removeprefix("chromium-")).isdecimal()
        for program in _programs(marker.parent)
    ]
    return [program for _, program in sorted(found, reverse=True)]


def is_needed() -> bool:
    return not any((root / f"chromium-{_REVISION}" / _MARKER).exists() for root in _folders())


def _folders() -> list[Path]:
    """The first is ours to write. Playwright deletes from its own what it does not use."""
    named = os.environ.get("PLAYWRIGHT_BROWSERS_PATH")
    # "0" means inside Playwright's package.
    if named and named != "0":
        return [Path(named).expanduser()]
    cache = platformdirs.user_cache_path
    return [cache("camoufoxd") / "browsers", cache("ms-playwright")]


def _programs(folder: Path) -> list[Path]:
    return [program for pattern in _PROGRAMS for program in folder.glob(pattern)]


def _address() -> str:
    system = sys.platform
    processor = _PROCESSORS.get(platform.machine(), platform.machine())
    if named := os.environ.get("PLAYWRIGHT_HOST_PLATFORM_OVERRIDE"):
        system = "darwin" if named.startswith("mac") else "linux"
        processor = "arm64" if named.endswith("arm64") else "x64"
    if (build := _BUILDS.get((system, processor))) is None:
        raise ValueError(f"there is no build for {system} on {processor}")
    host = (
        os.environ.get("PLAYWRIGHT_CHROMIUM_DOWNLOAD_HOST")
        or os.environ.get("PLAYWRIGHT_DOWNLOAD_HOST")
        or _HOST
    )
    return f"{host.rstrip('/')}/builds/cft/{_VERSION}/{build}/chrome-{build}.zip"


async def _fetch(address: str, file: Path) -> None:
    """Goes through a guard of its own, and so through the user's proxy, of whatever kind."""
    policy = Settings(os.environ).current().policy
    # The lists are meant for pages, and a mirror may well be private.
    guard = Guard(
        replace(policy, allow_private=True, blocked=frozenset(), blocked_ports=frozenset())
    )
    failure: Exception | None = None
    async with trio.open_nursery() as nursery:
        await nursery.start(guard.serve)
        try:
            await trio.to_thread.run_sync(_save, address, file, f"http://127.0.0.1:{guard.port}")
        except (OSError, ValueError, HTTPException) as error:
            place = endpoint(address)
            failure = (place and guard.failure(*place, since=0)) or error
        nursery.cancel_scope.cancel()
    if failure:
        raise failure


def _save(address: str, file: Path, proxy: str) -> None:
    trust = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if extra := os.environ.get("NODE_EXTRA_CA_CERTS"):
        trust.load_verify_locations(extra)
    timeout_ms = float(os.environ.get("PLAYWRIGHT_DOWNLOAD_CONNECTION_TIMEOUT") or 0) or _TIMEOUT_MS
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({"http": proxy, "https": proxy}),
        urllib.request.HTTPSHandler(context=trust),
    )
    with opener.open(address, timeout=timeout_ms / 1000) as answer, file.open("wb") as saved:
        size = int(answer.headers.get("Content-Length", 0))
        reported = None
        while chunk := answer.read(1 << 20):
            saved.write(chunk)
            if size and (tenths := saved.tell() * 10 // size) != reported:
                reported = tenths
                print(f"{tenths * 10}%", flush=True)


def _unpack(file: Path, folder: Path) -> None:
    """`zipfile` keeps neither modes nor links, and a macOS application needs both."""
    with zipfile.ZipFile(file) as archive:
        links = []
        for member in archive.infolist():
            path = Path(archive.extract(member, folder))
            mode = member.external_attr >> 16
            if stat.S_ISLNK(mode):
                links.append((path, path.read_text()))
            elif mode & stat.S_IXUSR:
                path.chmod(0o755)
    # Last, so that nothing is written through one.
    for path, target in links:
        path.unlink()
        path.symlink_to(target)


def _install() -> None:
    address = _address()
    root = _folders()[0]
    root.mkdir(parents=True, exist_ok=True)
    with (root / ".camoufoxd.lock").open("w") as lock:
        # Daemons on other sockets share the folder.
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not is_needed():
            return
        # One name, so that what a killed download left is cleared by the next.
        draft = root / ".camoufoxd-draft"
        final = root / f"chromium-{_REVISION}"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            trio.run(_fetch, address, draft / "zip")
            _unpack(draft / "zip", unpacked := draft / "unpacked")
            if not (programs := _programs(unpacked)):
                raise ValueError("the archive holds no browser")
            programs[0].chmod(0o755)
            (unpacked / _MARKER).touch()
            shutil.rmtree(final, ignore_errors=True)
            unpacked.rename(final)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def main() -> str | None:
    """Gives the reason for a failure. It never quotes the server, whose text is untrusted."""
    try:
        _install()
    except CamoufoxError as error:
        return error.message.rstrip(".")
    except HTTPError as error:
        return f"the server answered HTTP {error.code}"
    except (zipfile.BadZipFile, HTTPException):
        return "the archive was cut short or damaged"
    except (OSError, ValueError) as error:
        return str(getattr(error, "reason", error))
    return None


if __name__ == "__main__":
    sys.exit(main())
