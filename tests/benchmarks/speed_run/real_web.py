"""Real pages under their own hosts in miniweb, with a network's delays."""

import json
import random
import re
from collections import Counter
from urllib.parse import urlsplit

import lxml.html

from tests.benchmarks.marked_pages import marked_pages, score, words
from tests.benchmarks.speed_run import built_sites
from tests.benchmarks.speed_run.sites import control

GROUPS = ("saved", "built")
SAVED_PAGES = 30
PAGES_OF_A_BUILT_SITE = 3
_MIN_SCRIPT_FILES = 5
_PAGE_MS = 150
_OWN_FILES_MS = 80
_OTHER_HOSTS_MS = 200
_HOST = re.compile(r"//((?:[a-z0-9-]{1,63}\.)+[a-z]{2,12})\b")


def folder_in(tools):
    return tools / "real-web"


def install(tools, seed=1):
    """Writes the pages, and a folder for each host that they name, so that miniweb serves it."""
    folder = folder_in(tools)
    if (folder / "pages.json").exists():
        return
    pages = []
    for page in _choose(seed):
        for host in _hosts_named_by(page):
            (folder / "sites" / host).mkdir(parents=True, exist_ok=True)
        file = folder / f"{page.id}.html"
        file.write_text(page.html)
        pages.append({"group": "saved", "url": page.url, "file": str(file), "truth": page.truth})
    texts = {f"page{n}": pages[n]["truth"] for n in range(PAGES_OF_A_BUILT_SITE)}
    built_sites.build(folder / "sites", texts)
    for host in built_sites.BUILDERS:
        for name, text in texts.items():
            url = f"https://{host}/{name}/"
            file = folder / "sites" / host / name / "index.html"
            if not file.exists():
                url = url.removesuffix("/")
                file = file.parent.with_suffix(".html")
            pages.append({"group": "built", "url": url, "file": str(file), "truth": text})
    (folder / "pages.json").write_text(json.dumps(pages))


def _choose(seed):
    by_host = {}
    for page in marked_pages():
        script_files = len(_tags(page, "//script[@src]"))
        if page.url.startswith("https://") and script_files >= _MIN_SCRIPT_FILES:
            by_host.setdefault(urlsplit(page.url).hostname, page)
    return random.Random(seed).sample(list(by_host.values()), SAVED_PAGES)


def _tags(page, path):
    return lxml.html.fromstring(page.html.encode()).xpath(path)


def _hosts_named_by(page):
    """Its own, and those in its scripts and in the addresses of what it loads."""
    named = _tags(page, "//script/text() | //style/text() | //@src | //link/@href")
    return {urlsplit(page.url).hostname, *_HOST.findall("\n".join(named).replace("\\/", "/"))}


def serve(tools):
    """Sets the delays, and returns the saved pages and the built ones."""
    folder = folder_in(tools)
    pages = json.loads((folder / "pages.json").read_text())
    own_hosts = {urlsplit(page["url"]).hostname for page in pages}
    for site in (folder / "sites").iterdir():
        delay = _OWN_FILES_MS if site.name in own_hosts else _OTHER_HOSTS_MS
        control("route", **{"for": site.name, "_delay": delay})
    for page in pages:
        url = urlsplit(page["url"])
        place = url.hostname + (url.path or "/")
        control("route", **{"for": place, "_file": page["file"], "_delay": _PAGE_MS})
    return {group: [page for page in pages if page["group"] == group] for group in GROUPS}


def recall(page, text):
    """The share of the page's labelled words that the text has."""
    return score(Counter(words(text)), Counter(words(page["truth"])))[2]
