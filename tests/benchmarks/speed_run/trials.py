"""The measurements. Each takes a new stage, and returns named figures."""

import json
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from statistics import fmean, median, quantiles

import psutil

from camoufox_client import CamoufoxError, Client
from tests.benchmarks.process_tree import cpu_seconds, descendants, megabytes, with_role
from tests.benchmarks.speed_run import real_web, sites
from tests.benchmarks.speed_run.readers import CTL, READERS, WHOLE_PAGE, through_library
from tests.benchmarks.speed_run.sites import PAGES, Invalid

AGENTS = 8
SLOW_PAGES, SLOW_SECONDS = 24, 3
IDLE_SECONDS = 10
IDLE_MS = 2000
_BARE_IMPORTS = "import argparse, socket, msgspec, platformdirs"


def _timed(function, *arguments, **options):
    began = time.perf_counter()
    result = function(*arguments, **options)
    return (time.perf_counter() - began) * 1000, result


def _warm(read):
    for url in sites.WARM_UP:
        read(url)
    # Chromium goes on starting for a moment after its first pages.
    time.sleep(1)
    sites.control("reset")


def _lap(name, read, urls=PAGES):
    """Reads back to back, so that work put off until after an answer delays the next one."""
    times, texts = zip(*(_timed(read, url) for url in urls), strict=True)
    for url, text in zip(urls, texts, strict=True):
        sites.require_text(name, url, text)
    return times, texts


def reading(name, stage):
    read = READERS[name][0](stage)
    _warm(read)
    times, texts = _lap(name, read)
    if not all(sites.hits(PAGES)):
        raise Invalid(f"{name} did not ask the site for every page")
    memory = megabytes(descendants())
    return {
        "first": median(times),
        "all": sum(times),
        "memory": memory,
        "chars": sum(map(len, texts)),
        "repeat": median(_lap(name, read)[0]),
    }


def reading_real_web(name, stage):
    def attempt(url):
        try:
            return read(url)
        except (Invalid, CamoufoxError) as error:
            print(f"{name} failed on {url}: {str(error)[:100]}", file=sys.stderr)
            return ""

    read = READERS[name][0](stage)
    _warm(read)
    figures = {}
    for group, pages in real_web.serve(stage.tools).items():
        requests_before = len(sites.control()["hits"])
        times, texts = zip(*(_timed(attempt, page["url"]) for page in pages), strict=True)
        figures[f"{group} ms"] = median(times)
        figures[f"{group} requests"] = len(sites.control()["hits"]) - requests_before
        figures[f"{group} text"] = 100 * fmean(map(real_web.recall, pages, texts))
    return figures


def _cached_read(client, url):
    ms, page = _timed(client.read, url, max_chars=WHOLE_PAGE)
    if not page.from_cache:
        raise Invalid(f"{url} was not served from the cache")
    return ms


def cached(stage):
    client = stage.start_daemon()
    _lap("camoufoxd", through_library(client))
    time.sleep(1)
    calm = [_cached_read(client, url) for url in PAGES * 50]

    large = sites.serve_large_page(stage.home)
    other = stage.start(CTL, "read", large, "--json", "--max-chars", "200")
    beside = []
    while other.poll() is None:
        beside.append(_cached_read(client, PAGES[len(beside) % len(PAGES)]))
        # Without a pause, the quick reads between two stalls would crowd out the stalls.
        time.sleep(0.01)
    page = json.loads(other.stdout.read())
    if page["totalChars"] < 500_000:
        raise Invalid(f"the 5 MB page was not converted: {page}")
    return {
        "calm": median(calm),
        "p99": quantiles(beside, n=100, method="inclusive")[98],
        "worst": max(beside),
        "reads": len(beside),
    }


