"""The pages of a site that are still to be read, and a guard against crawler traps. No I/O."""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterable
from urllib.parse import urlsplit

from camoufoxd.crawl.patterns import PageFilter
from camoufoxd.crawl.scope import Scope, canonical_path, twin_name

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

    def __init__(
        self,
        scope: Scope,
        allows: Callable[[str], bool],
        wanted: PageFilter | None = None,
        *,
        has_twins: bool = False,
    ) -> None:
        """With `has_twins`, the site offers its pages as Markdown too, and only one is read."""
        self.scope = scope
        self._wanted = wanted or PageFilter()
        self._has_twins = has_twins
        self._allows = allows
        self.ordinary: deque[str] = deque()
        self.suspect: deque[str] = deque()
        # Pages that `include` does not name, but which may link to some that it does.
        self.detours: deque[str] = deque()
        self._seen: set[str] = set()
        # By `twin_name`: the pages that were taken, and those that were left out for them.
        self._taken: set[tuple[str, bool]] = set()
        self._twins: dict[str, str] = {}
        self._fruitless: Counter[str] = Counter()
        self._variants: Counter[str] = Counter()
        # How many links robots.txt forbade, were left out as a trap's, and `exclude` named.
        self.forbidden = self.endless = self.excluded = 0

    def __len__(self) -> int:
        return len(self.ordinary) + len(self.suspect)

    def mark_seen(self, url: str) -> None:
        self._seen.add(canonical_path(url))
        self._taken.add(twin_name(url))

    def replace_by_twin(self, url: str) -> bool:
        """For a page that failed. Returns whether its other version is now to be read."""
        name = twin_name(url)
        self._taken.discard(name)
        if twin := self._twins.pop(name[0], None):
            self.ordinary.append(twin)
        return bool(twin)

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
                if self._wanted.excludes(url):
                    self.excluded += 1
                elif not self._allows(url):
                    self.forbidden += 1
                elif not self._wanted.accepts(url):
                    self.detours.append(url)
                elif not self._has_twins or self._take_unless_twin(url):
                    new.append(url)
        return new

    def _take_unless_twin(self, url: str) -> bool:
        name, is_markdown = twin_name(url)
        if (name, not is_markdown) in self._taken:
            self._twins[name] = url
            return False
        self._taken.add((name, is_markdown))
        return True


def may_be_trap(url: str) -> bool:
    parts = urlsplit(url)
    is_deep = parts.path.count("/") > _MAX_DEPTH or _repeats(parts.path, 3)
    return bool(parts.query or _DATED.search(parts.path)) or is_deep


def _repeats(path: str, times: int) -> bool:
    """As when a relative link leads to the same page, one folder deeper."""
    return max(Counter(filter(None, path.split("/"))).values(), default=0) >= times
