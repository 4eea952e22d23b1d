"""Gets a file as the site sent it, through a browser: on a gateway, or after a refusal."""

from contextlib import suppress
from functools import partial

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.guarded_tab import GuardedTab
from camoufoxd.browser.raw_page import RawPage
from camoufoxd.call import Call
from camoufoxd.content.jobs import ConvertOptions
from camoufoxd.loading.challenges import past_challenge
from camoufoxd.loading.converting import convert
from camoufoxd.loading.plain_client import is_refusing
from camoufoxd.loading.web_client import WebClient
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.web.response import is_error
from camoufoxd.web.urls import Destination
from camoufoxd.workers.pool import Workers


async def file_by_browser(
    web_client: WebClient, workers: Workers, call: Call, destination: Destination, session: str
) -> RawPage:
    """An error status is returned, or raised if it came with no body."""

    async def convert_if_refused(raw: RawPage) -> LoadedPage | None:
        if raw.html is not None and is_refusing(raw.response.status):
            with suppress(CamoufoxError):
                return await convert(workers, call, raw, destination.url, ConvertOptions())
        return None

    async def take(tab: GuardedTab) -> RawPage:
        call.progress("Fetching the file")
        capture = partial(tab.capture, call, plain=True)
        raw, _ = await past_challenge(call, capture, convert_if_refused)
        if raw.html is not None and not is_error(raw.response.status):
            # What the site sent, not what the browser made of it.
            sent = await tab.shown_file()
            raw.response.body = sent.body
            raw.response.headers = raw.response.headers | sent.headers
        return raw

    return await web_client.in_tab(call, destination, take, session=session)
