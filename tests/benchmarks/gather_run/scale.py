"""The time of a question over 1,000 stored pages, and over 10,000."""

import random
import statistics
import sys

from camoufox_client.wire import Section
from camoufoxd.content.document import Document, View
from camoufoxd.content.files.fetched import Fetched
from camoufoxd.content.jobs import ConvertOptions, convert_page
from camoufoxd.content.retrieval.entries import paragraphs
from tests.benchmarks.gather_run.common import (
    LIBRARY,
    SITE,
    own_daemon,
    question_sets,
    store,
    timed,
)

PAGE_CHARS = 8000


def run():
    if not LIBRARY.exists():
        sys.exit("python3-doc is not installed.")
    pool, medians = _paragraphs(), []
    questions = [question for each in question_sets().values() for question, _ in each]
    # A question that was asked twice would find its vectors cached.
    turns = iter((questions[::4], questions[1::4]))
    draw = random.Random(1)
    with own_daemon() as client:
        for first, last in ((0, 1000), (1000, 10_000)):
            for start in range(first, last, 500):
                numbers = range(start, start + 500)
                store(client, {f"{SITE}{n}": _document(n, pool, draw) for n in numbers})
            client.gather(find="load the model before the timing starts")
            times = [timed(lambda q=q: client.gather(find=q))[0] * 1000 for q in next(turns)]
            medians.append(statistics.median(times))
            status = client.status().store
            print(
                f"{status.pages} pages, {status.bytes / 2**20:.0f} MiB: "
                f"median {medians[-1]:.0f} ms, slowest {max(times):.0f} ms"
            )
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


def _document(number, pool, draw):
    """Real paragraphs drawn at random, so that every word is in ten times as many passages."""
    title = f"Page {number}"
    text = f"# {title}\n\n"
    while len(text) < PAGE_CHARS:
        text += draw.choice(pool)
    return Document(title, View(text, [Section(title, 1, 0, len(text))]))
