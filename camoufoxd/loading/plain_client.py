"""Gets a page or a file without rendering it, and tells when it is a browser's turn."""

from collections.abc import Mapping
from math import inf

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.failures import status_of
from camoufoxd.browser.raw_page import RawPage, checked_sources
from camoufoxd.call import Call
from camoufoxd.guard.guard import Guard
from camoufoxd.loading.site_tabs import SiteTabs
from camoufoxd.loading.web_client import WebClient
from camoufoxd.web.response import GONE, Response, is_error, is_html

# Some sites never answer a client that is no browser. This share of the time is spent finding out.
_PATIENCE_SHARE = 1 / 3


class NeedsBrowser(CamoufoxError):
    def __init__(self) -> None:
        super().__init__("navigation_failed", "The site gave a plain request no usable answer.")


def is_refusal(error: CamoufoxError) -> bool:
    """Whether a browser might be given what a plain request was not."""
    if error.code == "http_error":
        return is_refusing(status_of(error))
    return error.code in ("navigation_failed", "challenge", "empty_page")


def is_refusing(status: int | None) -> bool:
    """Sites turn other clients than browsers away with 403, 406, 429, 503 and many more."""
    return is_error(status) and status not in GONE


class PlainClient:
    def __init__(self, nursery: trio.Nursery, web_client: WebClient, guard: Guard) -> None:
        self._web_client = web_client
        self._guard = guard
        self._site_tabs = SiteTabs(nursery, web_client)

    async def get(
        self,
        call: Call,
        url: str,
        session: str | None,
        headers: Mapping[str, str] | None = None,
        *,
        has_fallback: bool = False,
        wants_file: bool = False,
    ) -> RawPage:
        """With no `session`, no cookies are sent.

        Raises `NeedsBrowser` for a site that keeps silent if the caller `has_fallback`, and for
        HTML if it `wants_file`.
        """
        call.progress("Fetching the page")
        if not call.config.allows_plain_http:
            response = await self._site_tabs.fetch(call, url, session)
            return await self._checked(call, response, "gateway")
        with trio.move_on_after(call.timeout * _PATIENCE_SHARE if has_fallback else inf) as wait:
            async with self._web_client.stream(
                call, url, session=session, headers=headers
            ) as streamed:
                wait.deadline = inf
                head = streamed.head
                if wants_file and is_html(head.content_type) and head.status not in GONE:
                    raise NeedsBrowser
                response = await self._web_client.whole(call, streamed)
            return await self._checked(call, response, "http")
        raise NeedsBrowser

    async def _checked(self, call: Call, response: Response, served_by: str) -> RawPage:
        sources = await checked_sources(
            self._guard, call, response.hops, was_dialled_here=served_by == "http"
        )
        return RawPage(response, served_by, sources, is_unrendered=_may_be_page(response))


def _may_be_page(response: Response) -> bool:
    """A browser also renders XML with a style sheet, and HTML that has no type."""
    kind = response.content_type.lower()
    if is_html(kind):
        return True
    is_text = kind.startswith("text/plain") or "markdown" in kind
    return not is_text and response.body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
