"""The `session.*` methods. The shared session has the empty name."""

import zlib
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import Annotated

import trio
from msgspec import Meta

from camoufox_client import control
from camoufox_client.declaring import Params
from camoufox_client.prose import counted
from camoufox_client.wire import CamoufoxError, Result
from camoufoxd.browser.interface import Browser
from camoufoxd.browser.switch import Browsers
from camoufoxd.call import Call
from camoufoxd.methods.caches import Caches
from camoufoxd.notes.sessions import subject
from camoufoxd.state.downloads import Downloads
from camoufoxd.state.open_pages import OpenPages
from camoufoxd.state.session import Session
from camoufoxd.state.sessions import Sessions
from camoufoxd.web import cookie_files
from camoufoxd.web.cookies import Cookie, jar_of, unexpired
from camoufoxd.web.sites import site_of_host
from camoufoxd.web.urls import endpoint

_MAX_FILE_BYTES = 32 * 2**20
_GATEWAY_HOLDS_STATE = (
    "The gateway holds the cookies and localStorage, and saves them with its persistence plugin "
    "when it closes the session. It does not let us list or export them. It keeps IndexedDB only "
    'if that plugin has "indexedDB": true.'
)
_STORAGE_LEFT_OUT = "A gateway cannot import localStorage, so that part of the file was left out."
_DATABASES_LEFT_OUT = (
    "IndexedDB is neither exported nor imported, so a sign-in that is held there is missing."
)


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
    holdings = _GATEWAY_HOLDS_STATE if browser.keeps_sessions else summary(session)
    return Result(notes=[kept_note(session), holdings])


async def import_file(
    call: Call, params: ImportParams, *, browsers: Browsers, sessions: Sessions, caches: Caches
) -> Result:
    found = await trio.to_thread.run_sync(_unpack_cookie_file, params.packed)
    storage = {} if (await browsers.peek(call.snapshot)).keeps_sessions else found.storage
    if not found.cookies and not storage:
        raise CamoufoxError("unsupported", f"{_STORAGE_LEFT_OUT} It has no cookies.")
    hosts = hosts_of(found.cookies, storage)
    async with _using(browsers, sessions, call, params.session) as (browser, session):
        await browser.save(session, found.cookies)
        if not browser.keeps_sessions:
            session.cookies |= jar_of(found.cookies)
            if storage:
                session.storage.merge(storage)
        await record_sign_in(sessions, caches, session, hosts)
    imported = counted(len(found.cookies), "cookie")
    if storage:
        imported += f" and the localStorage of {counted(len(storage), 'origin')}"
    note = f"Imported {imported} for {', '.join(hosts)}."
    if found.expired:
        note += f" Left out {counted(found.expired, 'cookie')} that had expired."
    result = Result(notes=[note, kept_note(session)])
    if found.has_databases:
        result.notes.append(_DATABASES_LEFT_OUT)
    if browser.keeps_sessions:
        result.notes.append(_GATEWAY_HOLDS_STATE)
        if found.storage:
            result.notes.append(_STORAGE_LEFT_OUT)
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
    if not (session := sessions.find(params.session)):
        raise _no_such_session()
    await browser.collect(session)
    state = cookie_files.as_playwright(session.cookies, session.storage.origins)
    result = control.Exported(state=state, notes=[summary(session)])
    if session.storage.databases.origins:
        result.notes.append(_DATABASES_LEFT_OUT)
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
    forgotten = f"{subject(name)} is forgotten, with its cookies, storage and cached pages."
    result = Result(notes=[forgotten])
    if not is_gone:
        result.notes.append(
            "The gateway would not drop its saved copy. Check its key, and forget it there."
        )
    if download_count:
        result.notes.append(
            f"Its downloads ({counted(download_count, 'file')}) were not deleted, and are in "
            f"{download_places}. Delete them there if you no longer want them."
        )
    return result


async def list_all(
    call: Call, _: Params, *, browsers: Browsers, sessions: Sessions
) -> control.Sessions:
    browser = await browsers.peek(call.snapshot)
    result = control.Sessions()
    for session in sorted(sessions.known(), key=lambda each: each.name):
        cookies = None if browser.keeps_sessions else unexpired(session.cookies)
        sites = sorted(session.signed_in)
        if cookies is not None:
            sites = hosts_of(cookies, session.origins)
        if session.name or session.is_kept or sites:
            count = None if cookies is None else len(cookies)
            result.sessions.append(
                control.Session(name=session.name, kept=session.is_kept, cookies=count, sites=sites)
            )
    result.notes += await sessions.files.problems()
    if browser.keeps_sessions:
        result.notes.append(_GATEWAY_HOLDS_STATE)
    return result


async def record_sign_in(
    sessions: Sessions, caches: Caches, session: Session, hosts: list[str]
) -> None:
    """Keeps the session, and drops the pages that were read while it was signed out."""
    session.signed_in |= {site_of_host(host.strip("[]")) for host in hosts}
    caches.invalidate(session.name, session.signed_in)
    await sessions.keep(session)


def hosts_of(cookies: Iterable[Cookie], origins: Iterable[str]) -> list[str]:
    stored = (place[0] for place in map(endpoint, origins) if place)
    return sorted({*(cookie["domain"].removeprefix(".") for cookie in cookies), *stored})


def summary(session: Session) -> str:
    cookies = unexpired(session.cookies)
    hosts = hosts_of(cookies, session.origins)
    where = f" for {', '.join(hosts)}" if hosts else ""
    return f"It has {counted(len(cookies), 'cookie')}{where}."


def kept_note(session: Session) -> str:
    return f"{subject(session.name)} is kept{'' if session.name else ', and every agent uses it'}."


@asynccontextmanager
async def _using(
    browsers: Browsers, sessions: Sessions, call: Call, name: str
) -> AsyncIterator[tuple[Browser, Session]]:
    with call.time_limit(), sessions.holding(name):
        async with browsers.use(call.snapshot) as browser:
            yield browser, await sessions.get(name)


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
