"""How long a cold crawl takes, beside plain requests for the same pages, made one at a time."""

import os
import shutil
import sys
from contextlib import closing
from http.client import HTTPSConnection
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import urlsplit

from camoufox_client import CamoufoxError
from tests.benchmarks.gather_run.common import ctl, own_daemon, timed

MARKDOWN_FILES = 2757
ANALYTICS = b"""<script async src="https://stats.example.org/tag.js"></script>
<script>window.dataLayer = []; document.cookie = "_visitor=1; path=/"</script></head>"""


def manual(folder):
    """Up to 1,000 pages of the static site in that folder, as it is and with analytics."""
    for name in ("plain", "analytics"):
        root = shutil.copytree(
            folder, _sites() / f"{name}.example.com", ignore_dangling_symlinks=True
        )
        for page in root.rglob("*.html") if name == "analytics" else ():
            page.write_bytes(page.read_bytes().replace(b"</head>", ANALYTICS, 1))
        _compare(f"The manual, {name}", [{"site": f"https://{root.name}/", "max_pages": 1000}])


def markdown(folder):
    """The Markdown files under that folder, repeated as need be."""
    root = _sites() / "files.example.com"
    root.mkdir()
    found = sorted(each for each in folder.rglob("*.md") if each.is_file() and each.stat().st_size)
    urls = []
    for number, file in enumerate(islice(cycle(found), MARKDOWN_FILES)):
        shutil.copy(file, root / f"{number}.md")
        urls.append(f"https://{root.name}/{number}.md")
    _compare("Markdown", [{"urls": urls[at : at + 1000]} for at in range(0, len(urls), 1000)])


def _sites():
    if not os.environ.get("MINIWEB_SITES"):
        sys.exit("This trial runs inside ../shared/miniweb, with MINIWEB_SITES an empty folder.")
    return Path(os.environ["MINIWEB_SITES"])


def _compare(label, calls):
    def gather(arguments):
        while (result := client.gather(**arguments)).pending:
            pass
        return [page for page in result.pages if not page.error]

    def read(url):
        try:
            client.read(url, render=False)
        except CamoufoxError as error:
            print(url, error)

    with own_daemon() as client:
        seconds, pages = timed(lambda: [page for each in calls for page in gather(each)])
        stored = client.status().store.pages
    unrendered = sum(any("not rendered" in note for note in page.notes) for page in pages)
    print(
        f"{label}: {len(pages)} pages ({unrendered} unrendered, {stored} stored) in {seconds:.1f} s"
    )
    with own_daemon() as client:
        ctl("config", "set", "store.enabled=false")
        plain, _ = timed(lambda: [read(page.url) for page in pages])
    print(f"  `read --no-render`, with no store: {plain:.1f} s; ratio {seconds / plain:.2f}")
    with closing(HTTPSConnection(urlsplit(pages[0].url).hostname)) as connection:
        bare, _ = timed(lambda: [_get(connection, page.url) for page in pages])
    print(f"  Only the bytes, on one connection: {bare:.1f} s; ratio {seconds / bare:.2f}")


def _get(connection, url):
    connection.request("GET", urlsplit(url).path)
    return connection.getresponse().read()
