"""Gets a kept session's cookies and storage from the browser to the disk."""

from contextlib import suppress

import trio

from camoufox_client.wire import CamoufoxError, Result
from camoufoxd.browser.switch import Browsers
from camoufoxd.state.session import Session
from camoufoxd.state.sessions import Sessions

# The browser answers within milliseconds unless it is frozen.
_BROWSER_SECONDS = 2


async def persist_after_call(
    sessions: Sessions, browsers: Browsers, name: str, result: Result
) -> None:
    """Runs before the answer goes out, so that a kill cannot lose what the call did."""
    session = sessions.files.loaded(name)
    if session is None:
        return
    if not getattr(result, "from_cache", False):
        await collect_from_browser(browsers, session)
    result.notes += session.take_storage_notes()
    failure = await sessions.files.flush(session)
    if failure and failure not in result.notes:
        result.notes.append(failure)


async def collect_from_browser(browsers: Browsers, session: Session) -> None:
    if session.is_kept and browsers.current:
        with suppress(CamoufoxError), trio.move_on_after(_BROWSER_SECONDS):
            await browsers.current.collect(session)
