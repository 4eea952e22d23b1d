"""A first read succeeds whatever browsers the machine has, or lacks."""

import io
import json
import os
import stat
import subprocess
import sys
import zipfile

import pytest

from camoufox_client import Client
from camoufoxd.browser.chromium import executable, installer
from tests.browser.chromium.test_chromium import program
from tests.support.processes import BIN, HERE, failure, free_port, says
from tests.support.web import LAB, Reply

pytestmark = pytest.mark.skipif(
    any(os.path.exists(os.path.expanduser(p)) for p in executable._CANDIDATES if "/" in p),
    reason="a browser here is found without PATH",
)
MAC = "chrome-mac-arm64/Google Chrome for Testing.app/Contents"


def archive(files):
    """From names to contents, which are programs unless they start with an arrow."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as zipped:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            kind = stat.S_IFLNK if content.startswith("-> ") else stat.S_IFREG
            member.external_attr = (kind | 0o755) << 16
            zipped.writestr(member, content.removeprefix("-> "))
    return Reply(packed.getvalue(), type="application/zip")


def failing(said):
    return f"""[ "$1" = --version ] && echo Chromium 150.0.0.0 && exit
        echo "$@" >> "$HOME/tried"; echo '{said}' >&2"""


def downloads(web):
    return [each.url for each in web.requests if ".zip" in each.url]


@pytest.fixture
def working(chromium_folder):
    return f'PATH={os.defpath} exec {chromium_folder / "chromium"} "$@"'


@pytest.fixture
def bare(own_daemon, web, tmp_path):
    """Its only browsers are those in `tmp_path`, and it downloads from the tests' own server."""
    daemon = own_daemon(PLAYWRIGHT_DOWNLOAD_HOST=f"http://127.0.0.1:{web.http_port}")
    daemon.env["PATH"] = f"{tmp_path}/first:{tmp_path}:{BIN}"
    return daemon.start()


@pytest.fixture
def fetch(web, tmp_path):
    variables = {
        "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path),
        "PLAYWRIGHT_DOWNLOAD_HOST": f"http://127.0.0.1:{web.http_port}/overruled",
        "PLAYWRIGHT_CHROMIUM_DOWNLOAD_HOST": f"http://127.0.0.1:{web.http_port}/mirror/",
    }

    def fetch(reply, **more):
        web.route("http://127.0.0.1/*", reply)
        command = [sys.executable, "-m", installer.__name__]
        return subprocess.run(
            command, env=variables | more, capture_output=True, text=True, timeout=60
        )

    return fetch


def test_with_no_browser_it_reads_over_plain_http_and_says_so(bare, web):
    for path in ("static", "form"):
        page = bare.client.read(f"{LAB}/{path}")
        assert page.served_by == "http"
        assert says(page, "not rendered")
        assert says(page, "None could be downloaded: the server answered HTTP 404. Install")
    assert len(downloads(web)) == 1


def test_it_downloads_once_and_passes_over_a_snap(bare, web, working, tmp_path):
    (tmp_path / "chromium").symlink_to(program(tmp_path / "usr", failing("snap"), "snap"))
    program(tmp_path, f"{failing('snap')}\nexec /snap/bin/chromium", "chromium-browser")
    web.route("http://127.0.0.1/*", archive({"chrome-linux64/chrome": f"#!/bin/sh\n{working}"}))
    heard = []
    client = Client(bare.socket, on_progress=heard.append)
    assert client.read(f"{LAB}/static").served_by == "chromium"
    assert heard[0].startswith("Downloading Chromium")
    bare.start()
    assert client.read(f"{LAB}/static").served_by == "chromium"
    assert len(downloads(web)) == 1
    assert not (bare.home / "tried").exists()


def test_each_browser_is_tried_in_turn(bare, web, working, tmp_path):
    program(tmp_path / "first", failing("No usable sandbox!"))
    program(tmp_path, "exit 127")
    program(tmp_path, "", "chromium-browser").write_bytes(b"\x7fELF for another processor")
    good = program(tmp_path, working, "google-chrome")
    page = bare.client.read(f"{LAB}/static")
    assert (page.served_by, downloads(web)) == ("chromium", [])
    assert bare.client.status().browser.address == str(good)


