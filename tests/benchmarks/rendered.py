"""Scores main content as a read returns it, beside the same pages converted without a browser.

uv run python -m tests.benchmarks.rendered [EVERY]

It takes every EVERY-th marked page (default 10). The pages get no scripts and nothing from their
sites, so this shows what the capture keeps and drops, not what a live page would add.
"""

import sys
import tempfile
from collections import Counter
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

from camoufox_client import CamoufoxError
from tests.benchmarks.extraction import main_view
from tests.benchmarks.marked_pages import DATA, marked_pages, score, summary, words
from tests.support.processes import Daemon
from tests.support.web import Reply, Web

CLOSED = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
CONFIG = {"read": {"waitForSettleMs": 0, "maxCharsCeiling": 10**7}}


def main(every):
    if not DATA.exists():
        sys.exit(f"{DATA} is absent.")
    raw, read = [], []
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Web(Path(folder))) as web,
        closing(Daemon(web, folder, CONFIG)) as daemon,
    ):
        daemon.start()
        for page in islice(marked_pages(), 0, None, every):
            url = web.page(Reply(page.html, headers=CLOSED), site="http://lab.example.com")
            truth, text = Counter(words(page.truth)), ""
            with suppress(CamoufoxError):
                text = daemon.client.read(url, max_chars=10**7).text
            raw.append(score(Counter(words(main_view(page.html, url).text)), truth))
            read.append(score(Counter(words(text)), truth))
            if read[-1][0] < raw[-1][0] - 0.1:
                print(f"{page.id}: F1 {raw[-1][0]:.2f} raw, {read[-1][0]:.2f} read", flush=True)
    print("raw ", summary(raw))
    print("read", summary(read))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10)
