"""The daemon's half of `camoufoxctl doctor`. Each check tries the real thing and reports."""

import json
import secrets
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial

import trio

from camoufox_client.control import Check, Checks
from camoufox_client.declaring import Params
from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.interface import Browser, NavigatedAway, Tab
from camoufoxd.browser.page.capturing import capture
from camoufoxd.browser.page.settling import read_state
from camoufoxd.browser.versions import require_supported
from camoufoxd.call import Call
from camoufoxd.content.files.pdf import tesseract
from camoufoxd.content.jobs import ConvertOptions, convert_page
from camoufoxd.loading.request import PageRequest
from camoufoxd.methods.admin.engine_checks import engine_answers, search_verdict
from camoufoxd.methods.services import Services
from camoufoxd.notes.files import why_no_ocr
from camoufoxd.search.registry import enabled_engines
from camoufoxd.web.urls import parse

_LOOPBACK = "127.0.0.1"
_REAL_PAGE = "https://www.example.com/"
# The page is put in a blank tab, since a remote gateway could reach no server of ours.
_PAGE = "<head><title>Check-up</title></head><body><main><h1>Check-up</h1><p></p></main></body>"
_SHOW_PAGE = """(() => {
  document.documentElement.innerHTML = %s;
  const script = document.createElement("script");
  script.textContent = %s;
  document.body.append(script);
})()"""
# The two halves of the marker are joined only if the script ran and the page was laid out.
_PAGE_SCRIPT = (
    'document.querySelector("p").textContent = "%s" + (document.body.offsetHeight > 0 && "%s")'
)


class DoctorParams(Params):
    online: bool = False


class _Skipped(Exception):
    """Why a check does not apply."""


async def doctor(call: Call, params: DoctorParams, *, services: Services) -> Checks:
    return await _Doctor(services).run(call, params)


