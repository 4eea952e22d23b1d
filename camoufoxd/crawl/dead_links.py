"""Links that a crawl found dead. They outlast the crawl, as its stored pages do."""

from collections.abc import Callable

from camoufox_client.wire import CamoufoxError, Error
from camoufoxd.browser.failures import status_of
from camoufoxd.call import Call
from camoufoxd.loading.repository import PageKey, page_key
from camoufoxd.loading.request import PageRequest
from camoufoxd.state.cache import Cache
from camoufoxd.web.response import GONE

_MAX_BYTES = 4 * 2**20


class DeadLinks:
    def __init__(self) -> None:
        self._errors = Cache(_MAX_BYTES)

    def record(self, call: Call, request: PageRequest, error: CamoufoxError) -> None:
        """Only where the site says that the page is gone. A refusal may soon end."""
        if status_of(error) in GONE:
            size = len(request.address) + len(error.message)
            self._errors.put(page_key(call, request, ""), Error(error.code, error.message), size)

    def check(self, call: Call, request: PageRequest) -> None:
        """Raises the error again, if it is as young as a copy of the page would have to be."""
        if entry := self._errors.get(page_key(call, request, ""), Error, request.max_age_ms or 0):
            raise entry.value.as_exception()

    def drop(self, matches: Callable[[PageKey], bool]) -> None:
        self._errors.drop(PageKey, matches)
