"""Reads the lists that a site keeps of its own pages. These run in a worker."""

import re
import zlib
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from camoufoxd.content.limits import too_large
from camoufoxd.crawl.patterns import PageFilter
from camoufoxd.crawl.scope import Scope
from camoufoxd.web.whatwg import URL

# The protocol's own limit.
_MAX_BYTES = 50 * 2**20
_MAX_PAGES = 5000
_LINK = re.compile(r"\]\(\s*<?([^\s()<>]{1,2048})|^[-* ]*(https?://\S+)", re.MULTILINE)


class Sitemap(NamedTuple):
    pages: list[str]
    sitemaps: list[str]


def parse_sitemap(
    body: bytes, url: str, scope: Scope, wanted: PageFilter | None = None
) -> Sitemap | None:
    """From llms.txt, or a sitemap as XML, text or gzip. None if it is none of those."""
    from lxml import etree  # The daemon imports this module only to name the function.

    def pages(links: list[str]) -> list[str]:
        found = filter(None, map(scope.page_at, absolute(links, url)))
        return list(islice(filter((wanted or PageFilter()).accepts, found), _MAX_PAGES))

    try:
        if body.startswith(b"\x1f\x8b"):
            body = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(body, _MAX_BYTES + 1)
        if len(body) > _MAX_BYTES:
            raise too_large("sitemap", _MAX_BYTES)
        body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
        if not body.startswith((b"<", b"\xff\xfe", b"\xfe\xff")):
            links = [a or b for a, b in _LINK.findall(body.decode(errors="replace"))]
            return Sitemap(pages(links), [])
        root = etree.fromstring(body, etree.XMLParser(recover=True, resolve_entities=False))
    except (zlib.error, etree.XMLSyntaxError):
        return None
    kind = "" if root is None else str(root.tag).rpartition("}")[2]
    if kind not in ("urlset", "sitemapindex"):
        return None
    links = [(place.text or "").strip() for place in root.iterfind("{*}*/{*}loc")]
    if kind == "urlset":
        return Sitemap(pages(links), [])
    return Sitemap([], absolute(links[:_MAX_PAGES], url))


def absolute(links: list[str], base: str) -> list[str]:
    found = []
    for link in filter(None, links):
        with suppress(ValueError):
            found.append(URL(link, base).href)
    return found
