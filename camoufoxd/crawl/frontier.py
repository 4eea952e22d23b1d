"""The pages of a site that are still to be read, and a guard against crawler traps. No I/O."""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterable
from urllib.parse import urlsplit

from camoufoxd.crawl.scope import Scope, canonical_path

_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_DATED = re.compile(
    rf"[/_-][12]\d\d\d([/_-]?(w?\d\d?|({_MONTH})[a-z]*)){{0,2}}(/(index\.\w+)?|\.\w+)?$", re.I
)
_NUMBER_OR_MONTH = re.compile(rf"\d+|\b({_MONTH})[a-z]*")
_PAGED = re.compile(r"(p|pg|paged?|offset|start)=\d+")
_MAX_DEPTH = 12
# Limits on suspect links from pages that are suspect themselves and have no new ordinary link.
_MAX_FRUITLESS_PER_PATTERN = 8
_MAX_FRUITLESS = 32
# The limit on dated pages, and on variants such as `?sort=` of a page that was already seen.
_MAX_VARIANTS_PER_PATTERN = 24
_MAX_SEEN = 50_000


class Frontier:
    """Calendars and filters have no end. So an address with a query string, a date at its end or a
    path that repeats is suspect: it is read last, and only while such pages lead to ordinary ones.
    """

    def __init__(self, scope: Scope, allows: Callable[[str], bool]) -> None:
        self.scope = scope
        self._allows = allows
        self.ordinary: deque[str] = deque()
        self.suspect: deque[str] = deque()
        self._seen: set[str] = set()
        self._fruitless: Counter[str] = Counter()
        self._variants: Counter[str] = Counter()
        # How many links robots.txt forbade, and how many were left out as a trap's.
        self.forbidden = self.endless = 0

    def __len__(self) -> int:
        return len(self.ordinary) + len(self.suspect)

    def mark_seen(self, url: str) -> None:
        self._seen.add(canonical_path(url))

    def add_listed(self, links: Iterable[str]) -> None:
        """The site's own list of its pages has no traps."""
        self.ordinary += self._new(links)

    def add_linked(self, links: Iterable[str], page: str) -> None:
        new = self._new(links)
        plain = [url for url in new if not may_be_trap(url)]
        self.ordinary += plain
        is_fruitless = may_be_trap(page) and not plain
        for url in filter(may_be_trap, new):
            if self._has_room(url, is_fruitless):
                self.suspect.append(url)
            else:
                self.endless += 1

    def _has_room(self, url: str, is_fruitless: bool) -> bool:
        parts = urlsplit(url)
        pattern = _NUMBER_OR_MONTH.sub("0", "/".join(parts.path.lower().split("/")[:5]))
        if _repeats(parts.path, 4):
            return False
        if is_fruitless:
            if (
                self._fruitless[pattern] >= _MAX_FRUITLESS_PER_PATTERN
                or self._fruitless.total() >= _MAX_FRUITLESS
            ):
                return False
            self._fruitless[pattern] += 1
        elif not parts.query or (
            self._is_variant(parts.path) and not _PAGED.fullmatch(parts.query)
        ):
            names = re.sub(r"=[^&]*", "", parts.query) or pattern
            self._variants[names] += 1
            return self._variants[names] <= _MAX_VARIANTS_PER_PATTERN
        return True

    def _is_variant(self, path: str) -> bool:
        """Whether the page was seen without a query. For `index.php`, the query is the page."""
        is_script = path.endswith((".php", ".asp", ".aspx", ".cgi", ".jsp")) or path == "/"
        return not is_script and canonical_path(self.scope.origin + path) in self._seen

    def _new(self, links: Iterable[str]) -> list[str]:
        new = []
        for url in filter(None, map(self.scope.page_at, links)):
            if (name := canonical_path(url)) not in self._seen and len(self._seen) < _MAX_SEEN:
                self._seen.add(name)
                if self._allows(url):
                    new.append(url)
                else:
                    self.forbidden += 1
        return new


def may_be_trap(url: str) -> bool:
    parts = urlsplit(url)
    is_deep = parts.path.count("/") > _MAX_DEPTH or _repeats(parts.path, 3)
    return bool(parts.query or _DATED.search(parts.path)) or is_deep


def _repeats(path: str, times: int) -> bool:
    """As when a relative link leads to the same page, one folder deeper."""
    return max(Counter(filter(None, path.split("/"))).values(), default=0) >= times
