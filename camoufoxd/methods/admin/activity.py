"""The `activity` method."""

from typing import Annotated

import trio
from msgspec import Meta

from camoufox_client.control import Activity
from camoufox_client.declaring import Params
from camoufoxd.state.activity import ActivityLog

# Short, because an upgrade waits for the calls in flight.
_WAIT_SECONDS = 3


class ActivityParams(Params):
    # The id of the last entry that the caller has.
    after: int = 0
    # Only the newest so many.
    last: Annotated[int, Meta(ge=1)] | None = None
    # If there is none yet, wait a few seconds for one.
    wait: bool = False


async def activity(params: ActivityParams, *, activity: ActivityLog) -> Activity:
    if params.wait:
        with trio.move_on_after(_WAIT_SECONDS):
            await activity.wait_for_one_after(params.after)
    entries = activity.after(params.after)
    return Activity(entries=entries[-params.last :] if params.last else entries)
