"""Real pages with their main content marked, and how an extraction is scored against them.

The data is the development split of WCXB, the Web Content Extraction Benchmark by Murrough
Foley (CC BY 4.0). It is not part of this repository.
"""

import lzma
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import fmean

import msgspec

DATA = Path(__file__).resolve().parents[3] / "shared" / "pages" / "wcxb-dev.jsonl.xz"

_LINK_TARGET = re.compile(r"\]\(https?://\S*\)")
_PRICE = re.compile(r"[$€£¥₹] ?(\d[\d,]*(?:\.\d+)?)")


class MarkedPage(msgspec.Struct):
    id: str
    url: str
    type: str
    truth: str
    html: str


def marked_pages() -> Iterator[MarkedPage]:
    with lzma.open(DATA) as lines:
        for line in lines:
            yield msgspec.json.decode(line, type=MarkedPage)


def words(text: str) -> list[str]:
    return re.findall(r"\w+", _LINK_TARGET.sub("]", text).lower())


def prices(text: str) -> set[str]:
    return set(_PRICE.findall(text))


def score(found: Counter[str], truth: Counter[str]) -> tuple[float, float, float]:
    """F1, precision and recall."""
    shared = (found & truth).total()
    if not shared:
        return 0.0, 0.0, 0.0
    precision, recall = shared / found.total(), shared / truth.total()
    return 2 * precision * recall / (precision + recall), precision, recall


def report(results: Iterable[tuple[str, tuple[float, float, float]]]) -> None:
    """Prints the scores of (page type, score) pairs, by type and in all."""
    results = list(results)
    for kind in sorted({kind for kind, _ in results}):
        print(f"{kind:14}", summary(scores for other, scores in results if other == kind))
    print(f"{'all':14}", summary(scores for _, scores in results))


def summary(scores: Iterable[tuple[float, float, float]]) -> str:
    f1, precision, recall = zip(*scores, strict=True)
    return (
        f"F1 {fmean(f1):.4f}  precision {fmean(precision):.3f}  recall {fmean(recall):.3f}  "
        f"lost over half {fmean(r < 0.5 for r in recall):.1%}  pages {len(f1)}"
    )
