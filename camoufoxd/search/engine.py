"""What there is to know about a search engine."""

import re
from collections.abc import Callable
from urllib.parse import quote_plus

from msgspec import Struct

from camoufox_client.wire import Hit

NOWHERE = re.compile("(?!)")


class Parsed(Struct):
    """What a page shows. Links are as written, and results outrank either marker."""

    hits: list[Hit] = []
    walled: bool = False
    says_no_results: bool = False


class Engine(Struct, frozen=True, kw_only=True):
    parse: Callable[[str], Parsed]
    # The registrable domain that answers, where "name.*" takes any public suffix.
    # None for an engine that the user runs, at the `url` in their config.
    domain: str | None
    # The results page, to which the query is appended. Relative for an engine that the user runs.
    url: str
    # Used instead where plain HTTP is allowed: fetched first, and opened in a tab if refused.
    static_url: str | None = None
    # A CSS selector that matches results, walls and "no results" alike.
    ready: str | None = None
    seconds_between_queries: float = 2
    max_query_chars: int = 2048
    wall_statuses: tuple[int, ...] = (403, 418, 429)
    http_error_advice: str = "Try again later."

    # These match a whole host and path, such as "www.google.com/url", and never see a query.
    wall_address: re.Pattern[str] = NOWHERE
    own_link: re.Pattern[str] = NOWHERE
    opaque_wrapper: re.Pattern[str] = NOWHERE
    clear_wrapper: re.Pattern[str] = NOWHERE
    # The query parameters in which a clear wrapper may hold its target.
    target_parameters: tuple[str, ...] = ()

    def address(self, query: str, *, static: bool, base: str | None = None) -> str:
        url = self.static_url if static and self.static_url else self.url
        if self.domain is None and base:
            # People give the home page or the endpoint, some with parameters of their own.
            home, _, parameters = base.partition("?")
            path, _, ours = url.partition("?")
            home = home.rstrip("/").removesuffix(path)
            url = f"{home}{path}?{parameters}{'&' if parameters else ''}{ours}"
        return url + quote_plus(query, errors="replace")
