"""Chooses whether a plain request is tried before the browser. No I/O.

This is a guess, and only about speed: the response decides what a page is.
"""

import re
from urllib.parse import urlsplit

from cachetools import LRUCache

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
_MAX_ENTRIES = 1024


class ClientChoice:
    def __init__(self) -> None:
        # How many loads in a row have needed the browser, by host and `is_for_index`.
        self._misses: LRUCache[tuple[str, bool], int] = LRUCache(_MAX_ENTRIES)
        # By folder, whether its latest load gave a file though the address did not look like one.
        self._gave_file: LRUCache[tuple[str, str], bool] = LRUCache(_MAX_ENTRIES)

    def is_plain(self, call: Call, request: PageRequest) -> bool:
        # On a gateway a plain request needs a tab on the site, which pays only for a crawl.
        can_ask = call.config.allows_plain_http or call.is_crawl
        if not can_ask or not self._may_need_no_browser(request):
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

    def record_kind(self, request: PageRequest, *, is_file: bool) -> None:
        if not _is_named_as_file(request):
            self._gave_file[_folder(request)] = is_file

    def _may_need_no_browser(self, request: PageRequest) -> bool:
        if request.render is not None or request.wait_for or request.scroll:
            return False
        # A link with a token may work only once, and the browser can read whatever it leads to.
        address = request.address
        if request.is_for_index:
            return not request.destination.fragment and not (
                "?" in address and may_hold_token(address)
            )
        host, folder = _folder(request)
        # A site's root holds all kinds, so one file there tells something only about a list.
        is_among_files = self._gave_file.get((host, folder)) and (folder or request.is_gathered)
        return bool(is_among_files or _is_named_as_file(request)) and not may_hold_token(address)


def _key(request: PageRequest) -> tuple[str, bool]:
    return request.destination.host, request.is_for_index


def _folder(request: PageRequest) -> tuple[str, str]:
    """The host and its top folder, such as `api` for `/api/users/1`. The root's is empty."""
    top, slash, _ = urlsplit(request.address).path[1:].partition("/")
    return request.destination.host, top if slash else ""


def _is_named_as_file(request: PageRequest) -> bool:
    path = urlsplit(request.address).path
    return bool(_FILE.search(path)) and not _PAGE_ABOUT_FILE.search(path)
