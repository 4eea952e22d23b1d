"""Which addresses belong to one site, and so may share cookies."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import trio

from camoufoxd.web.urls import hostname_of

if TYPE_CHECKING:
    from tldextract import TLDExtract


@cache
def suffixes() -> "TLDExtract":
    from tldextract import TLDExtract  # Slow to import.

    # Without these arguments it downloads its list and writes a cache.
    return TLDExtract(suffix_list_urls=(), cache_dir=None)


@lru_cache(maxsize=4096)
def site_of(url: str) -> str:
    host = hostname_of(url)
    # With private suffixes, or all of github.io would be one site.
    parts = suffixes()(host, include_psl_private_domains=True)
    return parts.top_domain_under_public_suffix or host


async def sites_of(urls: Iterable[str]) -> set[str]:
    """Keeps the first use, which loads the list of public suffixes, off the event loop."""
    if not site_of.cache_info().currsize:
        await trio.to_thread.run_sync(site_of, "https://example.com")
    return set(map(site_of, urls))


def is_roughly_same_site(url: str, other: str) -> bool:
    """Without the slow list of public suffixes, so all of co.uk counts as one site."""
    return hostname_of(url).split(".")[-2:] == hostname_of(other).split(".")[-2:]
