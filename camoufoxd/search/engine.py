"""The description of a search engine, which each module in `engines/` fills in."""

import re
from collections.abc import Callable
from urllib.parse import parse_qsl, urlencode

from msgspec import Struct

from camoufox_client.wire import Hit
from camoufoxd.search.query import SearchQuery

NEVER_MATCHES = re.compile("(?!)")
# A "bang", such as !w or w!, which sends the search to another site.
BANG = r"!\S*|\S+!"


class Parsed(Struct):
    """What a page shows, with its links as they are written. Any hits override the other fields."""

    hits: list[Hit] = []
    walled: bool = False
    says_no_results: bool = False
    # Why it could not search, in our words.
    failure: str | None = None


class EngineFilters(Struct):
    """A question's filters as an engine's own parameters. Those that are None are not sent."""

    parameters: dict[str, str | None] = {}
    # The filters that these parameters would not enforce.
    unmet: tuple[str, ...] = ()


def _no_filters(question: SearchQuery) -> EngineFilters:
    return EngineFilters(unmet=tuple(question.filters))


class Engine(Struct, frozen=True, kw_only=True):
    parse: Callable[[str], Parsed]
    # The registrable domain that answers, where "name.*" takes any public suffix.
    # None for an engine that the user runs, at the `url` in their config.
    domain: str | None
    # The results page, whose parameter `q` is the query. Relative for an engine that the user runs.
    url: str
    # Used instead where plain HTTP is allowed: fetched first, and opened in a tab if refused.
    static_url: str | None = None
    # With these, that fetch is a POST of the parameters and of `form_fields`.
    form_headers: dict[str, str] = {}
    form_fields: dict[str, str] = {}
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

    def query_for(self, question: SearchQuery) -> str:
        words = [f"'{w}'" if self.command.fullmatch(w) else w for w in question.words.split(" ")]
        return " ".join([*words, f"site:{question.site}"] if question.site else words)

    def address(self, question: SearchQuery, *, static: bool, base: str | None = None) -> str:
        url = self.static_url if static and self.static_url else self.url
        page, _, fixed = url.partition("?")
        if self.domain is None and base:
            # People give the home page or the endpoint, some with parameters of their own.
            home, _, theirs = base.partition("?")
            page = home.rstrip("/").removesuffix(page) + page
            fixed = f"{theirs}&{fixed}"
        return f"{page}?{self._encoded(question, dict(parse_qsl(fixed, keep_blank_values=True)))}"

    def form(self, question: SearchQuery) -> bytes:
        return self._encoded(question, self.form_fields).encode()

    def _encoded(self, question: SearchQuery, defaults: dict[str, str]) -> str:
        ours = {"q": self.query_for(question), **self.filtering(question).parameters}
        given = {name: value for name, value in ours.items() if value is not None}
        return urlencode(defaults | given, errors="replace")
