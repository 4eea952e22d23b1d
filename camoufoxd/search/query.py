"""A search's words and filters, checked and normalised."""

import re

from msgspec import Struct

from camoufox_client.wire import CamoufoxError
from camoufoxd.web.urls import parse

DAYS = {"day": 1, "week": 7, "month": 31, "year": 365}
_LANGUAGE = re.compile(r"([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2})|-\d{3})?")
_COUNTRY_OF_SCRIPT = {"hans": "cn", "hant": "tw"}


class SearchQuery(Struct, frozen=True):
    words: str
    site: str | None = None
    since: str | None = None
    # ISO 639 and ISO 3166, in lower case. A language's variety is the "br" of pt-BR.
    language: str | None = None
    variety: str | None = None
    region: str | None = None

    @property
    def filters(self) -> list[str]:
        """Those that are set and need a parameter. `site` is an operator on every engine."""
        return [name for name in ("since", "language", "region") if getattr(self, name)]


def parse_query(
    query: str, site: str | None, since: str | None, language: str | None, region: str | None
) -> SearchQuery:
    """Raises ValueError, starting with the argument at fault."""
    if not (words := " ".join(query.split())):
        raise ValueError("query is empty")
    site, since, language, region = (
        (given or "").strip().lower() or None for given in (site, since, language, region)
    )
    if since and since not in DAYS:
        raise ValueError(f"since must be one of {', '.join(DAYS)}")
    if region and not re.fullmatch("[a-z]{2}", region):
        raise ValueError("region must be a country's two-letter code, such as CH")
    variety = None
    if language:
        if not (tag := _LANGUAGE.fullmatch(language.replace("_", "-"))):
            raise ValueError("language must be a code, such as de or pt-BR")
        language = tag[1]
        variety = tag[3] or _COUNTRY_OF_SCRIPT.get(tag[2])
    host = site and _host(site)
    return SearchQuery(words, host, since, language, variety=_iso(variety), region=_iso(region))


def has_path(site: str) -> bool:
    return re.search(r"[^/:]/\S", site) is not None


def _host(site: str) -> str:
    try:
        host = parse(site.removeprefix("site:").lstrip("*.")).host
    except CamoufoxError:
        host = ""
    # It goes into the query, where anything more could be another operator.
    if not re.fullmatch(r"[\w.-]+", host) or len(site.split()) > 1:
        raise ValueError("site must be one host, such as docs.python.org")
    return host


def _iso(country: str | None) -> str | None:
    return "gb" if country == "uk" else country
