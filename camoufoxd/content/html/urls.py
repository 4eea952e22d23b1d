"""Where a page's links lead."""

from camoufoxd.content.html.dom import Element
from camoufoxd.web.urls import is_route
from camoufoxd.web.whatwg import URL

SCHEMES = ("http://", "https://", "mailto:", "tel:")
MAX_URL_CHARS = 2000


class Resolver:
    def __init__(self, root: Element, url: str) -> None:
        base = next((href for e in root.iter("base") if (href := e.get("href"))), "")
        self._base = (len(base) <= MAX_URL_CHARS and _join(url, base)) or url
        self._page = _join(url, "").partition("#")[0]
        self._known: dict[str, str | None] = {}

    def target(self, href: str) -> str | None:
        """The absolute URL; "" for a place on this page; None for one of no use."""
        if href not in self._known:
            self._known[href] = self._resolve(href)
        return self._known[href]

    def _resolve(self, href: str) -> str | None:
        if is_fragment(href):
            return ""
        url = _join(self._base, href)
        page, mark, fragment = url.partition("#")
        if mark and page == self._page and not is_route(fragment):
            return ""
        return url if url.startswith(SCHEMES) and len(url) <= MAX_URL_CHARS else None


def is_fragment(href: str) -> bool:
    return href.startswith("#") and not is_route(href[1:])


def _join(base: str, href: str) -> str:
    try:
        return URL(href, base).href
    except ValueError:
        return ""
