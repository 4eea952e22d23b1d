"""A response's body as a worker gets it. The daemon imports this module."""

import math
from typing import NamedTuple


class Fetched(NamedTuple):
    body: bytes
    # The whole header, which may be empty.
    content_type: str
    # That of the URL. It chooses the pages of a PDF that is too long for one call.
    fragment: str = ""
    # When the call ends, by `time.monotonic`, which is the same in every process.
    deadline: float = math.inf
