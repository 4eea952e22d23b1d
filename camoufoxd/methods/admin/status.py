"""The `status` method, which works whatever state the config is in."""

import os

from camoufox_client.declaring import Params
from camoufox_client.wire import (
    VERSION,
    BrowserStatus,
    CamoufoxError,
    PageStatus,
    Status,
    TabStatus,
)
from camoufoxd.methods.recording import address_of, printable
from camoufoxd.methods.services import Services
from camoufoxd.state import clock

_LISTED_FAILURES = 5


async def status(_: Params, *, services: Services) -> Status:
    tabs = services.web_client.tabs
    result = Status(
        version=VERSION,
        build=services.build,
        socket=services.socket_path,
        pid=os.getpid(),
        uptime_ms=clock.ms_since(services.started_at),
        clients=services.count_clients(),
        browser=BrowserStatus("none", "unknown until the config is valid"),
        resting=services.searcher.chain.resting(),
        recent_failures=services.activity.last_failures(_LISTED_FAILURES),
        open_pages=[
            PageStatus(
                page_id=page.id,
                agent=page.agent,
                session=printable(page.session),
                address=address_of(page, services.secrets),
                idle_ms=0 if page.lock.locked() else clock.ms_since(page.last_used),
                is_taken_over=page.is_held,
                asks_person=page.help_reason if page.open_request else None,
            )
            for page in services.pages
        ],
    )
    browser = services.browsers.current
    try:
        browser = await services.browsers.peek(await services.configure())
    except CamoufoxError as error:
        result.notes.append(str(error))
    result.cache = services.cache.status(
        services.source.loads.joined + services.searcher.loads.joined
    )
    result.store = await services.store.status()
    result.notes += await services.problems()
    result.tabs = TabStatus(
        reading=tabs.held, limit=tabs.limit, queued=tabs.queued, pages=len(services.pages)
    )
    if browser:
        result.browser = await browser.status()
        result.tabs.limit = browser.max_reads
        result.tabs.spare = browser.spare_tabs()
    return result
