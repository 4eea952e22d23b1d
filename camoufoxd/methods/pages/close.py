"""The `close` method."""

from camoufox_client.page_params import CloseParams
from camoufox_client.wire import Result
from camoufoxd.notes import pages as notes
from camoufoxd.state.open_pages import OpenPages


async def close(params: CloseParams, *, pages: OpenPages) -> Result:
    async with pages.use(params.page_id) as page:
        pages.end(page, "it was closed")
    return Result(notes=[notes.closed()])
