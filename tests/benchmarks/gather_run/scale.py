"""The time of a question over 1,000 stored pages, and over 10,000."""

import random
import statistics
import sys
import time
from pathlib import Path
from types import SimpleNamespace

from camoufox_client.wire import Section
from camoufoxd.browser.raw_page import Source
from camoufoxd.config.schema import Config
from camoufoxd.content.document import Document, View
from camoufoxd.content.files.fetched import Fetched
from camoufoxd.content.jobs import ConvertOptions, convert_page
from camoufoxd.content.retrieval.entries import paragraphs
from camoufoxd.loading.repository import stored_config_key
from camoufoxd.state.load_facts import LoadFacts
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.state.store.database import Database
from camoufoxd.state.store.reader import Record, StoreKey
from tests.benchmarks.gather_run.common import LIBRARY, SITE, own_daemon, question_sets, timed

PAGE_CHARS = 8000


def run():
    if not LIBRARY.exists():
        sys.exit("python3-doc is not installed.")
    pool, medians = _paragraphs(), []
    questions = [question for each in question_sets().values() for question, _ in each]
    config, draw = Config(), random.Random(1)
    config_key = stored_config_key(SimpleNamespace(config=config))
    with own_daemon() as client:
        database = Database(Path(client.status().store.path))
        for first, last in ((0, 1000), (1000, 10_000)):
            for start in range(first, last, 500):
                pages = [_page(number, pool, draw) for number in range(start, start + 500)]
                batch = {StoreKey(p.url, config_key, True): Record(p, time.time()) for p in pages}
                database.save(batch, config.store)
            times = [timed(lambda q=q: client.gather(find=q))[0] * 1000 for q in questions]
            medians.append(statistics.median(times))
            store = client.status().store
            print(
                f"{store.pages} pages, {store.bytes / 2**20:.0f} MiB: median {medians[-1]:.0f} ms, "
                f"slowest {max(times):.0f} ms"
            )
        database.close()
    print(f"Ratio: {medians[1] / medians[0]:.2f}")


def _paragraphs():
    pool = []
    for file in sorted(LIBRARY.glob("*.html")):
        document = convert_page(
            Fetched(file.read_bytes(), "text/html"), SITE + file.name, ConvertOptions(), True
        )
        text = (document.main or document.full).text
        pool += (text[start:end] for start, end in paragraphs(text))
    return pool


def _page(number, pool, draw):
    """Real paragraphs drawn at random, so that every word is in ten times as many passages."""
    title = f"Page {number}"
    text = f"# {title}\n\n"
    while len(text) < PAGE_CHARS:
        text += draw.choice(pool)
    document = Document(title, View(text, [Section(title, 1, 0, len(text))]))
    source = Source("docs.python.org", 443, ())
    return LoadedPage(
        document=document,
        url=f"{SITE}{number}",
        status=200,
        served_by="http",
        facts=LoadFacts(sources=[source]),
    )
