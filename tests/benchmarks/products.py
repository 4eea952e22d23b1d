"""Scores the price and SKU of product pages.

uv run python -m tests.benchmarks.products [--errors]

"read" scores a page as it is, against product_labels.txt. "shown" scores it without its declared
data, against the declared values. Those are a rough truth: some are before tax, and any variant's
counts. A SKU that is nowhere in the page's text is left out of it, since none could be seen.
The pages have no style sheets, so hidden and struck-out prices often look like current ones.
"""

import sys
from collections import Counter, defaultdict
from decimal import Decimal
from pathlib import Path

from lxml import etree

from camoufoxd.content.draft import Draft
from camoufoxd.content.html.dom import parse, text_of, title_of
from camoufoxd.content.records.collect import add_page_records
from camoufoxd.content.records.declared import Declared
from camoufoxd.content.records.product import PRODUCTS, declared_prices
from tests.benchmarks.marked_pages import DATA, marked_pages

LABELS = Path(__file__).with_name("product_labels.txt")


def labels():
    found = {}
    for line in LABELS.read_text().splitlines():
        if not line.startswith("#"):
            page_id, price, sku = line.split()
            cells = {"price": (price, Decimal), "sku": (sku, str)}
            found[page_id] = {
                key: {kind(each) for each in cell.split("|") if each != "-"}
                for key, (cell, kind) in cells.items()
                if cell != "?"
            }
    return found


def declared_by(page):
    """Any of the prices and SKUs of the product and its variants is a right answer."""
    root = parse(page.html)
    declared = Declared(root, page.url)
    etree.strip_elements(root, "script", "style", with_tail=False)
    text = text_of(root)
    products = [each for each in (*declared.things, declared.open_graph) if each.type in PRODUCTS]
    fields = [field for each in products for record in each.records() for field in record.fields]
    truths = {
        "price": {price for each in products for price in declared_prices(each)},
        "sku": {value for key, value in fields if key.endswith("sku") and str(value) in text},
    }
    return {key: truth for key, truth in truths.items() if truth}


def undeclared(html):
    root = parse(html)
    for element in list(root.iter()):
        if element.tag == "meta" or "ld+json" in element.get("type", ""):
            element.clear(keep_tail=True)
        for name in ("itemscope", "itemprop", "itemtype", "typeof", "property"):
            element.attrib.pop(name, None)
    return etree.tostring(root, method="html", encoding="unicode")


def product_in(html, url):
    draft = Draft(None, title_of(parse(html)))
    add_page_records(draft, html, url, (), is_targeted=False)
    products = [each for each in draft.records[:1] if each.origin.get("@type") in PRODUCTS]
    fields = dict(products[0].fields) if products else {}
    price = fields.get("price")
    return {"price": price and Decimal(price), "sku": fields.get("sku")}


def main(pages, shows_errors):
    counts = defaultdict(Counter)
    labelled = labels()
    for page in pages:
        for way, html, truths in (
            ("read", page.html, labelled.get(page.id)),
            ("shown", undeclared(page.html), declared_by(page)),
        ):
            found = product_in(html, page.url) if truths else {}
            for key, value in found.items():
                if key in truths:
                    is_right = value in truths[key]
                    counts[way, key].update(
                        pages=bool(truths[key]), given=bool(value), right=is_right
                    )
                    if shows_errors and not is_right and (value or truths[key]):
                        print(way, page.id, key, value, sorted(map(str, truths[key]))[:4])
    for (way, key), count in sorted(counts.items()):
        right, given, total = count["right"], count["given"], count["pages"]
        print(
            f"{way:6}{key:6} F1 {2 * right / (given + total):.3f}  "
            f"precision {right / max(given, 1):.3f}  recall {right / total:.3f}  pages {total}"
        )


if __name__ == "__main__":
    if not DATA.exists():
        sys.exit(f"{DATA} is absent.")
    main((page for page in marked_pages() if page.type == "product"), "--errors" in sys.argv)
