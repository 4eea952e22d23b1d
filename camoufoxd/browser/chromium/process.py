"""Starting Chromium so that it has no way out but the guard, and cannot outlive the daemon."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import trio
from msgspec import Struct

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.chromium import certificates, confinement
from camoufoxd.browser.chromium.devtools import DevTools, Params
from camoufoxd.browser.chromium.identity import identity
from camoufoxd.web.credentials import SiteSettings

# A page allocates most as it loads, and V8's young heap starts too small for that.
_HEAP = "--js-flags=--max-old-space-size=1024 --min-semi-space-size=16"
_LIMITS = ("--deny-permission-prompts", _HEAP)
# These turn off background traffic, prompts and throttling.
_QUIET = (
    "--no-first-run", "--no-default-browser-check", "--no-startup-window", "--mute-audio",
    "--disable-background-networking", "--disable-component-update", "--disable-sync",
    "--component-updater=url-source=about:blank",
    # Nothing switches off its look-up of Google accounts, so that goes to a port that it refuses.
    "--gaia-url=http://127.0.0.1:1",
    "--disable-extensions", "--disable-component-extensions-with-background-pages",
    "--disable-default-apps", "--disable-breakpad", "--disable-field-trial-config",
    "--disable-search-engine-choice-screen", "--password-store=basic", "--use-mock-keychain",
    "--disable-background-timer-throttling", "--disable-renderer-backgrounding",
    "--disable-backgrounding-occluded-windows", "--disable-hang-monitor",
    "--disable-blink-features=AutomationControlled", "--window-size=1280,900",
)  # fmt: skip
# Headless, Chromium reports no mouse and an 800 by 600 screen, so `@media (hover)` menus stay shut.
_DESKTOP = (
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,"
    "primaryPointerType=4,availablePointerTypes=4",
    "--screen-info={1920x1080}",
)
_FEATURES_OFF = (
    # These would start a new renderer for each page in a reused tab.
    "BackForwardCache", "RenderDocument", "ProactivelySwapBrowsingInstance",
    # These load pages of the browser's own into every window.
    "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "InitialWebUI", "WebUIReloadButton",
    # This would give the page in a minimised window less of the processor than its toolbar.
    "PMProcessPriorityPolicy",
    # These make requests that nobody asked for.
    "Translate", "OptimizationHints", "MediaRouter", "NetworkTimeServiceQuerying", "AimEnabled",
    "PreconnectToSearch", "AutofillServerCommunication", "WebRtcHideLocalIpsWithMdns",
    "HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "HttpsFirstModeIncognito",
    "PaintHolding",
)  # fmt: skip
# DevTools does not report the death of a separate network process: loads hang or fail, and cookies
# are lost. The browser's own death is noticed. On Linux that process has no sandbox to lose.
_NETWORK_IN_PROCESS = "NetworkServiceInProcess2"
# A `keepalive` request outlives its page by 30 s. Six that hang take all the connections to their
# host, and the next page there would time out.
_SHORT_KEEPALIVE = "KeepAliveInBrowserMigration:disconnected_loader_timeout_seconds/3"
# Chromium holds back a page's later scripts until those in its head have arrived, so as to paint
# sooner. That costs a read one more round trip.
_ALL_REQUESTS_AT_ONCE = (
    "--force-fieldtrials=RendererSideResourceScheduler/Wide",
    "--force-fieldtrial-params=RendererSideResourceScheduler.Wide:tight_limit/1024",
    "--force-effective-connection-type=4G",
)
# It also sends at most ten of them at once over HTTP/1.1, whatever their hosts.
_MANY_SCRIPTS_AT_ONCE = (
    "ThrottleDelayable:EffectiveConnectionType1/4G/MaxDelayableRequests1/64/NonDelayableWeight1/0"
)
_MIN_SHARED_BYTES = 2 * 2**30

# A shell that waits for a line on its input, so that the reaper is in place before the browser
# starts. Chromium wants its DevTools pipe on descriptors 3 and 4.
_LAUNCHER = 'read _ && exec "$@" 3<&0 4>&1 </dev/null >&2'
# A shell that kills the browser and removes its profile when its own input ends, which happens even
# if the daemon is killed. A frozen browser would not notice the end of its own pipe.
_REAPER = 'trap "" HUP INT TERM; read _; kill -9 "-$1"; rm -rf "$2" || { sleep 1; rm -rf "$2"; }'


class Options(Struct, frozen=True):
    executable: str | None
    headless: bool
    sandbox: bool
    block_media: bool
    idle_seconds: float
    # Variables that say where its window goes. An empty one is unset.
    display: dict[str, str] = {}
    sites: dict[str, SiteSettings] = {}


class MachineLacksSupport(CamoufoxError):
    """The machine lacks a sandbox or a display, which a downloaded browser would lack too."""


class Process:
    def __init__(
        self,
        process: trio.Process,
        folder: str,
        executable: str,
        user_agent_override: Params | None,
    ) -> None:
        assert process.stdin and process.stdout
        self._process = process
        self.executable = executable
        self._stderr_tail = b""
        self.pid = process.pid
        self.folder = folder
        self.devtools = DevTools(process.stdin, process.stdout)
        self.devtools.identity = user_agent_override

    async def listen_to_stderr(self) -> None:
        assert self._process.stderr
        async for output in self._process.stderr:
            self._stderr_tail = (self._stderr_tail + output)[-4000:]

    def why_it_failed(self) -> CamoufoxError:
        return _failure(self.executable, self._stderr_tail.decode(errors="replace").strip())


@asynccontextmanager
async def launched(executable: str, options: Options, guard_port: int) -> AsyncIterator[Process]:
    features = [_SHORT_KEEPALIVE, _MANY_SCRIPTS_AT_ONCE]
    if sys.platform == "linux":
        features.append(_NETWORK_IN_PROCESS)
    arguments = [
        *confinement.flags(guard_port),
        *_LIMITS,
        *_QUIET,
        *_ALL_REQUESTS_AT_ONCE,
        f"--enable-features={','.join(features)}",
        f"--disable-features={','.join(_FEATURES_OFF)}",
        "--remote-debugging-pipe",
    ]
    environment = {k: v for k, v in os.environ.items() if not k.startswith("CAMOUFOX_")}
    environment = {k: v for k, v in (environment | options.display).items() if v}
    user_agent_override = await _identity_of(executable) if options.headless else None
    if user_agent_override:
        arguments += [
            "--headless",
            "--disable-gpu",
            *_DESKTOP,
            f"--user-agent={user_agent_override['userAgent']}",
        ]
    elif "WAYLAND_DISPLAY" in environment and "DISPLAY" not in environment:
        arguments.append("--ozone-platform=wayland")
    # Chromium refuses to sandbox root.
    if not options.sandbox or os.geteuid() == 0:
        arguments.append("--no-sandbox")
    if _has_small_shared_memory():
        arguments.append("--disable-dev-shm-usage")
    # Chromium puts a socket in there, whose path must be short.
    parent = tempfile.gettempdir()
    folder = tempfile.mkdtemp(prefix="camoufoxd-", dir=parent if len(parent) < 30 else "/tmp")
    _write_preferences(folder)
    with trio.CancelScope(shield=True):
        browser = await trio.lowlevel.open_process(
            ["/bin/sh", "-c", _LAUNCHER, "sh", executable, *arguments, f"--user-data-dir={folder}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment | {"TMPDIR": folder, "BREAKPAD_DUMP_LOCATION": folder},
            start_new_session=True,
        )
        reaper = await trio.lowlevel.open_process(
            ["/bin/sh", "-c", _REAPER, "sh", str(browser.pid), folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PATH": os.defpath},
            start_new_session=True,
        )
    try:
        await _start_browser(browser)
        yield Process(browser, folder, executable, user_agent_override)
    finally:
        with trio.move_on_after(5, shield=True):
            for stream in (reaper.stdin, browser.stdin, browser.stdout, browser.stderr):
                if stream:
                    await stream.aclose()
            await reaper.wait()
            browser.kill()
            await browser.wait()


def _write_preferences(user_data_dir: str) -> None:
    file = Path(user_data_dir, "Default", "Preferences")
    file.parent.mkdir()
    file.write_text(json.dumps(confinement.PREFERENCES | certificates.preferences()))


def _has_small_shared_memory() -> bool:
    """A container's /dev/shm has 64 MB, and in builds that use it, pages crash when it is full."""
    try:
        return shutil.disk_usage("/dev/shm").free < _MIN_SHARED_BYTES
    except OSError:
        return sys.platform == "linux"


