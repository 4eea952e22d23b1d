"""The `login` method, which lasts for as long as its window, and `login.end`."""

from typing import Annotated, Literal

import trio
from msgspec import Meta

from camoufox_client import control
from camoufox_client.wire import CamoufoxError, Result
from camoufoxd.browser.abilities import abilities_of
from camoufoxd.call import Call
from camoufoxd.methods.services import Services
from camoufoxd.methods.signing_in.sessions import SessionParams, hosts_of, record_sign_in, summary
from camoufoxd.notes import sessions as notes
from camoufoxd.notes.kind import tell
from camoufoxd.web.cookies import differences
from camoufoxd.web.urls import parse

_Variable = Literal["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"]


class LoginParams(SessionParams, kw_only=True):
    url: str
    # The caller's display variables, since the daemon may have been started without any.
    display: dict[_Variable, Annotated[str, Meta(pattern=r"\A[^\x00]*\Z")]] = {}


async def login(services: Services, call: Call, params: LoginParams) -> Result:
    destination = parse(params.url)
    name = params.session
    if not abilities_of(call.config).borrows_sessions:
        raise CamoufoxError("unsupported", f"A gateway can show no window. {control.USE_IMPORT}")
    if name in services.logins:
        raise CamoufoxError("busy", "That session has a window open already. Close it first.")
    end = services.logins[name] = trio.Event()
    services.invalidate(name, set())
    try:
        call.policy.check(destination.host, destination.port)
        await services.guard.vet(destination.host, destination.port)
        with services.sessions.holding(name):
            async with services.browsers.use(call.snapshot) as browser:
                await browser.prepare(call.progress)
                session = await services.sessions.get(name)
                await browser.save(session, [])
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
                if has_opened and services.sessions.find(name) is session:
                    # Makes the daemon's own browser reload the storage that the window changed.
                    session.storage.edition += 1
                    hosts = hosts_of(
                        differences(before, session.cookies)[0].values(), [destination.url]
                    )
                    with trio.CancelScope(shield=True):
                        await record_sign_in(services, session, hosts)
    finally:
        del services.logins[name]
    if not session.is_kept:
        raise CamoufoxError("aborted", "The session was reset or forgotten meanwhile. Try again.")
    result = Result()
    tell(result, notes.kept(name), summary(session))
    return result


async def end_login(services: Services, params: SessionParams) -> Result:
    if params.session in services.logins:
        services.logins[params.session].set()
    return Result()