def test_without_a_sandbox_it_reads_plainly_until_a_browser_is_installed(
    bare, web, working, tmp_path
):
    program(tmp_path, failing("No usable sandbox! If you are running on Ubuntu 23.10+"))
    page = bare.client.read(f"{LAB}/static")
    assert (page.served_by, "MARK-STATIC" in page.text) == ("http", True)
    assert says(page, "scripts") and says(page, "AppArmor") and says(page, "Chrome's .deb")
    assert "AppArmor" in failure(bare.client.open, f"{LAB}/form").message
    assert not downloads(web)
    assert ("--no-sandbox" in (bare.home / "tried").read_text()) == (os.geteuid() == 0)
    program(tmp_path, working, "google-chrome")
    assert bare.client.read(f"{LAB}/static", fresh=True).served_by == "chromium"


def test_a_headed_browser_gets_the_display(own_daemon, tmp_path):
    script = 'echo "$WAYLAND_DISPLAY $*" > "$HOME/tried"; echo "Missing X server" >&2'
    config = {"browser": {"headless": False, "executable": str(program(tmp_path, script))}}
    daemon = own_daemon(config, WAYLAND_DISPLAY="wayland-7").start()
    assert "WAYLAND_DISPLAY" in failure(daemon.client.read, f"{LAB}/static").message
    display, *flags = (daemon.home / "tried").read_text().split()
    assert (display, "--ozone-platform=wayland" in flags) == ("wayland-7", True)


def test_earlier_downloads_are_found_newest_first(tmp_path, monkeypatch):
    monkeypatch.delenv("PLAYWRIGHT_BROWSERS_PATH", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))

    def put(name, inner="chrome-linux", is_whole=True):
        made = program(tmp_path / name / inner, "", "chrome")
        if is_whole:
            (tmp_path / name / "INSTALLATION_COMPLETE").touch()
        return str(made)

    put("ms-playwright/chromium-1300", is_whole=False)
    put("ms-playwright/chromium-tip-of-tree-1400")
    assert [
        put("camoufoxd/browsers/chromium-1260", "chrome-linux64"),
        put("ms-playwright/chromium-1200", f"{MAC}/MacOS"),
        put("ms-playwright/chromium-978"),
    ] == installer.downloaded()


def test_a_mac_application_keeps_its_links_and_modes(fetch, web, tmp_path):
    files = {
        f"{MAC}/Frameworks/Versions/Current": "-> 161",
        f"{MAC}/Frameworks/Versions/161/Helper": "helper",
        f"{MAC}/MacOS/Google Chrome for Testing": "browser",
    }
    done = fetch(archive(files), PLAYWRIGHT_HOST_PLATFORM_OVERRIDE="mac15-arm64")
    assert (done.returncode, done.stdout) == (0, "100%\n")
    [url] = downloads(web)
    assert url.startswith("//127.0.0.1/mirror/builds/cft/")
    assert url.endswith("/mac-arm64/chrome-mac-arm64.zip")
    [helper] = tmp_path.glob(f"chromium-*/{MAC}/Frameworks/Versions/Current/Helper")
    assert os.access(helper, os.X_OK)


def test_the_download_goes_through_the_proxy_or_not_at_all(fetch, web):
    files = archive({"chrome-linux64/chrome": ""})
    web.route("http://proxied.example.com/*", files)
    mirror = {"PLAYWRIGHT_CHROMIUM_DOWNLOAD_HOST": "http://proxied.example.com"}
    sealed = {"PYTHONPATH": str(HERE / "sealed"), "TEST_PORTS": json.dumps(web.ports)}
    down = fetch(files, ALL_PROXY=f"socks5h://127.0.0.1:{free_port()}", **mirror, **sealed)
    assert "ALL_PROXY" in down.stderr and not downloads(web)
    done = fetch(files, ALL_PROXY=f"127.0.0.1:{web.proxy_port}", **mirror, **sealed)
    assert (done.returncode, len(web.proxied)) == (0, 1)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [(Reply("<p>Sign in to the wifi"), "damaged"), (archive({"README": ""}), "no browser")],
)
def test_a_bad_download_says_why_and_leaves_nothing(fetch, tmp_path, reply, reason):
    done = fetch(reply)
    assert (done.returncode, reason in done.stderr) == (1, True)
    assert os.listdir(tmp_path) == [".camoufoxd.lock"]
