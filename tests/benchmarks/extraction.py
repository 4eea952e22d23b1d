"""Measures conversion: main content, exact code, size, `find` and speed.

uv run python -m tests.benchmarks.extraction

The shipped model was fitted on the marked pages, so its score on them flatters it. For the
score on unseen sites, run tests.benchmarks.fit_main_content with --cross-validate.
"""

import time
from collections import Counter
from pathlib import Path
from statistics import median

from camoufoxd.content.convert import from_html
from camoufoxd.content.document import View
from camoufoxd.content.html.dom import parse, text_of
from camoufoxd.content.retrieval.find import find
from camoufoxd.content.sanitize import sanitize
from tests.benchmarks.marked_pages import DATA, MarkedPage, marked_pages, report, score, words

LIBRARY = Path("/usr/share/doc/python3/html/library")
TWELVE = [
    "json",
    "csv",
    "heapq",
    "queue",
    "shutil",
    "tempfile",
    "hashlib",
    "base64",
    "secrets",
    "textwrap",
    "gzip",
    "uuid",
]
LARGE_PAGES = {
    "paragraphs": lambda n: (
        "<p>The tide <a href='/a'>rises</a> and <b>falls</b> twice a day at the bar.</p>" * n
    ),
    "table rows": lambda n: (
        "<table>" + "<tr><th>Dover harbour</th><td>5.9 metres</td><td>twice a day</td></tr>" * n
    ),
    "nested levels": lambda n: "<div>The tide rises and falls twice a day at the harbour bar." * n,
}


def main_view(html: str, url: str) -> View:
    document = sanitize(from_html(html, url), redact=True)
    return document.main or document.full


def library_page(name: str) -> tuple[str, str]:
    html = (LIBRARY / f"{name}.html").read_text("utf-8")
    return html, f"https://docs.python.org/3/library/{name}.html"


def exact_code(html: str, text: str) -> list[bool]:
    """For each <pre>, whether `text` has it, character for character, alone in a fence."""
    sources = (
        text_of(pre).removeprefix("\n").removesuffix("\n") for pre in parse(html).iter("pre")
    )
    return [f"\n{source}\n```" in text for source in sources]


def milliseconds(html: str, url: str, runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.process_time()
        sanitize(from_html(html, url), redact=True)
        times.append(time.process_time() - start)
    return 1000 * median(times)


def documentation() -> None:
    exact: list[bool] = []
    for path in sorted(LIBRARY.glob("*.html")):
        html, url = library_page(path.stem)
        exact += exact_code(html, main_view(html, url).text)
    print(f"exact <pre> blocks: {sum(exact)} of {len(exact)}")
    print(f"twelve pages: {sum(len(main_view(*library_page(n)).text) for n in TWELVE):,} chars")
    found = find(main_view(*library_page("stdtypes")), "str.removeprefix", 12_000, None)
    print(f"find str.removeprefix: {len(found.text)} chars")
    print(f"json.html: {milliseconds(*library_page('json'), runs=31):.0f} ms")


def growth() -> None:
    for name, build in LARGE_PAGES.items():
        for count in (5_000, 70_000):
            html = build(count)
            took = milliseconds(html, "https://example.com/", runs=1)
            print(f"{count:,} {name}, {len(html) / 1e6:.1f} MB: {took:.0f} ms")


def score_page(page: MarkedPage) -> tuple[float, float, float]:
    return score(Counter(words(main_view(page.html, page.url).text)), Counter(words(page.truth)))


def main_content() -> None:
    print("main content, on the pages that the model was fitted on:")
    report((page.type, score_page(page)) for page in marked_pages())


if __name__ == "__main__":
    if LIBRARY.is_dir():
        documentation()
    else:
        print(f"skipped the Python documentation: {LIBRARY} is absent (Debian's python3-doc)")
    growth()
    if DATA.exists():
        main_content()
    else:
        print(f"skipped main content: {DATA} is absent")
