"""The `reset` and `cache.clear` methods."""

from camoufox_client.declaring import Params
from camoufox_client.wire import Result
from camoufoxd.methods.services import Services
from camoufoxd.notes import daemon as notes


async def reset(params: Params, *, services: Services) -> Result:
    async with services.browsers.resetting(await services.configure()) as browser:
        await clear_cache(params, services=services)
        services.searcher.chain.forget()
        services.web_client.backoff.clear()
        dropped = [await browser.forget(session) for session in services.sessions.all]
        await services.sessions.reset()
    return Result(notes=[str(notes.was_reset() if all(dropped) else notes.reset_kept_cookies())])


async def clear_cache(_: Params, *, services: Services) -> Result:
    count = services.caches.clear()
    problems = await services.store.clear()
    return Result(notes=[str(note) for note in (notes.cache_cleared(count), *problems)])
