"""The parsers against pages that real engines served, which are kept outside this project."""

import json
from pathlib import Path
from urllib.parse import urljoin

import pytest

from camoufoxd.search import registry
from camoufoxd.search.classify import classify
from camoufoxd.search.engine import EnginePage
from camoufoxd.search.markup import has, parse_html
from camoufoxd.search.query import SearchQuery
from camoufoxd.search.relevance import is_unrelated

CAPTURES = Path(__file__).resolve().parents[3] / "shared" / "search-pages"
if not CAPTURES.is_dir():
    pytest.skip(f"the real search pages are not at {CAPTURES}", allow_module_level=True)

MANIFEST = json.loads((CAPTURES / "manifest.json").read_text("utf-8"))
CODES = {
    "results": None,
    "no_results": "empty_results",
    "captcha": "consent_wall",
    "js_shell": "parse_error",
}
OURS = [entry for entry in MANIFEST if entry["engine"] in registry.NAMES]
OTHERS = [entry for entry in MANIFEST if entry not in OURS]


def squeezed(text: str) -> str:
    """The labels do not keep the spaces between elements."""
    return "".join(text.split())


@pytest.mark.parametrize("entry", OURS, ids=lambda entry: entry["file"])
def test_a_capture_gives_its_verdict_and_exactly_its_results(entry):
    url, body = entry["url"], (CAPTURES / entry["file"]).read_text("utf-8")
    # Asked from a results address, so that a wall has to be told by its structure.
    engine = registry.load(entry["engine"])
    asked = engine.address(SearchQuery("q"), static=False)
    found = classify(
        entry["engine"], asked, EnginePage(asked, 200, body), SearchQuery(entry.get("query") or "q")
    )

    assert found.code == CODES[entry["kind"]]
    assert [(squeezed(hit.title), hit.url) for hit in found.hits] == [
        (squeezed(each["title"]), urljoin(url, each["url"])) for each in entry["expected"]
    ]
    for hit, each in zip(found.hits, entry["expected"], strict=True):
        assert squeezed(hit.snippet).startswith(squeezed(each["snippet_start"]))
    if "excerpt" not in entry["file"]:
        assert has(parse_html(body), engine.ready) == (entry["kind"] != "js_shell")


@pytest.mark.parametrize("name", registry.NAMES)
def test_the_layout_of_another_engine_is_a_parse_error(name):
    asked = registry.load(name).address(SearchQuery("q"), static=False, base="http://searx.test")
    for entry in OTHERS:
        loaded = EnginePage(asked, 200, (CAPTURES / entry["file"]).read_text("utf-8"))
        assert classify(name, asked, loaded, SearchQuery("q")).code == "parse_error", entry["file"]


def test_real_results_for_another_query_are_mostly_caught():
    pages = {}
    for entry in OURS:
        if entry["kind"] == "results":
            body = (CAPTURES / entry["file"]).read_text("utf-8")
            hits = registry.load(entry["engine"]).parse(body).hits
            pages[entry["file"]] = entry["query"], hits
    queries = {query for query, _ in pages.values()}
    swapped = [
        is_unrelated(other, hits)
        for query, hits in pages.values()
        for other in queries
        if not set(query.lower().split()) & set(other.lower().split())
    ]
    print(f"{len(pages)} pages; caught {sum(swapped)} of {len(swapped)} with another page's query")
    assert sum(swapped) >= 0.5 * len(swapped)
