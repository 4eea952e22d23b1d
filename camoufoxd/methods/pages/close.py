"""The `close` method."""

from camoufox_client.methods import CloseParams
from camoufox_client.wire import Result
from camoufoxd.methods.services import Services
from camoufoxd.notes import pages as notes


async def close(services: Services, asked: CloseParams) -> Result:
    async with services.pages.use(asked.page_id) as page:
        services.pages.end(page, "it was closed")
    return Result(notes=[str(notes.closed())])
