"""Finds the thing that a page is about, and makes records of it and of the others declared."""

import re
from collections import Counter
from collections.abc import Iterable

from camoufoxd.content.html.dom import Element, squeeze
from camoufoxd.content.html.tags import HEADINGS
from camoufoxd.content.records.declared import Declared, Thing
from camoufoxd.content.records.page_text import PageText, font_size, is_in_menu, names_of
from camoufoxd.content.records.product import (
    PRODUCTS,
    ProductPage,
    complete_as_declared,
    declared_prices,
    lift_offer,
)
from camoufoxd.content.records.record import Record

# These describe the site or the page's frame, so another thing is likelier to be the main one.
_SURROUNDINGS = frozenset(
    """WebSite Organization Corporation BreadcrumbList ImageObject SiteNavigationElement Person
    ItemList Question Brand OnlineStore Store Offer AggregateOffer""".split()
)
_TITLE_TAGS = (*HEADINGS, "b", "strong", "font")
_TITLE_NAME = re.compile("title|name", re.IGNORECASE)
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
_MIN_LIKENESS = 0.5
_MAX_TITLE_CHARS = 400
_MIN_NAME_CHARS = 8
_LARGE_FONT = 18
_MIN_LISTING_CARDS = 12


def thing_records(
    declared: Declared, page: PageText, cards: set[Element], page_title: str
) -> tuple[list[Record], list[Record]]:
    """The record of the page's main thing, and all the others. `cards` lead to other pages."""
    things = declared.things
    open_graph = declared.open_graph
    names = [page_title, open_graph.name]
    title = _title_element(page, names)
    if title is not None:
        names.append(page.of(title))
    main = _main_thing(things, names)
    if main and main.type in PRODUCTS:
        title = _title_element(page, [main.name or page_title])
    shown = None if title is None else ProductPage(page, title, cards, declared)
    # Some shops give their listings OpenGraph's type for a product too.
    is_hinted = open_graph.type == "Product" and len(cards) < _MIN_LISTING_CARDS
    is_hinted = is_hinted or any(thing.type == "Offer" for thing in things)
    is_priced = bool(declared_prices(open_graph))
    if _may_be_a_product_page(main, names) and (
        is_priced or (shown and shown.sells_something(is_hinted=is_hinted))
    ):
        main = _product_among(things, names)
        if title is not None:
            main.fields.setdefault("name", squeeze(page.of(title)))
        main.sources = main.sources or ["opengraph" if is_priced else "page"]
    main = main or Thing("WebPage" if open_graph.type == "Product" else open_graph.type, [])
    if open_graph.fields:
        main.absorb(open_graph)
    origin = {}
    if main.type in PRODUCTS or declared_prices(main):
        origin = shown.complete(main) if shown else complete_as_declared(main)
    others = [thing for thing in things if thing is not main]
    _lift_offers([*others, *(part for _, part in main.parts)])
    records = list(main.records(**origin))
    return records[:1], records[1:] + [record for thing in others for record in thing.records()]


def _product_among(things: list[Thing], titles: list[str]) -> Thing:
    """For a page that declares its product under another name, in pieces, or not at all."""
    products = [thing for thing in things if thing.type in PRODUCTS]
    if len(products) == 1:
        return products[0]
    product = Thing("Product", [])
    for kinds in (PRODUCTS, ("Offer", "AggregateOffer")):
        pieces = [t for t in things if t.type in kinds and (not t.name or t.name in titles)]
        if len(pieces) == 1:
            product.absorb(pieces[0])
    return product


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


def _title_element(page: PageText, names: list[str]) -> Element | None:
    """The heading that is most like one of the names."""

    def score(element: Element) -> float:
        text = squeeze(page.of(element))
        likeness = max(_likeness(text, name) for name in names)
        # A page's title often adds so many words to the product's name that the two are unlike.
        if len(text) >= _MIN_NAME_CHARS and any(name.startswith(text) for name in names):
            likeness = max(likeness, _MIN_LIKENESS) + 0.1
        if likeness < _MIN_LIKENESS and element.tag != "h1":
            return 0
        rank = {"h1": 0.6, "h2": 0.2}.get(str(element.tag), 0)
        is_link = element.tag == "a" or element.find(".//a[@href]") is not None
        if is_link or is_in_menu(element):
            rank -= 0.5
        return likeness + rank + font_size(element) / 100

    def may_be_title(element: Element) -> bool:
        start, end = page.spans[element]
        is_prominent = element.tag in _TITLE_TAGS or font_size(element) >= _LARGE_FONT
        is_named = _TITLE_NAME.search(names_of(element)) is not None
        return 0 < end - start < _MAX_TITLE_CHARS and (is_prominent or is_named)

    best = max(filter(may_be_title, page.spans), key=score, default=None)
    return best if best is not None and score(best) > 0 else None


def _likeness(first: str, second: str) -> float:
    """The share of words that two names have in common. Chinese and Japanese go by character."""
    a = set(_WORD.findall(first.casefold()))
    b = set(_WORD.findall(second.casefold()))
    return 2 * len(a & b) / max(len(a) + len(b), 1)
