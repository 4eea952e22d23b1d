"""The `reset` method."""

from camoufox_client.declaring import Params
from camoufox_client.wire import Result
from camoufoxd.browser.switch import Browsers
from camoufoxd.config.settings import Configure
from camoufoxd.loading.web_client import WebClient
from camoufoxd.methods.caches import Caches
from camoufoxd.state.sessions import Sessions
from camoufoxd.state.store.store import Store


async def reset(
    _: Params,
    *,
    configure: Configure,
    browsers: Browsers,
    sessions: Sessions,
    caches: Caches,
    store: Store,
    web_client: WebClient,
) -> Result:
    async with browsers.resetting(await configure()) as browser:
        caches.clear()
        await store.clear()
        caches.searcher.chain.forget()
        web_client.backoff.clear()
        dropped = [await browser.forget(session) for session in sessions.all]
        await sessions.reset()
    note = "Closed all pages, sessions and the browser, and dropped cookies and cache."
    if not all(dropped):
        note = (
            "Closed all pages and dropped the cache, but the gateway did not drop its cookies. "
            "Check that it runs, and that apiKey is its CAMOFOX_API_KEY."
        )
    return Result(notes=[note])
