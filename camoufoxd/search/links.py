"""Unwraps the redirect links ("wrappers") of results, and removes duplicate results."""

import re
from collections import Counter
from collections.abc import Hashable
from urllib.parse import parse_qs

from camoufox_client.wire import Hit
from camoufoxd.search.engine import Engine
from camoufoxd.web.whatwg import URL

_PLAIN_URL = re.compile(r"https?://[^\s\\]+")
# A fragment names a place in a page, unless it is the route of a single-page application.
_PLACE_IN_PAGE = re.compile(r"#(?![/!]).*")
# An engine may repeat a page under another title. With more titles than this, the URL is no real
# one, as on a saved page whose links were all replaced by one placeholder.
_MAX_TITLES_FOR_ONE_PAGE = 3


def web_url(text: str, base: str | None = None) -> URL | None:
    """`text` as a browser reads it, if it is an HTTP or HTTPS address."""
    try:
        url = URL(text, base)
    except ValueError:
        return None
    return url if url.protocol in ("http:", "https:") else None


def is_at(pattern: re.Pattern[str], url: URL) -> bool:
    return pattern.fullmatch(url.hostname.rstrip(".") + url.pathname) is not None


def target_of(engine: Engine, link: str, page_url: str) -> str | None:
    """Where a link leads, unwrapped if it can be. None for ads and the engine's own pages."""
    url = web_url(link, page_url)
    if url and is_at(engine.clear_wrapper, url):
        parameters = parse_qs(url.search[1:])
        for name in engine.target_parameters:
            for target in parameters.get(name, ()):
                if target.startswith("/") or web_url(target):
                    link, url = target, web_url(target, page_url)
    if url is None or is_at(engine.own_link, url):
        return None
    if is_at(engine.opaque_wrapper, url):
        return url.href
    if web_url(link) is None and not link.startswith("//") and not engine.is_one_site:
        return None  # Relative, so the engine's own.
    return link if _PLAIN_URL.fullmatch(link) else url.href


def is_wrapper(engine: Engine, link: str) -> bool:
    url = web_url(link)
    return url is not None and is_at(engine.opaque_wrapper, url)


def host_of_hit(hit: Hit) -> str:
    """For a wrapper, the site that the engine displays, which may be a name and not a host."""
    url = web_url(f"https://{hit.site}" if hit.site else hit.url)
    return url.hostname.rstrip(".") if url else ""


def without_duplicates(hits: list[Hit]) -> list[Hit]:
    pages = [_page(hit) for hit in hits]
    titles = Counter(page for page, _ in set(zip(pages, (hit.title for hit in hits), strict=True)))
    first: dict[Hashable, Hit] = {}
    for page, hit in zip(pages, hits, strict=True):
        # A wrapper's URL differs each time that it is shown, so compare the text there too.
        by_text = hit.site is not None or titles[page] > _MAX_TITLES_FOR_ONE_PAGE
        first.setdefault((hit.title, hit.snippet, hit.site) if by_text else page, hit)
    return list(first.values())


def _page(hit: Hit) -> str:
    url = web_url(hit.url)
    return _PLACE_IN_PAGE.sub("", url.href if url else hit.url)
