"""`camoufoxctl gather`. The daemon writes only in its own folders, so `-o` reads each page."""

import os
import re
import sys
from argparse import Namespace
from itertools import count
from pathlib import Path
from urllib.parse import unquote, urlsplit

import msgspec

from camoufox_client.methods import GatherParams
from camoufox_client.paths import absolute
from camoufox_client.prose import describe
from camoufox_client.wire import Gathered, GatheredPage, Page
from camoufoxctl.flags import params_from
from camoufoxctl.terminal import UsageError, call, report

_BAR_CHARS = 30
_LONGEST_NAME_BYTES = 200
# As much as the daemon allows.
_SLICE_CHARS = 10**9
# Added to a page's age, so that `read` accepts the gathered copy however long the crawl took.
_AGE_MARGIN_MS = 3_600_000
# `-o` gives up after this many calls in a row that read no further page.
_MOST_IDLE_CALLS = 3


def gather(arguments: Namespace) -> int:
    params = params_from(arguments, GatherParams)
    folder = None if arguments.output is None else _folder(arguments.output)
    if folder and params["render"] is None:
        params["render"] = True
    bar = _Bar(is_shown=sys.stderr.isatty())
    try:
        result = call("gather", Gathered, params, progress=bar.show)
        done = idle = 0
        while folder and result.pending and idle < _MOST_IDLE_CALLS:
            result = call("gather", Gathered, params, progress=bar.show)
            was_done = done
            done = sum(not _is_pending(page) for page in result.pages)
            idle = 0 if done > was_done else idle + 1
        saved = _save(result, folder, arguments, bar) if folder else 0
    finally:
        bar.end()
    if not folder or result.error:
        return report(result, arguments)
    result.notes.insert(0, f"Saved {saved} of {len(result.pages)} pages in {folder}.")
    return report(result, arguments, _without_the_map) or int(not saved or bool(result.pending))


class _Bar:
    def __init__(self, *, is_shown: bool) -> None:
        self._is_shown = is_shown

    def show(self, message: str) -> None:
        if counts := re.search(r"(\d+) of (\d+) pages", message):
            full = _BAR_CHARS * int(counts[1]) // max(int(counts[2]), 1)
            message = f"[{'#' * full:<{_BAR_CHARS}}] {message}"
        if self._is_shown:
            print(f"\r\x1b[K{message}", end="", file=sys.stderr, flush=True)

    def end(self) -> None:
        self.show("")


def _folder(output: str) -> Path:
    """Creates the folder before the crawl, so that a typo does not waste it."""
    if not output:
        raise UsageError("-o is empty")
    folder = Path(absolute(output))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"-o must be a folder: {folder}: {error.strerror}") from None
    if not os.access(folder, os.W_OK):
        raise UsageError(f"-o cannot be written: no permission for {folder}")
    return folder


def _save(result: Gathered, folder: Path, arguments: Namespace, bar: _Bar) -> int:
    pages = [page for page in result.pages if not page.error]
    names = _file_names([page.url for page in pages])
    saved = 0
    for page in pages:
        if (text := _whole_text(page, arguments)) is None:
            continue
        facts: dict[str, object] = {"url": page.url, "title": page.title}
        if page.notes:
            facts["notes"] = page.notes
        head = "".join(f"{key}: {msgspec.json.encode(v).decode()}\n" for key, v in facts.items())
        try:
            # A link with this name could lead anywhere.
            (folder / names[page.url]).unlink(missing_ok=True)
            (folder / names[page.url]).write_text(f"---\n{head}---\n\n{text}\n", encoding="utf-8")
        except OSError as error:
            raise UsageError(f"-o cannot be written: {error.strerror}") from None
        saved += 1
        bar.show(f"Saved {saved} of {len(pages)} pages")
    return saved


def _whole_text(page: GatheredPage, arguments: Namespace) -> str | None:
    """None if it failed, which `page` then says."""
    params = {
        "url": page.asked or page.url,
        "session": arguments.session,
        "render": False if arguments.render is False else None,
        "maxChars": _SLICE_CHARS,
        "maxAgeMs": page.age_ms + _AGE_MARGIN_MS,
    }
    pieces: list[str] = []
    offset: int | None = 0
    while offset is not None:
        part = call("read", Page, params | {"offset": offset}, progress=lambda message: None)
        if part.error:
            page.error = part.error
            return None
        pieces.append(part.text)
        offset = part.next_offset
    return "".join(pieces)


def _file_names(urls: list[str]) -> dict[str, str]:
    """Names come from host and path, so they repeat between runs and miss the user's files."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    for url in sorted(set(urls)):
        parts = urlsplit(url)
        path = re.sub(
            r"\.(html?|md)$", "", f"{parts.path}index" if parts.path.endswith("/") else parts.path
        )
        words = unquote(f"{parts.hostname}{path}/{parts.query}/{parts.fragment}")
        stem = re.sub(r"[^\w.-]+", "_", words).strip("._-")
        stem = stem.encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore")
        options = (f"{stem}-{number}.md" if number > 1 else f"{stem}.md" for number in count(1))
        names[url] = next(name for name in options if name.casefold() not in taken)
        taken.add(names[url].casefold())
    return names


def _is_pending(page: GatheredPage) -> bool:
    return page.error is not None and page.error.code == "pending"


def _without_the_map(result: Gathered) -> str:
    return describe(result, lists_pages=False)
