"""Gets a kept session's cookies and storage from the browser to the disk."""

from contextlib import suppress

import trio

from camoufox_client.wire import CamoufoxError, Result
from camoufoxd.methods.services import Services
from camoufoxd.state.session import Session

# The browser answers within milliseconds unless it is frozen.
_BROWSER_SECONDS = 2


async def persist_after_call(services: Services, name: str, result: Result) -> None:
    """Runs before the answer goes out, so that a kill cannot lose what the call did."""
    session = services.sessions.on_disk(name)
    if session is None:
        return
    if not getattr(result, "from_cache", False):
        await _collect_from_browser(services, session)
    result.notes += session.take_storage_notes()
    failure = await services.sessions.flush(session)
    if failure and str(failure) not in result.notes:
        result.notes.append(failure)


async def persist_all(services: Services) -> None:
    for session in services.sessions.all:
        await _collect_from_browser(services, session)
    await services.sessions.flush_all()


async def state_problems(services: Services) -> list[str]:
    """Everything of the user's that is unsaved or unusable on disk right now."""
    sessions = await services.sessions.problems()
    return [*sessions, *services.secrets.problems(), *services.store.trouble]


async def _collect_from_browser(services: Services, session: Session) -> None:
    browser = services.browsers.current
    if not session.is_kept or browser is None:
        return
    with suppress(CamoufoxError), trio.move_on_after(_BROWSER_SECONDS):
        await browser.collect(session)
