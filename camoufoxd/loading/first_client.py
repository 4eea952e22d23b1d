"""Chooses whether a plain request is tried before the browser. No I/O.

This is a guess, and only about speed: the response decides what a page is.
"""

import re

from camoufoxd.call import Call
from camoufoxd.loading.request import PageRequest
from camoufoxd.web.tokens import may_hold_token

_FILE = re.compile(
    r"\.(pdf|txt|text|md|markdown|mdx|rst|log|json|jsonl|ndjson|[ct]sv|ya?ml|toml"
    r"|docx?|xls[xm]?|pptx?|od[tsp]|rtf|epub|gz)$",
    re.IGNORECASE,
)
# Code hosts and wikis have a page about each file, under the file's name.
_PAGE_ABOUT_FILE = re.compile(r"/(blob|blame|src/branch|wiki)/")
_MAX_MISSES = 4
_MAX_HOSTS = 1024


class FirstClient:
    def __init__(self) -> None:
        # How many loads in a row have needed the browser, by host and `is_for_index`.
        self._misses: dict[tuple[str, bool], int] = {}

    def is_plain(self, call: Call, request: PageRequest) -> bool:
        # On a gateway a plain request needs a tab on the site, which pays only for a crawl.
        can_ask = call.config.allows_plain_http or call.is_crawl
        if not can_ask or not _may_need_no_browser(request):
            return False
        misses = self._misses.get(_key(request), 0)
        # A site that keeps needing the browser is asked twice ever less often: at powers of two.
        if misses < _MAX_MISSES or misses.bit_count() == 1:
            return True
        self.record(request, needed_browser=True)
        return False

    def record(self, request: PageRequest, *, needed_browser: bool) -> None:
        misses = self._misses.pop(_key(request), 0)
        if needed_browser:
            self._misses[_key(request)] = misses + 1
        if len(self._misses) > _MAX_HOSTS:
            del self._misses[next(iter(self._misses))]


def _key(request: PageRequest) -> tuple[str, bool]:
    return request.destination.host, request.is_for_index


def _may_need_no_browser(request: PageRequest) -> bool:
    if request.render is not None or request.wait_for or request.scroll:
        return False
    path, _, query = request.address.partition("?")
    # A link with a token may work only once, and the browser can read whatever it leads to.
    if request.is_for_index:
        return not request.destination.fragment and not (query and may_hold_token(request.address))
    is_file = _FILE.search(path) and not _PAGE_ABOUT_FILE.search(path)
    return bool(is_file) and not may_hold_token(request.address)
