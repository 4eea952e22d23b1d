"""The description of a search engine, which each module in `engines/` fills in."""

import re
from collections.abc import Callable
from typing import Literal
from urllib.parse import parse_qsl, urlencode, urlsplit

from msgspec import Struct

from camoufox_client.wire import Hit
from camoufoxd.search.query import SearchQuery

# How an engine is reached: by the ddgs library, by our own HTTP client, or in the browser.
Route = Literal["ddgs", "http", "tab"]

NEVER_MATCHES = re.compile("(?!)")
# A "bang", such as !w or w!, which sends the search to another site.
BANG = r"!\S*|\S+!"
# We use its engines' classes, which are not part of its documented interface.
DDGS_HAS_CHANGED = "The installed ddgs has changed. Upgrade camoufoxd, or use another engine."


class EnginePage(Struct):
    # Where the load ended. None only when the guard is off and the browser reported no URL.
    url: str | None
    status: int | None
    body: str
    location: str | None = None


class Parsed(Struct):
    """What a page shows, with its links as they are written. Any hits override the other fields."""

    hits: list[Hit] = []
    walled: bool = False
    says_no_results: bool = False
    rejects_key: bool = False
    # Why it could not search, in our words.
    failure: str | None = None


class EngineFilters(Struct):
    """A question's filters as an engine's own parameters. Those that are None are not sent."""

    parameters: dict[str, str | None] = {}
    # The filters that these parameters would not enforce.
    unmet: tuple[str, ...] = ()
    # For filters that it takes only from cookies: by filter, the cookie. A tab is not given them.
    cookies: dict[str, str] = {}
    # In place of the host in the engine's `url`.
    host: str | None = None


def _no_filters(question: SearchQuery) -> EngineFilters:
    return EngineFilters(unmet=tuple(question.filters))


class Engine(Struct, frozen=True, kw_only=True):
    parse: Callable[[str], Parsed]
    # Whose crawl the results come from.
    index: str
    # It finds only its own pages, so it is a last resort.
    is_one_site: bool = False
    # In the order in which they are tried.
    routes: tuple[Route, ...]
    # The registrable domain that answers, where "name.*" takes any country's suffix.
    # None for an engine that the user runs, at the `url` in their config.
    domain: str | None
    # The results page. Relative for an engine that the user runs.
    url: str
    # Used instead where plain HTTP is allowed.
    static_url: str | None = None
    query_parameter: str = "q"
    # For the route "http". The header that carries the user's key, if it needs one.
    headers: dict[str, str] = {}
    key_header: str | None = None
    filtering: Callable[[SearchQuery], EngineFilters] = _no_filters
    # The words of a query that it would obey instead of looking for, such as a !bang.
    command: re.Pattern[str] = NEVER_MATCHES
    # A CSS selector that matches results, walls and "no results" alike.
    ready: str | None = None
    seconds_between_queries: float = 2
    max_query_chars: int = 2048
    wall_statuses: tuple[int, ...] = (403, 418, 429)
    wall_advice: str = ""
    http_error_advice: str = "Try again later."

    # These match a whole host and path, such as "www.google.com/url", without the query. A wrapper
    # is the engine's redirect to a result. A clear one has its target in its URL, and an opaque one
    # has to be followed.
    wall_address: re.Pattern[str] = NEVER_MATCHES
    own_link: re.Pattern[str] = NEVER_MATCHES
    opaque_wrapper: re.Pattern[str] = NEVER_MATCHES
    clear_wrapper: re.Pattern[str] = NEVER_MATCHES
    # The query parameters in which a clear wrapper may hold its target.
    target_parameters: tuple[str, ...] = ()

    def usable_routes(self, can_fetch: bool) -> list[Route]:
        """With a gateway only tabs may reach the web. The user's own engine is not on the web."""
        return [route for route in self.routes if route == "tab" or can_fetch or not self.domain]

    def query_for(self, question: SearchQuery) -> str:
        words = [f"'{w}'" if self.command.fullmatch(w) else w for w in question.words.split(" ")]
        if question.site and not self.is_one_site:
            words.append(f"site:{question.site}")
        return " ".join(words)

    def address(self, question: SearchQuery, *, static: bool, base: str | None = None) -> str:
        url = self.static_url if static and self.static_url else self.url
        page = url.partition("?")[0]
        theirs = ""
        if self.domain is None and base:
            # People give the home page or the endpoint, some with parameters of their own.
            home, _, theirs = base.partition("?")
            page = home.rstrip("/").removesuffix(page) + page
        if host := self.filtering(question).host:
            page = urlsplit(page)._replace(netloc=host).geturl()
        parameters = dict(parse_qsl(theirs, keep_blank_values=True)) | self.parameters(question)
        return f"{page}?{urlencode(parameters, errors='replace')}"

    def parameters(self, question: SearchQuery) -> dict[str, str]:
        """Those of `url`, the query and the filters."""
        filters = self.filtering(question).parameters
        ours = {self.query_parameter: self.query_for(question), **filters}
        given = {name: value for name, value in ours.items() if value is not None}
        return dict(parse_qsl(self.url.partition("?")[2])) | given

    def headers_for(self, question: SearchQuery) -> dict[str, str]:
        cookies = "; ".join(self.filtering(question).cookies.values())
        return self.headers | {"Cookie": cookies} if cookies else self.headers

    def unmet_filters(self, question: SearchQuery, route: Route | None) -> list[str]:
        filters = self.filtering(question)
        unmet = [*filters.unmet, *(() if route == "http" else filters.cookies)]
        return [name for name in question.filters if name in unmet]
