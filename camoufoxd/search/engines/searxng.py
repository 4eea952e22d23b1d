"""A SearXNG that the user runs, asked through its JSON API."""

import msgspec

from camoufox_client.wire import Hit
from camoufoxd.search.engine import Engine, Parsed


class _Result(msgspec.Struct):
    url: str | None = None
    title: str | None = None
    content: str | None = None


class _Answer(msgspec.Struct):
    results: list[_Result]


def parse(body: str) -> Parsed:
    try:
        answer = msgspec.json.decode(body.encode(errors="replace"), type=_Answer)
    except (msgspec.DecodeError, RecursionError):
        return Parsed()
    hits = [
        Hit(_one_line(result.title or result.url), result.url, _one_line(result.content))
        for result in answer.results
        if result.url
    ]
    return Parsed(hits, says_no_results=not answer.results)


def _one_line(text: str | None) -> str:
    return " ".join((text or "").split())


ENGINE = Engine(
    parse=parse,
    domain=None,
    url="/search?format=json&q=",
    seconds_between_queries=1,
    # Its 403 means that the JSON format is switched off, which no rest will cure.
    wall_statuses=(429,),
    http_error_advice="Check its url, and that search.formats in its settings.yml lists json.",
)
