"""The `session.*` methods. The shared session has the empty name."""

import zlib
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import Annotated

import trio
from msgspec import Meta

from camoufox_client import control
from camoufox_client.declaring import Params
from camoufox_client.wire import CamoufoxError, Result
from camoufoxd.browser.interface import Browser
from camoufoxd.browser.switch import Browsers
from camoufoxd.call import Call
from camoufoxd.methods.caches import Caches
from camoufoxd.notes import sessions as notes
from camoufoxd.state.downloads import Downloads
from camoufoxd.state.open_pages import OpenPages
from camoufoxd.state.session import Session
from camoufoxd.state.sessions import Sessions
from camoufoxd.web import cookie_files
from camoufoxd.web.cookies import Cookie, jar_of
from camoufoxd.web.sites import sites_of
from camoufoxd.web.urls import endpoint

_MAX_FILE_BYTES = 32 * 2**20


class SessionParams(Params):
    session: Annotated[str, Meta(max_length=100)] = ""


class ImportParams(SessionParams):
    # The file, compressed by zlib, since a call is at most 1 MiB.
    packed: bytes = b""


async def keep(
    call: Call, params: SessionParams, *, browsers: Browsers, sessions: Sessions
) -> Result:
    async with _using(browsers, sessions, call, params.session) as (browser, session):
        await browser.save(session, [])
        await sessions.keep(session)
    session.storage.databases.report_again()
    result = Result()
    result.notes.append(notes.kept(session.name))
    result.notes.append(notes.gateway_holds_state() if browser.keeps_sessions else summary(session))
    return result


async def import_file(
    call: Call, params: ImportParams, *, browsers: Browsers, sessions: Sessions, caches: Caches
) -> Result:
    found = await trio.to_thread.run_sync(_unpack_cookie_file, params.packed)
    storage = {} if (await browsers.peek(call.snapshot)).keeps_sessions else found.storage
    if not found.cookies and not storage:
        raise CamoufoxError("unsupported", f"{notes.storage_left_out()} It has no cookies.")
    hosts = hosts_of(found.cookies, storage)
    async with _using(browsers, sessions, call, params.session) as (browser, session):
        await browser.save(session, found.cookies)
        if not browser.keeps_sessions:
            session.cookies |= jar_of(found.cookies)
            if storage:
                session.storage.merge(storage)
        await record_sign_in(sessions, caches, session, hosts)
    result = Result()
    result.notes.append(notes.imported(len(found.cookies), hosts, len(storage), found.expired))
    result.notes.append(notes.kept(session.name))
    if found.has_databases:
        result.notes.append(notes.databases_not_in_files())
    if browser.keeps_sessions:
        result.notes.append(notes.gateway_holds_state())
        if found.storage:
            result.notes.append(notes.storage_left_out())
    return result


async def export(
    call: Call, params: SessionParams, *, browsers: Browsers, sessions: Sessions
) -> control.Exported:
    browser = await browsers.peek(call.snapshot)
    if browser.keeps_sessions:
        raise CamoufoxError(
            "unsupported",
            "A gateway does not hand out a session's cookies. Export them from your own browser.",
        )
    session = _existing(sessions, params.session)
    await browser.collect(session)
    state = cookie_files.as_playwright(session.cookies, session.storage.origins)
    result = control.Exported(state=state, notes=[str(summary(session))])
    if session.storage.databases.origins:
        result.notes.append(notes.databases_not_in_files())
    return result


async def forget(
    call: Call,
    params: SessionParams,
    *,
    browsers: Browsers,
    sessions: Sessions,
    pages: OpenPages,
    downloads: Downloads,
) -> Result:
    name = params.session
    download_count, download_places = await downloads.of_session(name)
    # A session that is no longer in memory may have left a damaged file, or downloads.
    if not (sessions.find(name) or sessions.take_losses(name) or download_count):
        raise _no_such_session()
    pages.end_session(name, "its session was forgotten")
    # The shared session has spare tabs, which only a restart of the browser closes.
    async with (browsers.use if name else browsers.resetting)(call.snapshot):
        is_gone = await sessions.remove(name)
    result = Result()
    result.notes.append(notes.forgotten(name))
    if not is_gone:
        result.notes.append(notes.gateway_kept_cookies())
    if download_count:
        result.notes.append(notes.downloads_remain(download_count, download_places))
    return result


async def list_all(
    call: Call, _: Params, *, browsers: Browsers, sessions: Sessions
) -> control.Sessions:
    browser = await browsers.peek(call.snapshot)
    result = control.Sessions()
    for session in sorted(sessions.known(), key=lambda each: each.name):
        cookies = None if browser.keeps_sessions else cookie_files.unexpired(session.cookies)
        sites = sorted(session.signed_in)
        if cookies is not None:
            sites = hosts_of(cookies, session.origins)
        if session.name or session.is_kept or sites:
            count = None if cookies is None else len(cookies)
            result.sessions.append(
                control.Session(name=session.name, kept=session.is_kept, cookies=count, sites=sites)
            )
    result.notes += await sessions.problems()
    if browser.keeps_sessions:
        result.notes.append(notes.gateway_holds_state())
    return result


async def record_sign_in(
    sessions: Sessions, caches: Caches, session: Session, hosts: list[str]
) -> None:
    """Keeps the session, and drops the pages that were read while it was signed out."""
    sites = await sites_of(f"http://{host}" for host in hosts)
    session.signed_in |= sites - {""}
    caches.invalidate(session.name, session.signed_in)
    await sessions.keep(session)


def hosts_of(cookies: Iterable[Cookie], origins: Iterable[str]) -> list[str]:
    stored = (place[0] for place in map(endpoint, origins) if place)
    return sorted({*(cookie["domain"].removeprefix(".") for cookie in cookies), *stored})


def summary(session: Session) -> str:
    cookies = cookie_files.unexpired(session.cookies)
    return notes.signed_in(len(cookies), hosts_of(cookies, session.origins))


@asynccontextmanager
async def _using(
    browsers: Browsers, sessions: Sessions, call: Call, name: str
) -> AsyncIterator[tuple[Browser, Session]]:
    with call.time_limit(), sessions.holding(name):
        async with browsers.use(call.snapshot) as browser:
            yield browser, await sessions.get(name)


def _existing(sessions: Sessions, name: str) -> Session:
    if session := sessions.find(name):
        return session
    raise _no_such_session()


def _no_such_session() -> CamoufoxError:
    advice = "There is no session of that name. `camoufoxctl session list` shows them."
    return CamoufoxError("unsupported", advice)


def _unpack_cookie_file(packed: bytes) -> cookie_files.Imported:
    try:
        unpacking = zlib.decompressobj()
        data = unpacking.decompress(packed, _MAX_FILE_BYTES)
        if not unpacking.eof:
            raise ValueError("The file is over 32 MiB. Export only the sites that you need")
        return cookie_files.parse(data)
    except (ValueError, zlib.error) as error:
        raise CamoufoxError("unsupported", f"{error}. Nothing was imported.") from None
