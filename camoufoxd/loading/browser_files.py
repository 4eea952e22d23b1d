"""Gets a file as the site sent it, through a browser: on a gateway, or after a refusal."""

from contextlib import suppress

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.guarded_tab import GuardedTab
from camoufoxd.browser.raw_page import RawPage
from camoufoxd.call import Call
from camoufoxd.content.jobs import ConvertOptions
from camoufoxd.loading.converting import convert
from camoufoxd.loading.page_loader import CHALLENGE_POLL_SECONDS, challenge_deadline
from camoufoxd.loading.plain_client import is_refusing
from camoufoxd.loading.web_client import WebClient
from camoufoxd.web.response import is_error
from camoufoxd.web.urls import Destination
from camoufoxd.workers.pool import Workers


async def file_by_browser(
    web_client: WebClient, workers: Workers, call: Call, destination: Destination, session: str
) -> RawPage:
    """An error status is returned, or raised if it came with no body."""

    async def is_challenge(raw: RawPage) -> bool:
        if raw.html is not None and is_refusing(raw.response.status):
            with suppress(CamoufoxError):
                page = await convert(workers, call, raw, destination.url, ConvertOptions())
                return page.document.challenge
        return False

    async def take(tab: GuardedTab) -> RawPage:
        call.progress("Fetching the file")
        raw = await tab.capture(call, plain=True)
        give_up_at = challenge_deadline()
        while await is_challenge(raw) and trio.current_time() < give_up_at:
            await trio.sleep(CHALLENGE_POLL_SECONDS)
            raw = await tab.capture(call, plain=True)
        if raw.html is not None and not is_error(raw.response.status):
            # What the site sent, not what the browser made of it.
            sent = await tab.shown_file()
            raw.response.body = sent.body
            raw.response.headers = raw.response.headers | sent.headers
        return raw

    return await web_client.in_tab(call, destination, take, session=session)