def command_line(stage):
    stage.start_daemon()
    command = (CTL, "read", PAGES[0])
    sites.require_text("camoufoxctl", PAGES[0], stage.run(*command, "--max-chars", str(WHOLE_PAGE)))
    time.sleep(1)
    sites.control("reset")
    pairs = [
        (_timed(stage.run, *command)[0], _timed(stage.run, sys.executable, "-c", _BARE_IMPORTS)[0])
        for _ in range(20)
    ]
    if any(sites.hits(PAGES)):
        raise Invalid("camoufoxctl was not served from the cache")
    ours, bare = zip(*pairs, strict=True)
    return {"ours": median(ours), "bare": median(bare)}


def crowd(stage):
    def agent(number):
        read = through_library(Client(stage.socket))
        return {url: read(url) for url in random.Random(number).sample(PAGES, len(PAGES))}

    _warm(through_library(stage.start_daemon()))
    with ThreadPoolExecutor(AGENTS) as pool:
        ms, answers = _timed(lambda: list(pool.map(agent, range(AGENTS))))
    memory = megabytes(descendants())
    for texts in answers:
        for url, text in texts.items():
            sites.require_text("camoufoxd", url, text)
    return {"all": ms, "memory": memory, "loads": sum(sites.hits(PAGES))}


def slow_web(stage):
    def read(url):
        if "RENDERED" not in through_library(Client(stage.socket))(url):
            raise Invalid(f"{url} was not rendered")

    _warm(through_library(stage.start_daemon()))
    first, *urls = sites.serve_slow_pages(stage.home, SLOW_PAGES + 1, SLOW_SECONDS)
    one, peak = _timed(read, first)[0], 0
    with ThreadPoolExecutor(SLOW_PAGES) as pool:
        began = time.perf_counter()
        reads = [pool.submit(lambda url=url: read(url) or time.perf_counter()) for url in urls]
        while wait(reads, timeout=1).not_done:
            peak = max(peak, megabytes(descendants()))
    peak = max(peak, megabytes(descendants()))
    return {"one": one, "all": (max(r.result() for r in reads) - began) * 1000, "peak": peak}


def idle(stage):
    client = stage.start_daemon()
    _warm(through_library(client))
    page, beat = sites.serve_busy_page(stage.home)
    client.read(page)
    time.sleep(3)
    (beats,) = sites.hits([beat])
    if not beats:
        raise Invalid("the busy page's script never ran")
    chromium = psutil.Process(client.status().browser.pid)
    browser = {chromium, *descendants(chromium), *with_role("crash handler")}
    groups = {"browser": browser, "daemon": set(descendants()) - browser}
    before = {name: cpu_seconds(group) for name, group in groups.items()}
    time.sleep(IDLE_SECONDS)
    percent = {
        name: 100 * (cpu_seconds(group) - before[name]) / IDLE_SECONDS
        for name, group in groups.items()
    }
    return percent | {"beats": sites.hits([beat])[0] - beats}


def letting_go(stage):
    read = through_library(stage.start_daemon(browser={"idleMs": IDLE_MS}))
    read(PAGES[0])
    began = time.perf_counter()
    if not with_role("browser"):
        raise Invalid("no browser ran")
    while (waited := (time.perf_counter() - began) * 1000) < 5 * IDLE_MS:
        if not with_role("browser") and not with_role("renderer"):
            break
        time.sleep(0.05)
    memory = megabytes(descendants())
    return {"after": waited, "memory": memory, "next": _lap("camoufoxd", read, PAGES[1:2])[0][0]}


# The readers that can be tried on real pages, by the name of that trial.
ON_REAL_WEB = {
    f"{name} on real pages": name
    for name in ("camoufoxd", "camoufoxd-unblocked", "lightpanda", "agent-browser", "playwright")
}
TRIALS = {
    **{trial: partial(reading_real_web, name) for trial, name in ON_REAL_WEB.items()},
    "cached": cached,
    "command line": command_line,
    "crowd": crowd,
    "slow web": slow_web,
    "idle": idle,
    "letting go": letting_go,
}
