"""Scores the price and SKU that product pages show against those that they declare.

uv run python -m tests.benchmarks.products [--errors HALF]

Each page is converted twice: as it is, and without its JSON-LD, microdata and OpenGraph. The
rules were written on the domains of the "tuning" half only. The pages have no style sheets, so
hidden and struck-out prices often look like current ones, which they do not in a browser.
"""

import sys
import zlib
from collections import Counter, defaultdict
from decimal import Decimal
from urllib.parse import urlsplit

from lxml import etree

from camoufoxd.content.draft import Draft
from camoufoxd.content.html.dom import parse, title_of
from camoufoxd.content.records.collect import add_page_records
from camoufoxd.content.records.declared import Declared
from camoufoxd.content.records.product import PRODUCTS, declared_prices
from tests.benchmarks.marked_pages import DATA, marked_pages


def declared_by(page):
    """Any of the prices and SKUs of the product and its variants is a right answer."""
    declared = Declared(parse(page.html), page.url)
    products = [each for each in (*declared.things, declared.open_graph) if each.type in PRODUCTS]
    fields = [field for each in products for record in each.records() for field in record.fields]
    return {
        "price": {price for each in products for price in declared_prices(each)},
        "sku": {value for key, value in fields if key.endswith("sku") and isinstance(value, str)},
    }


def shown_by(page):
    root = parse(page.html)
    for element in list(root.iter()):
        if element.tag == "meta" or "ld+json" in element.get("type", ""):
            element.clear(keep_tail=True)
        for name in ("itemscope", "itemprop", "itemtype"):
            element.attrib.pop(name, None)
    draft = Draft(None, title_of(root))
    html = etree.tostring(root, method="html", encoding="unicode")
    add_page_records(draft, html, page.url, (), is_targeted=False)
    products = [each for each in draft.records[:1] if each.origin.get("@type") == "Product"]
    fields = dict(products[0].fields) if products else {}
    price = fields.get("price")
    return {"price": price and Decimal(price), "sku": fields.get("sku")}


def main(pages, errors_of=None):
    counts = defaultdict(Counter)
    for page in pages:
        half = "unseen" if zlib.crc32(urlsplit(page.url).hostname.encode()) % 2 else "tuning"
        truths, found = declared_by(page), shown_by(page)
        for key, truth in truths.items():
            if truth:
                is_right = found[key] in truth
                counts[key, half].update(pages=1, given=bool(found[key]), right=is_right)
                if half == errors_of and not is_right:
                    print(page.id, key, found[key], sorted(map(str, truth))[:4], page.url)
    for (key, half), count in sorted(counts.items()):
        right, given, total = count["right"], count["given"], count["pages"]
        print(
            f"{key:6}{half:7} F1 {2 * right / (given + total):.3f}  "
            f"precision {right / max(given, 1):.3f}  recall {right / total:.3f}  pages {total}"
        )


if __name__ == "__main__":
    if not DATA.exists():
        sys.exit(f"{DATA} is absent.")
    main((page for page in marked_pages() if page.type == "product"), *sys.argv[2:])
