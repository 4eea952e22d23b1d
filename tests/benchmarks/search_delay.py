"""How long `camoufoxctl search` takes when one engine hangs and the others refuse, except one.

Each case starts with no daemon and no browser. Run: python -m tests.benchmarks.search_delay
"""

import json
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.search.fakes import fixture
from tests.search.test_hedging import HOSTS, WIKIPEDIA
from tests.support.processes import Daemon, write_chromium
from tests.support.web import Reply, Web

# The engine that hangs, and the one that works.
CASES = [
    ("duckduckgo", "mojeek"),
    ("duckduckgo", "google"),
    ("startpage", "duckduckgo in a tab"),
    ("duckduckgo", "wikipedia"),
]


def serve(web, hangs, works):
    web.reset()
    for name, host in (HOSTS | {"wikipedia": WIKIPEDIA}).items():
        works_here = name in (works, "wikipedia")
        reply = fixture(f"{name}-results") if works_here else Reply("Slow down", 429)
        web.route(f"https://{host}/*", Reply(gate=web.gate()) if name == hangs else reply)
    if works == "duckduckgo in a tab":
        # Only ddgs sends `l`.
        page = fixture("duckduckgo-static")
        url = "https://html.duckduckgo.com/*"
        web.route(url, lambda request: Reply("", 202) if "l" in request.query else page)


def timed_search(daemon, query):
    began = time.monotonic()
    engine = json.loads(daemon.ctl("search", query, "--json").stdout)["engine"]
    return f"{time.monotonic() - began:.1f} s via {engine}"


def main():
    with tempfile.TemporaryDirectory() as folder, closing(Web(Path(folder))) as web:
        browsers = write_chromium(Path(folder), web)
        for hangs, works in CASES:
            serve(web, hangs, works)
            with closing(Daemon(web, browsers)) as daemon:
                cold = timed_search(daemon, "tide gauge")
                time.sleep(4)  # Each engine's spacing.
                warm = timed_search(daemon, "tide gauges")
            print(f"{hangs} hangs, {works} works: first {cold}, next {warm}")


if __name__ == "__main__":
    main()
