"""The `login` method, which lasts for as long as its window, and `login.end`."""

from typing import Annotated, Literal

import trio
from msgspec import Meta

from camoufox_client import control
from camoufox_client.wire import CamoufoxError, Result
from camoufoxd.browser.switch import Browsers
from camoufoxd.call import Call
from camoufoxd.guard.guard import Guard
from camoufoxd.methods.caches import Caches
from camoufoxd.methods.signing_in.sessions import (
    SessionParams,
    hosts_of,
    kept_note,
    record_sign_in,
    summary,
)
from camoufoxd.state.sessions import Sessions
from camoufoxd.web.cookies import differences
from camoufoxd.web.urls import parse

_Variable = Literal["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"]


class LoginParams(SessionParams, kw_only=True):
    url: str
    # The caller's display variables, since the daemon may have been started without any.
    display: dict[_Variable, Annotated[str, Meta(pattern=r"\A[^\x00]*\Z")]] = {}


async def login(
    call: Call,
    params: LoginParams,
    *,
    browsers: Browsers,
    sessions: Sessions,
    caches: Caches,
    guard: Guard,
    logins: dict[str, trio.Event],
) -> Result:
    destination = parse(params.url)
    name = params.session
    (await browsers.peek(call.snapshot)).require_window()
    if name in logins:
        raise CamoufoxError("busy", "That session has a window open already. Close it first.")
    end = logins[name] = trio.Event()
    # The person may sign in anywhere, so no cookie counts as a crawl's own any more.
    if not name:
        caches.crawl_cookies.clear()
    try:
        call.policy.check(destination.host, destination.port)
        await guard.check_allowed(destination.host, destination.port)
        with sessions.holding(name):
            async with browsers.use(call.snapshot) as browser:
                await browser.prepare(call.progress)
                session = await sessions.get(name)
                await browser.collect(session)
            before = dict(session.cookies)
            has_opened = False

            def on_open() -> None:
                nonlocal has_opened
                has_opened = True
                call.progress(control.WINDOW_IS_OPEN)

            try:
                display = {str(key): value for key, value in params.display.items()}
                await browser.show(session, destination.url, display, on_open, end)
            finally:
                # Keep the session after Ctrl-C too, since the person may have signed in by then.
                if has_opened and sessions.find(name) is session:
                    # Makes the daemon's own browser reload the storage that the window changed.
                    session.storage.edition += 1
                    hosts = hosts_of(
                        differences(before, session.cookies)[0].values(), [destination.url]
                    )
                    with trio.CancelScope(shield=True):
                        await record_sign_in(sessions, caches, session, hosts)
    finally:
        del logins[name]
    if not session.is_kept:
        raise CamoufoxError("aborted", "The session was reset or forgotten meanwhile. Try again.")
    return Result(notes=[kept_note(session), summary(session)])


async def end_login(params: SessionParams, *, logins: dict[str, trio.Event]) -> Result:
    if params.session in logins:
        logins[params.session].set()
    return Result()