class _Doctor:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._guard = services.guard

    async def run(self, call: Call, params: DoctorParams) -> Checks:
        offline = {
            "state": self._state_is_sound,
            "guard": self._guard_refuses,
            "ocr": self._ocr_is_installed,
            "browser": self._browser_starts,
            "render": self._page_renders,
            "confined": self._browser_is_confined,
        }
        checks: list[Check] = []
        for name, check in offline.items():
            if any(done.name == "browser" and done.state == "failed" for done in checks):
                checks.append(Check(name, "skipped", "It needs the browser."))
            else:
                checks.append(await _run_check(call, name, check))
        if not params.online:
            return Checks(checks=checks)
        checks += await self._online(call)
        return Checks(checks=checks, notes=[search_verdict(checks, call)])

    async def _online(self, call: Call) -> list[Check]:
        wanted: dict[str, Callable[[Call], Awaitable[str]]] = {"web": self._real_page_loads}
        for engine in enabled_engines(call.config):
            wanted[engine.name] = partial(engine_answers, self._services.searcher, engine.name)
        done: dict[str, Check] = {}

        async def run(name: str) -> None:
            done[name] = await _run_check(call, name, wanted[name])

        async with trio.open_nursery() as nursery:
            for name in wanted:
                nursery.start_soon(run, name)
        return [done[name] for name in wanted]

    @asynccontextmanager
    async def _blank_tab(self, call: Call) -> AsyncIterator[tuple[Browser, Tab]]:
        services = self._services
        async with services.browsers.use(call.snapshot) as browser:
            await browser.prepare(call.progress)
            with _time_limit(call):
                async with services.web_client.tabs.take(
                    call.clients, browser.max_reads, call.timeout
                ):
                    tab = await browser.open(services.sessions.shared, "read")
                    try:
                        yield browser, tab
                    finally:
                        tab.release(clean=False)

    async def _state_is_sound(self, _: Call) -> str:
        if problems := await self._services.problems():
            raise CamoufoxError("config_error", " ".join(problems))
        return "No session, secret or stored page is known to be unsaved or damaged."

    async def _ocr_is_installed(self, _: Call) -> str:
        languages = await trio.to_thread.run_sync(tesseract.languages)
        if not languages:
            raise _Skipped(f"A scanned PDF page is only reported as a picture. {why_no_ocr([])}.")
        return f"Tesseract reads scanned PDF pages, in: {', '.join(languages)}."

    async def _browser_starts(self, call: Call) -> str:
        async with self._blank_tab(call) as (browser, tab):
            status = await browser.status()
            require_supported(status)
            # A gateway whose parts do not agree opens tabs, but runs no script.
            with suppress(NavigatedAway):
                await tab.evaluate("0")
        name = " ".join(filter(None, [status.kind, status.version, status.address]))
        return f"{name} opened a tab."

    async def _page_renders(self, call: Call) -> str:
        halves = secrets.token_hex(4), secrets.token_hex(4)
        async with self._blank_tab(call) as (_, tab):
            await tab.evaluate(_SHOW_PAGE % (json.dumps(_PAGE), json.dumps(_PAGE_SCRIPT % halves)))
            state = await read_state(tab, call.settle_limits)
            taken = await capture(tab, state.document, plain=False, first_ref=0)
            document = await self._services.workers.run(
                convert_page, taken.html, _REAL_PAGE, ConvertOptions(), False
            )
        if "".join(halves) not in document.full.text:
            raise CamoufoxError(
                "browser_unavailable",
                "The text that the built-in page's script writes did not come back. Check that "
                "no browser policy turns JavaScript off, or use another browser.",
            )
        return "A built-in page ran its script, and came back as Markdown."

    async def _guard_refuses(self, call: Call) -> str:
        with _Canary(call) as canary, _time_limit(call):
            since = trio.current_time()
            with suppress(OSError, trio.BrokenResourceError):
                async with await trio.open_tcp_stream(_LOOPBACK, self._guard.port) as proxy:
                    target = f"{_LOOPBACK}:{canary.port}"
                    head = f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n\r\n"
                    await proxy.send_all(head.encode())
                    await proxy.receive_some()
            if canary.was_reached() or not self._guard.failure(_LOOPBACK, canary.port, since):
                raise CamoufoxError(
                    "internal_error",
                    "The guard did not refuse a private address. Run `camoufoxctl restart`, and "
                    "report it if that does not help.",
                )
        seen = "It refused a connection to a private address."
        if proxies := call.policy.upstreams.describe():
            seen += f" Allowed traffic goes on through {proxies}."
        return seen

    async def _browser_is_confined(self, call: Call) -> str:
        browser = await self._services.browsers.peek(call.snapshot)
        if not (fix := browser.how_to_confine(call.config)):
            raise _Skipped(
                "The gateway makes its own connections, so only the address asked for and the one "
                "reached are checked. A gateway on this machine can run behind network.guardPort."
            )
        with _Canary(call) as canary:
            async with self._blank_tab(call) as (_, tab), trio.open_nursery() as nursery:
                since = trio.current_time()

                async def go() -> None:
                    with suppress(CamoufoxError, NavigatedAway):
                        await tab.goto(f"http://{_LOOPBACK}:{canary.port}/", fresh=True)
                    nursery.cancel_scope.cancel()

                nursery.start_soon(go)
                await canary.reject_connections()
            was_refused = self._guard.failure(_LOOPBACK, canary.port, since)
            if canary.was_reached() or not was_refused:
                raise CamoufoxError(
                    "config_error", f"The browser's request did not go through the guard. {fix}"
                )
        return "The browser asked for a private address, and the guard stopped it."

    async def _real_page_loads(self, call: Call) -> str:
        try:
            request = PageRequest(parse(_REAL_PAGE), fresh=True)
            page = (await self._services.source.get(call, request)).page
        except CamoufoxError as error:
            advice = f"The page was {_REAL_PAGE}, so check the connection and any proxy too."
            raise CamoufoxError(error.code, f"{error.message} {advice}") from None
        return f"Read {_REAL_PAGE} via {page.served_by}: {len(page.view.text)} characters."


class _Canary:
    """A private address of our own, to which no connection should come."""

    def __init__(self, call: Call) -> None:
        self._listener = socket.create_server((_LOOPBACK, 0))
        self._listener.setblocking(False)
        self.port: int = self._listener.getsockname()[1]
        self._was_reached = False
        with suppress(CamoufoxError):
            call.policy.check(_LOOPBACK, self.port)
            self._listener.close()
            raise _Skipped(
                "network.allowPrivateHosts or network.allowHosts lets pages reach this machine."
            )

    def __enter__(self) -> "_Canary":
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.close()

    def was_reached(self) -> bool:
        with suppress(OSError):
            self._listener.accept()[0].close()
            self._was_reached = True
        return self._was_reached

    async def reject_connections(self) -> None:
        """Closes connections at once, so that a browser that does get here is not left waiting."""
        while True:
            await trio.lowlevel.wait_readable(self._listener)
            self.was_reached()


async def _run_check(call: Call, name: str, check: Callable[[Call], Awaitable[str]]) -> Check:
    call.progress(f"Checking: {name}")
    try:
        return Check(name, "ok", await check(call))
    except _Skipped as reason:
        return Check(name, "skipped", str(reason))
    except CamoufoxError as error:
        return Check(name, "failed", error.message, error.code)


@contextmanager
def _time_limit(call: Call) -> Iterator[None]:
    with trio.move_on_after(call.config.timeout):
        yield
        return
    raise CamoufoxError(
        "timeout",
        f"It took over {call.config.timeout_ms} ms. Run `camoufoxctl restart`, or raise timeoutMs.",
    )
