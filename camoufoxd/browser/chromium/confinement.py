"""The flags that leave Chromium no way out but the guard, and the check that they took effect.

A company's policy overrides the command line, and a launch script can add to it.
"""

import re
import secrets
import socket
from functools import partial

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.chromium.devtools import BROWSER, DevTools, DevToolsError
from camoufoxd.guard.guard import Guard
from camoufoxd.guard.session_access import SessionAccess

_LOOPBACK = "127.0.0.1"
_GUARD_NAME = "camoufoxd-guard.invalid"
# This one leads to any port, since sessions come and go. So no page must know it.
_SESSION_GUARD_NAME = f"camoufoxd-{secrets.token_hex(16)}.invalid"
_BYPASS_LIST = "<-loopback>"
# "No preloading" in the browser's settings. DevTools cannot pause the pages that speculation rules
# load, so no limit would hold them.
PREFERENCES = {"net": {"network_prediction_options": 2}}
_ASK_STUN_SERVER = """new Promise((resolve) => {
  const connection = new RTCPeerConnection({ iceServers: [{ urls: "stun:%s:%d" }] });
  connection.onicecandidate = ({ candidate }) => candidate || resolve();
  connection.createDataChannel("");
  connection.setLocalDescription();
})"""
# That script does not end if the browser waits for an answer, or if the machine is offline.
_STUN_SECONDS = 1.5


class Unconfined(CamoufoxError):
    def __init__(self, executable: str, cause: str) -> None:
        super().__init__(
            "browser_unavailable",
            f"{executable} is not used, because its traffic would not go through the guard: "
            f"{cause}. The user can remove that setting (network.proxy takes a company's proxy), "
            "or name another browser in browser.executable.",
        )


def flags(guard_port: int) -> list[str]:
    return [
        f"--proxy-server=socks5://{_GUARD_NAME}:{guard_port}",
        f"--proxy-bypass-list={_BYPASS_LIST}",
        # Nothing but the guard resolves, not even an IP address. So a policy that arrives later,
        # or names only some hosts, makes requests fail and cannot send them another way.
        f"--host-resolver-rules=MAP {_GUARD_NAME} {_LOOPBACK}:{guard_port}, "
        f"MAP {_SESSION_GUARD_NAME} {_LOOPBACK}, MAP * ~NOTFOUND",
        # UDP cannot pass through the guard.
        "--disable-quic",
        "--webrtc-ip-handling-policy=disable_non_proxied_udp",
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    ]


def context_proxy(access: SessionAccess) -> dict[str, str]:
    """The options of a browser context that uses a session's own ports of the guard."""
    requests = f"socks5://{_SESSION_GUARD_NAME}:{access.port}"
    websockets = f"socks5://{_SESSION_GUARD_NAME}:{access.websocket_port}"
    return {
        # `socks` is for every other scheme, which leaves ws and wss.
        "proxyServer": f"http={requests};https={requests};socks={websockets}",
        "proxyBypassList": _BYPASS_LIST,
    }


async def require_confined(devtools: DevTools, guard: Guard, executable: str) -> None:
    """Raises `Unconfined`. Call it before the browser is given any page or cookie."""
    try:
        # The flags come first: it is they that keep the test request on this machine.
        cause = await _changed_flag(devtools, guard) or await _overriding_policy(devtools, guard)
    except DevToolsError:
        cause = "it refused the check, as under a policy that forbids DevTools or private windows"
    if cause:
        raise Unconfined(executable, cause)


async def _changed_flag(devtools: DevTools, guard: Guard) -> str | None:
    command_line = (await devtools.call(BROWSER, "SystemInfo.getInfo"))["commandLine"]
    # Of two flags with one name, Chromium takes the last.
    given = dict(each.partition("=")[::2] for each in re.split(r" --?", command_line))
    for flag in flags(guard.port):
        name, _, value = flag.removeprefix("--").partition("=")
        if given.get(name) != value:
            return f"its launch script changes --{name}"
    return None


async def _overriding_policy(devtools: DevTools, guard: Guard) -> str | None:
    call = partial(devtools.call, BROWSER)
    context = (await call("Target.createBrowserContext"))["browserContextId"]
    try:
        created = await call(
            "Target.createTarget",
            url="about:blank",
            browserContextId=context,
            newWindow=True,
            background=True,
            windowState="minimized",
        )
        target = created["targetId"]
        tab = (await call("Target.attachToTarget", targetId=target, flatten=True))["sessionId"]
        if not await _uses_guard(devtools, tab, target, guard):
            return "a proxy policy (see chrome://policy) or its launch script overrides our proxy"
        if await _sends_udp(devtools, tab):
            return "the policy WebRtcIPHandling (see chrome://policy) lets pages send UDP"
        return None
    finally:
        # Awaited, so that the caller's own handlers never see this tab.
        await call("Target.disposeBrowserContext", browserContextId=context)


async def _uses_guard(devtools: DevTools, tab: str, frame: str, guard: Guard) -> bool:
    """Asks for the guard's own port, which it refuses under every config, and records."""
    since = trio.current_time()
    await devtools.call(
        tab,
        "Network.loadNetworkResource",
        frameId=frame,
        url=f"http://{_LOOPBACK}:{guard.port}/",
        options={"disableCache": True, "includeCredentials": False},
    )
    return guard.failure(_LOOPBACK, guard.port, since) is not None


async def _sends_udp(devtools: DevTools, tab: str) -> bool:
    with socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind((_LOOPBACK, 0))
        expression = _ASK_STUN_SERVER % server.getsockname()
        with trio.move_on_after(_STUN_SECONDS):
            await devtools.call(tab, "Runtime.evaluate", expression=expression, awaitPromise=True)
        try:
            return bool(server.recv(1, socket.MSG_DONTWAIT))
        except BlockingIOError:
            return False
