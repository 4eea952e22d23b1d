"""Puts a page's or a file's records together, in their order."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from camoufoxd.content.draft import Draft
from camoufoxd.content.html.dom import Element, parse, squeeze
from camoufoxd.content.html.urls import Resolver
from camoufoxd.content.markdown.render import render
from camoufoxd.content.records import tables
from camoufoxd.content.records.cards import CardFinder, CardList
from camoufoxd.content.records.declared import Declared, Thing
from camoufoxd.content.records.delimited import cells_of
from camoufoxd.content.records.page_text import PageText, font_size, is_in_menu
from camoufoxd.content.records.product import PRODUCTS, ProductPage, declared_prices, lift_offer
from camoufoxd.content.records.record import Group, Record
from camoufoxd.notes import records as notes

# These describe the site or the page's frame, so another thing is likelier to be the main one.
_SURROUNDINGS = re.compile(
    r"|WebSite|Organization|Corporation|BreadcrumbList|ImageObject|SiteNavigationElement|WP\w+|Person|ItemList|Question|Brand|OnlineStore|Store"
)
_MIN_LIKENESS = 0.5


def add_file_records(draft: Draft, url: str, content_type: str, known: Sequence[str]) -> None:
    found = list(tables.in_file(draft.layout))
    blocks = draft.layout.blocks
    is_csv = re.search(r"csv|tab-separated", content_type, re.I) or re.search(
        r"\.[ct]sv\b", url, re.I
    )
    if not found and len(blocks) == 1 and blocks[0].kind == "verbatim":
        found = [tables.of_grid(cells_of(blocks[0].text, is_declared=bool(is_csv)), {})]
    if title_rows := sum(table.title_rows for table in found):
        draft.notes.append(notes.titles_left_out(title_rows))
    _set_records(draft, _named(draft, tables.grouped(found), known), url)


def add_page_records(
    draft: Draft, html: str, url: str, known: Sequence[str], *, is_targeted: bool
) -> None:
    """`known` are the shapes of the tables and lists on the pages before this one."""
    root = parse(html)
    declared = None if is_targeted else Declared(root, url)
    urls = Resolver(root, url)
    layout = render(root, url)
    page = PageText(root)
    finder = CardFinder(page, urls, is_targeted=is_targeted)
    lists = finder.lists({table.element for table in layout.tables}, known)
    groups = tables.grouped(list(tables.in_page(layout)))
    groups += [each.group() for each in lists]
    records = _named(draft, groups, known)
    if declared:
        first, rest = _declared_records(declared, page, lists, draft.title)
        records = [*first, *records, *rest]
        if declared.broken_blocks:
            draft.notes.append(notes.broken_json_ld(declared.broken_blocks))
        if declared.is_cut:
            draft.notes.append(notes.declared_cut())
    _set_records(draft, records, url)


def _set_records(draft: Draft, records: list[Record], url: str) -> None:
    address, _, fragment = url.partition("#")
    is_route = fragment.startswith(("/", "!"))
    for record in records:
        record.origin["@url"] = url if is_route else address
    draft.records = records


def _named(draft: Draft, groups: list[Group], known: Sequence[str]) -> list[Record]:
    """A table or list keeps the number that it had on an earlier page."""
    draft.shapes = tuple(dict.fromkeys([*known, *(group.shape for group in groups)]))
    names: dict[str, str] = {}
    for kind in ("table", "list"):
        shapes = [shape for shape in draft.shapes if shape.startswith(kind)]
        names |= {shape: f"{kind} {number}" for number, shape in enumerate(shapes, 1)}
    return [
        Record({"@from": names[group.shape], **record.origin}, record.fields)
        for group in groups
        for record in group.records
    ]


def _declared_records(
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
    is_frame = main is None or main.type.endswith("Page")
    if is_frame and (open_graph.type == "Product" or (shown and shown.sells_something())):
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

    def rank(thing: Thing) -> tuple[bool, bool, float]:
        return (not thing.type.endswith("Page"), thing.type in PRODUCTS, likeness(thing))

    def may_be_main(thing: Thing) -> bool:
        if types[thing.type] > 1:
            return likeness(thing) >= _MIN_LIKENESS
        if thing.type not in PRODUCTS:
            return bool(thing.name)
        # A page of any kind may declare a product that it only advertises.
        return likeness(thing) >= _MIN_LIKENESS / 2 or not thing.name

    candidates = [t for t in things if not _SURROUNDINGS.fullmatch(t.type) and may_be_main(t)]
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
        if 0 < end - start < 400
        and (
            element.tag in ("h1", "h2", "h3")
            or font_size(element) >= 18
            or re.search("title|name", element.get("class", ""), re.I)
        )
    ]
    best = max(headings, key=score, default=None)
    return best if best is not None and score(best) > 0 else None


def _likeness(first: str, second: str) -> float:
    """The share of words that two names have in common."""
    a, b = (set(re.findall(r"\w+", each.casefold())) for each in (first, second))
    return 2 * len(a & b) / max(len(a) + len(b), 1)
