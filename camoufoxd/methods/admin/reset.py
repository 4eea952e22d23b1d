"""The `reset` method."""

from camoufox_client.declaring import Params
from camoufox_client.wire import Result
from camoufoxd.methods.services import Services
from camoufoxd.notes import daemon as notes


async def reset(params: Params, *, services: Services) -> Result:
    async with services.browsers.resetting(await services.configure()) as browser:
        services.caches.clear()
        await services.store.clear()
        services.searcher.chain.forget()
        services.web_client.backoff.clear()
        dropped = [await browser.forget(session) for session in services.sessions.all]
        await services.sessions.reset()
    return Result(notes=[str(notes.was_reset() if all(dropped) else notes.reset_kept_cookies())])
