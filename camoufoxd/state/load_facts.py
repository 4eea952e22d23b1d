"""What is known of how a page was loaded. Recorded once, and kept with the page."""

from msgspec import Struct

from camoufoxd.browser.raw_page import Source
from camoufoxd.web.addresses import is_private


class LoadFacts(Struct, frozen=True, kw_only=True):
    # The hosts that the page, its redirects and its frames came from.
    sources: list[Source] = []
    # The session's name. The shared session has none.
    session: str = ""
    # The address that was asked for, or the final one, may hold a password or a token.
    has_secret_address: bool = False
    # The site is given headers from the config, or the session has signed in to it.
    is_known_to_site: bool = False
    # Cookies, authorization or the site's own storage may have shaped the page.
    may_be_personal: bool = False
    # A request without any of those was given all that the page says.
    is_same_for_strangers: bool = False
    # The Cache-Control header, empty if there was none, and None if it could not be seen.
    cache_control: str | None = ""
    # The conditional headers that ask whether the page has changed.
    validators: dict[str, str] = {}
    # It is a page that came by a plain request, so no script has run. A file never is.
    is_unrendered: bool = False
    # It is a PDF, JSON or the like, which a plain request gets as well as a browser.
    is_file: bool = False
    has_masked_secret: bool = False
    # Names the code and the secrets that the text was converted with.
    converter: str = ""

    @property
    def is_from_private_host(self) -> bool:
        return any(is_private(source.host, source.addresses) for source in self.sources)
