"""A SearXNG that the user runs, asked through its JSON API."""

import re

import msgspec

from camoufox_client.wire import Hit
from camoufoxd.search.engine import Engine, EngineFilters, Parsed
from camoufoxd.search.markup import one_line, parse_json
from camoufoxd.search.query import SearchQuery

_CAUSES = ("CAPTCHA", "timeout", "too many requests", "access denied")


class _Result(msgspec.Struct):
    url: str | None = None
    title: str | None = None
    content: str | None = None


class _Answer(msgspec.Struct):
    results: list[_Result]
    # Pairs of a name and a cause.
    unresponsive_engines: list[list[object] | str] | None = None


def parse(body: str) -> Parsed:
    answer = parse_json(body, _Answer)
    if answer is None:
        return Parsed()
    hits = [
        Hit(one_line(result.title or result.url), result.url, one_line(result.content))
        for result in answer.results
        if result.url
    ]
    failure = _failure(answer.unresponsive_engines) if answer.unresponsive_engines else None
    return Parsed(hits, says_no_results=not answer.results, failure=failure)


def _failure(engines: list[list[object] | str]) -> str:
    # An error must not repeat a server's text, so name only the causes that we know.
    causes = ", ".join(cause for cause in _CAUSES if cause.lower() in str(engines).lower())
    return (
        f"It found nothing, but {len(engines)} of its own engines were unresponsive"
        f"{f' ({causes})' if causes else ''}. Try again later, or see its /stats page."
    )


def filtering(question: SearchQuery) -> EngineFilters:
    language = question.language
    country = question.region or question.variety
    locale = f"{language}-{country.upper()}" if language and country else language
    # A region is only ever the second half of a language's tag.
    unmet = () if language else ("region",)
    return EngineFilters({"time_range": question.since, "language": locale}, unmet)


ENGINE = Engine(
    parse=parse,
    filtering=filtering,
    # These choose its engines, its language and its timeout.
    command=re.compile(r"!\S*|:[\w-]+|<\d+"),
    index="those of its own engines",
    routes=("http",),
    domain=None,
    url="/search?format=json",
    seconds_between_queries=1,
    # Its 403 means that the JSON format is switched off, which no rest will cure.
    wall_statuses=(429,),
    # The limiter sends some clients to the home page instead.
    wall_address=re.compile(r".*/(?<!/search/)"),
    wall_advice="That is its limiter: add this machine to pass_ip in its limiter.toml, or set "
    "server.limiter to false.",
    http_error_advice="Check its url, and that search.formats in its settings.yml lists json.",
)
