"""Classifies an engine's page: results, a wall (a captcha or a block), no results, or an error."""

import re

from msgspec import Struct
from msgspec.structs import replace

from camoufox_client.wire import Code, Hit
from camoufoxd.notes import search as notes
from camoufoxd.search import registry
from camoufoxd.search.engine import Engine, EnginePage
from camoufoxd.search.links import (
    host_of_hit,
    is_at,
    is_wrapper,
    target_of,
    web_url,
    without_duplicates,
)
from camoufoxd.search.query import SearchQuery
from camoufoxd.search.relevance import is_unrelated
from camoufoxd.web.addresses import is_within
from camoufoxd.web.sites import site_of
from camoufoxd.web.whatwg import URL

# Narrower than any public suffix, or google.github.io would be one of Google's domains.
_COUNTRY_SUFFIX = re.compile(r"^([^.]+)\.(?:com?\.)?[a-z]{2,3}$")
_WALL_REASON = "It showed a consent page or a captcha."


class Outcome(Struct):
    """Results, or an error code and its reason.

    With both, the results are doubtful, and are used only if no other engine has any.
    """

    code: Code | None = None
    reason: str = ""
    hits: list[Hit] = []
    notes: list[str] = []
    # The engine itself answered the query, if only to say that it has nothing.
    answered: bool = False
    verified: bool = False


def classify(name: str, asked_url: str, loaded: EnginePage, question: SearchQuery) -> Outcome:
    """Parses and classifies a page of the engine `name`. It runs in a worker."""
    engine = registry.load(name)
    page_url = web_url(loaded.url or asked_url)
    if page_url is None or not _belongs_to(engine, page_url, asked_url):
        return Outcome(
            "empty_results", "The request ended on another site, whose page was not read."
        )
    if is_at(engine.wall_address, page_url):
        return _wall(
            engine, "It sent the query to another page." if engine.wall_advice else _WALL_REASON
        )

    parsed = engine.parse(loaded.body)
    if hits := _organic(engine, parsed.hits, page_url.href):
        return replace(_check_relevance(hits, question), verified=bool(loaded.url))
    if parsed.rejects_key:
        return Outcome("config_error", "It rejected the key. Correct braveApiKey in your config.")
    if parsed.walled:
        return _wall(engine, _WALL_REASON)
    if loaded.status in engine.wall_statuses:
        return _wall(engine, f"It refused the query with HTTP {loaded.status}.")
    if loaded.status and loaded.status >= 300:
        return Outcome("http_error", f"It sent HTTP {loaded.status}. {engine.http_error_advice}")
    if parsed.failure:
        return Outcome("http_error", parsed.failure)
    if parsed.says_no_results:
        return Outcome(
            "empty_results", "It reported no results; try fewer or other words.", answered=True
        )
    return Outcome(
        "parse_error",
        "Its page was blank or in a layout that we do not know; "
        f"`camoufoxctl capture {name} -o FILE` saves it for a bug report.",
    )


def _wall(engine: Engine, reason: str) -> Outcome:
    return Outcome("consent_wall", f"{reason} {engine.wall_advice}".strip())


def _check_relevance(hits: list[Hit], question: SearchQuery) -> Outcome:
    """Drops results from outside `site`, and marks a page whose results seem unrelated."""
    kept = [hit for hit in hits if not question.site or _may_be_on(question.site, hit)]
    if not kept:
        return Outcome("empty_results", "No result was from `site`.", hits, [notes.all_off_site()])
    dropped = [notes.off_site_dropped(len(hits) - len(kept))] if len(kept) < len(hits) else []
    if is_unrelated(question.words, kept):
        reason = "Its results shared no word with the query, and may be a decoy."
        return Outcome("empty_results", reason, kept, [notes.unrelated(), *dropped])
    return Outcome(hits=kept, notes=dropped, answered=True)


def _may_be_on(site: str, hit: Hit) -> bool:
    host = host_of_hit(hit)
    # The site that an engine displays for a redirect link may be only a name, or lack its "www.".
    if hit.site:
        return "." not in host or is_within(f"www.{host}", site)
    return is_within(host, site)


def _belongs_to(engine: Engine, url: URL, asked_url: str) -> bool:
    if engine.domain is None:
        return url.hostname == URL(asked_url).hostname
    site = site_of(url.href)
    return engine.domain in (site, _COUNTRY_SUFFIX.sub(r"\1.*", site))


def _organic(engine: Engine, hits: list[Hit], page_url: str) -> list[Hit]:
    return without_duplicates(
        [
            Hit(hit.title, url, hit.snippet, hit.site if is_wrapper(engine, url) else None)
            for hit in hits
            if hit.title and (url := target_of(engine, hit.url.strip(), page_url))
        ]
    )
