"""`camoufoxctl gather`. The daemon writes only in its own folders, so `-o` reads each page."""

import os
import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote, urlsplit

import msgspec

from camoufox_client.params import GatherParams
from camoufox_client.paths import absolute
from camoufox_client.prose import describe
from camoufox_client.wire import Gathered, GatheredPage
from camoufoxctl.flags import params_from
from camoufoxctl.terminal import UsageError, call, read_whole, report

_BAR_CHARS = 30
_LONGEST_NAME_BYTES = 200
# Added to a page's age, so that `read` accepts the gathered copy however long the crawl took.
_AGE_MARGIN_MS = 3_600_000
# `-o` gives up after this many calls in a row that read no further page.
_MOST_IDLE_CALLS = 3

Texts = Iterator[tuple[GatheredPage, str]]


def gather(arguments: Namespace) -> int:
    output = arguments.output
    arguments.records = output is not None and output.lower().endswith(".jsonl")
    params = params_from(arguments, GatherParams)
    place = None if output is None else _file(output) if arguments.records else _folder(output)
    if place and params["render"] is None:
        params["render"] = True
    bar = _Bar(is_shown=sys.stderr.isatty())
    try:
        result = call("gather", Gathered, params, progress=bar.show)
        done = idle = 0
        while place and result.pending and idle < _MOST_IDLE_CALLS:
            result = call("gather", Gathered, params, progress=bar.show)
            was_done = done
            done = sum(not _is_pending(page) for page in result.pages)
            idle = 0 if done > was_done else idle + 1
        if not place or result.error:
            bar.end()
            return report(result, arguments)
        save = _save_records if arguments.records else _save_markdown
        saved = save(result, place, _texts(result, arguments, bar))
    except OSError as error:
        raise UsageError(f"-o cannot be written: {error.strerror}") from None
    finally:
        bar.end()
    result.notes.insert(0, f"Saved {saved} of {len(result.pages)} pages in {place}.")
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


def _file(output: str) -> Path:
    file = Path(absolute(output))
    _folder(str(file.parent))
    if file.is_dir():
        raise UsageError(f"-o names a folder, but ends in .jsonl as a file does: {file}")
    return file


def _save_markdown(result: Gathered, folder: Path, texts: Texts) -> int:
    names = _file_names([page.url for page in result.pages if not page.error])
    saved = 0
    for page, text in texts:
        facts: dict[str, object] = {"url": page.url, "title": page.title}
        if page.notes:
            facts["notes"] = page.notes
        head = "".join(f"{key}: {msgspec.json.encode(v).decode()}\n" for key, v in facts.items())
        # A link with this name could lead anywhere.
        (folder / names[page.url]).unlink(missing_ok=True)
        (folder / names[page.url]).write_text(f"---\n{head}---\n\n{text}\n", encoding="utf-8")
        saved += 1
    return saved


def _save_records(result: Gathered, file: Path, texts: Texts) -> int:
    """An earlier file stays until the new one is whole."""
    saved = records = cut = 0
    with TemporaryDirectory(dir=file.parent) as folder:
        draft = Path(folder, file.name)
        with draft.open("w", encoding="utf-8") as lines:
            for _, text in texts:
                lines.write(text)
                saved += 1
                records += text.count("\n")
                cut += text.count(',"@cut":[')
        if saved:
            draft.replace(file)
    shortened = f", {cut} of them shortened to read.maxCharsCeiling (see `@cut`)" if cut else ""
    result.notes.insert(0, f"Records: {records}{shortened}.")
    return saved


def _texts(result: Gathered, arguments: Namespace, bar: _Bar) -> Texts:
    """A page that cannot be read gets its error instead."""
    pages = [page for page in result.pages if not page.error]
    for number, page in enumerate(pages, 1):
        whole = read_whole(
            {
                "url": page.asked or page.url,
                "format": "records" if arguments.records else "markdown",
                "session": arguments.session,
                "render": False if arguments.render is False else None,
                "maxAgeMs": page.age_ms + _AGE_MARGIN_MS,
                "offset": 0,
            }
        )
        page.error = whole.error
        if not whole.error:
            yield page, whole.text
        bar.show(f"Saved {number} of {len(pages)} pages")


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
