"""Finds the thing that a page is about, and makes records of it and of the others declared."""

import re
from collections import Counter
from collections.abc import Iterable

from camoufoxd.content.html.dom import Element, squeeze
from camoufoxd.content.records.cards import CardList
from camoufoxd.content.records.declared import Declared, Thing
from camoufoxd.content.records.page_text import PageText, font_size, is_in_menu
from camoufoxd.content.records.product import PRODUCTS, ProductPage, declared_prices, lift_offer
from camoufoxd.content.records.record import Record

# These describe the site or the page's frame, so another thing is likelier to be the main one.
_SURROUNDINGS = frozenset(
    """WebSite Organization Corporation BreadcrumbList ImageObject SiteNavigationElement Person
    ItemList Question Brand OnlineStore Store""".split()
)
_MIN_LIKENESS = 0.5
_MAX_TITLE_CHARS = 400
_LARGE_FONT = 18


def thing_records(
    declared: Declared, page: PageText, lists: list[CardList], page_title: str
) -> tuple[list[Record], list[Record]]:
    """The record of the page's main thing, and all the others."""
    things = declared.things
    open_graph = declared.open_graph
    cards = {card.element for each in lists for card in each.cards if "url" in card.fields}
    names = [page_title, open_graph.name]
    title = _title_element(page, names)
    if title is not None:
        names.append(page.of(title))
    main = _main_thing(things, names)
    if main and main.type in PRODUCTS:
        title = _title_element(page, [main.name or page_title])
    shown = None if title is None else ProductPage(page, title, cards, declared)
    if _may_be_a_product_page(main, names) and (
        open_graph.type == "Product" or (shown and shown.sells_something())
    ):
        products = [thing for thing in things if thing.type in PRODUCTS]
        sources = ["opengraph" if open_graph.type == "Product" else "page"]
        main = products[0] if len(products) == 1 else Thing("Product", sources)
        if title is not None:
            main.fields.setdefault("name", squeeze(page.of(title)))
    main = main or Thing(open_graph.type, [])
    if open_graph.fields:
        main.absorb(open_graph)
    origin = {}
    is_for_sale = main.type in PRODUCTS or bool(declared_prices(main))
    if is_for_sale and shown:
        origin = shown.complete(main)
    elif is_for_sale:
        lift_offer(main)
        origin = {f"{key}From": "declared" for key in ("price", "sku") if main.text(key)}
    others = [thing for thing in things if thing is not main]
    _lift_offers([*others, *(part for _, part in main.parts)])
    records = list(main.records(**origin))
    return records[:1], records[1:] + [record for thing in others for record in thing.records()]


def _may_be_a_product_page(main: Thing | None, titles: list[str]) -> bool:
    """Whether nothing that the page declares says better what it is about."""
    if main is None or main.type.endswith("Page"):
        return True
    is_named_alike = any(_likeness(main.name, title) >= _MIN_LIKENESS for title in titles)
    return not (is_named_alike or main.type in PRODUCTS or declared_prices(main))


def _lift_offers(things: Iterable[Thing]) -> None:
    for thing in things:
        if thing.type in PRODUCTS:
            lift_offer(thing)
        _lift_offers(part for _, part in thing.parts)


def _main_thing(things: list[Thing], titles: list[str]) -> Thing | None:
    """Of several things of one type, only one that is named like the page can be the main one."""

    types = Counter(thing.type for thing in things)

    def likeness(thing: Thing) -> float:
        return max(_likeness(thing.name, title) for title in titles)

    def rank(thing: Thing) -> tuple[bool, bool, float, bool]:
        is_content = not thing.type.endswith("Page")
        return is_content, thing.type in PRODUCTS, likeness(thing), bool(declared_prices(thing))

    def may_be_main(thing: Thing) -> bool:
        if types[thing.type] > 1:
            return likeness(thing) >= _MIN_LIKENESS
        if thing.type not in PRODUCTS:
            return bool(thing.type and thing.name)
        # A page of any kind may declare a product that it only advertises.
        return likeness(thing) >= _MIN_LIKENESS / 2 or not thing.name

    candidates = [t for t in things if t.type not in _SURROUNDINGS and may_be_main(t)]
    return max(candidates, key=rank, default=None)


def _title_element(page: PageText, names: Iterable[str]) -> Element | None:
    """The heading that is most like one of the names."""
    names = list(names)

    def score(element: Element) -> float:
        likeness = max(_likeness(page.of(element), name) for name in names)
        rank = {"h1": 0.6, "h2": 0.2}.get(str(element.tag), 0)
        if likeness < _MIN_LIKENESS and element.tag != "h1":
            return 0
        return likeness + rank + font_size(element) / 100 - (0.5 if is_in_menu(element) else 0)

    headings = [
        element
        for element, (start, end) in page.spans.items()
        if 0 < end - start < _MAX_TITLE_CHARS
        and (
            element.tag in ("h1", "h2", "h3")
            or font_size(element) >= _LARGE_FONT
            or re.search("title|name", element.get("class", ""), re.I)
        )
    ]
    best = max(headings, key=score, default=None)
    return best if best is not None and score(best) > 0 else None


def _likeness(first: str, second: str) -> float:
    """The share of words that two names have in common."""
    a, b = (set(re.findall(r"\w+", each.casefold())) for each in (first, second))
    return 2 * len(a & b) / max(len(a) + len(b), 1)