async def _start_browser(launcher: trio.Process) -> None:
    assert launcher.stdin
    if sys.platform == "linux":
        # No person waits on this browser's input, so its many threads need not interrupt the one
        # that renders each time they wake. All its processes inherit this.
        with suppress(OSError):
            if os.sched_getscheduler(0) == os.SCHED_OTHER:
                os.sched_setscheduler(launcher.pid, os.SCHED_BATCH, os.sched_param(0))
    # If the shell has died, the DevTools pipe closes, and the failure is reported there.
    with suppress(trio.BrokenResourceError):
        await launcher.stdin.send_all(b"\n")


async def _identity_of(executable: str) -> Params:
    try:
        asked = await trio.run_process(
            [executable, "--version"], capture_stdout=True, capture_stderr=True, check=False
        )
    except OSError as error:
        raise _failure(executable, error.strerror or "") from None
    if found := re.search(r"(.*?)(\d+(?:\.\d+){2,3})", asked.stdout.decode(errors="replace")):
        return identity(found[1], found[2])
    stderr = asked.stderr.decode(errors="replace").strip()
    raise _failure(executable, stderr or "it did not answer --version as Chromium does")


def _failure(executable: str, stderr: str) -> CamoufoxError:
    kind = CamoufoxError
    if library := re.search(r"shared libraries: ([\w.+-]+)", stderr):
        cause = f"it needs {library[1]}. Install your system's Chromium or Chrome package"
    elif re.search(r"sandbox|namespace", stderr, re.IGNORECASE):
        kind = MachineLacksSupport
        cause = (
            "its sandbox is not available here, as under AppArmor on Ubuntu 23.10 and later. The "
            "user can install Google Chrome's .deb, allow this program user namespaces "
            "(docs/using/local-browser.md), or accept the risk and set browser.sandbox to false"
        )
    elif re.search(r"X server|\$DISPLAY|Wayland display", stderr):
        kind = MachineLacksSupport
        cause = (
            "there is no display. Run `camoufoxctl restart` where DISPLAY or WAYLAND_DISPLAY is "
            "set, or set browser.headless to true"
        )
    else:
        last = stderr.splitlines()[-1][-300:] if stderr else "it gave no reason"
        cause = f"{last.rstrip('.')}. Repair it, or name another in browser.executable"
    return kind("browser_unavailable", f"{executable} could not start: {cause}.")
