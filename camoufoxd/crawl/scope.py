"""Which addresses are pages of a site, and which are the same page. No I/O."""

import re
from typing import NamedTuple, Self

from camoufoxd.web.urls import MAX_URL_CHARS, is_route
from camoufoxd.web.whatwg import URL

_FILE = re.compile(r"\.[a-z]{2,5}$", re.IGNORECASE)
_INDEX = re.compile(r"/(index\.(html?|php))?$")
_TWIN_ENDING = re.compile(r"(/index)?(\.html?)?(\.md)?$")
_NO_TEXT = re.compile(
    r"\.(png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?|mp[34]|m4[av]|mov|avi|webm|ogg|wav|flac|woff2?"
    r"|[ot]tf|eot|css|m?js|map|wasm|zip|t?gz|bz2|xz|zst|tar|7z|rar|exe|msi|dmg|pkg|deb|rpm|apk|iso"
    r"|jar|whl|bin|inv|ics|rss|atom)$|/llms(-full)?\.txt$|/sitemap[^/]*\.xml$",
    re.IGNORECASE,
)
_TRACKING = re.compile(r"(utm_\w+|fbclid|gclid|msclkid|mc_[ce]id|_gl?|_ga)(=|$)")


class Scope(NamedTuple):
    # With the user and password, if it was given any.
    origin: str
    host: str
    # With no slash at its end.
    path: str

    @classmethod
    def around(cls, url: str) -> Self:
        """A file, such as `/docs/intro.html`, stands for its folder."""
        address = URL(url)
        path = address.pathname
        path = path.rpartition("/")[0] if _FILE.search(path) else path.rstrip("/")
        return cls(url[: url.index("/", len("https://"))], address.host, path)

    def holds(self, url: str) -> bool:
        address = URL(url)
        return address.host == self.host and f"{address.pathname}/".startswith(f"{self.path}/")

    def page_at(self, link: str) -> str | None:
        """The address to load for a link, if that leads to a page of the site."""
        if len(link) > MAX_URL_CHARS // 4 or not link.lower().startswith(("http://", "https://")):
            return None
        try:
            address = URL(link)
        except ValueError:
            return None
        path = address.pathname
        # Sitemaps often still have the scheme or the `www.` of an earlier day.
        is_ours = address.host.removeprefix("www.") == self.host.removeprefix("www.")
        if not is_ours or not f"{path}/".startswith(f"{self.path}/") or _NO_TEXT.search(path):
            return None
        pairs = [pair for pair in address.search[1:].split("&") if not _TRACKING.match(pair)]
        query = "&".join(filter(None, pairs))
        if query:
            path += f"?{query}"
        return f"{self.origin}{path}{_route(address.hash)}"


def canonical_path(url: str) -> str:
    """The same for two ways to write one page's address."""
    address = URL(url)
    query = "&".join(sorted(address.search[1:].split("&")))
    return f"{_INDEX.sub('', address.pathname)}?{query}{_route(address.hash)}"


def twin_name(url: str) -> tuple[str, bool]:
    """A name that a page shares with its Markdown version, and whether this is that version.

    By the convention of llms.txt, `/a.md`, `/a.html.md` and `/a/index.md` are such versions.
    """
    path, _, rest = canonical_path(url).partition("?")
    return f"{_TWIN_ENDING.sub('', path)}?{rest}", path.endswith(".md")


def _route(fragment: str) -> str:
    """Some sites keep the page's path in the fragment."""
    route = fragment.partition("?")[0]
    return route if is_route(route[1:]) and route.strip("#!/") else ""
