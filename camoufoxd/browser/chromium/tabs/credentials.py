"""The headers that a tab adds for one host: those of `sites`, and Basic authentication.

Chromium is never told a URL's password, since it would answer every later caller's 401 with it.
"""

from collections.abc import Callable

from camoufoxd.browser.chromium.devtools import Params
from camoufoxd.web.credentials import (
    Sites,
    basic_token,
    login_in,
    settings_for,
    without_credentials,
)
from camoufoxd.web.urls import endpoint


class Credentials:
    def __init__(self, sites: Sites | None = None, page_url: Callable[[], str] = str) -> None:
        self._sites = sites or {}
        self._page_url = page_url
        self.logins: dict[object, str] = {}

    def for_popup(self, page_url: Callable[[], str]) -> "Credentials":
        own = Credentials(self._sites, page_url)
        own.logins = self.logins
        return own

    def take_from(self, url: str) -> str:
        """Remembers the URL's user and password, and gives the URL without them."""
        if login := login_in(url):
            self.logins[_origin(url)] = f"Basic {basic_token(login)}"
        return without_credentials(url)

    def headers_for(self, paused: Params, main_frame: str) -> dict[str, str]:
        """The headers to add to one request. Called again for each hop of a redirect."""
        if not self._sites and not self.logins:
            return {}
        request = paused["request"]
        in_main_frame = paused.get("frameId") == main_frame
        url = request["url"]
        sent = request["headers"]
        # As with a SameSite=Lax cookie: another site's page may link there, but not act as us.
        is_link = in_main_frame and paused["resourceType"] == "Document"
        initiator = (
            self._page_url() if in_main_frame else sent.get("Origin") or sent.get("Referer", "")
        )
        if not (is_link and request["method"] == "GET") and endpoint(initiator) != endpoint(url):
            return {}
        site = settings_for(self._sites, url)
        login = self.logins.get(_origin(url))
        added = (
            {name.title(): value.strip() for name, value in site.headers.items()} if site else {}
        )
        return added | ({"Authorization": login} if login else {})


def _origin(url: str) -> object:
    return url.partition(":")[0], endpoint(url)
