"""The `status` method, which works whatever state the config is in."""

import os

from camoufox_client.declaring import Params
from camoufox_client.wire import VERSION, BrowserStatus, CamoufoxError, Failure, Status, TabStatus
from camoufoxd.methods.services import Services
from camoufoxd.methods.signing_in.persisting import state_problems
from camoufoxd.notes import daemon as notes
from camoufoxd.notes.kind import tell
from camoufoxd.state import clock


async def status(services: Services, _: Params) -> Status:
    tabs = services.loader.tabs
    now = Status(
        version=VERSION,
        build=services.build,
        socket=services.socket_path,
        pid=os.getpid(),
        uptime_ms=clock.ms_since(services.started_at),
        clients=services.count_clients(),
        browser=BrowserStatus("none", "unknown until the config is valid"),
        resting=services.chain.resting(),
        recent_failures=[Failure(n, code, clock.ms_since(at)) for n, code, at in services.failures],
    )
    browser = services.browsers.current
    try:
        browser = await services.browsers.peek(await services.configure())
    except CamoufoxError as error:
        tell(now, notes.problem(error.code, error.message))
    now.cache = services.cache.status(services.source.loads.saved + services.searches.saved)
    now.store = await services.store.status()
    tell(now, *await state_problems(services))
    now.tabs = TabStatus(tabs.held, tabs.limit, tabs.queued, len(services.pages))
    if browser:
        now.browser = await browser.status()
        now.tabs.limit, now.tabs.spare = browser.max_reads, browser.spare_tabs()
    return now
