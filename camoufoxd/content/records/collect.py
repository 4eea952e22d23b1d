"""Puts a page's or a file's records together, in their order."""

import re
from collections.abc import Sequence

from camoufoxd.content.draft import Draft
from camoufoxd.content.html.dom import parse
from camoufoxd.content.html.urls import Resolver
from camoufoxd.content.markdown.render import render
from camoufoxd.content.records import tables
from camoufoxd.content.records.cards import CardFinder
from camoufoxd.content.records.declared import Declared
from camoufoxd.content.records.delimited import cells_of
from camoufoxd.content.records.page_text import PageText
from camoufoxd.content.records.record import Group, Record
from camoufoxd.content.records.things import thing_records
from camoufoxd.notes import records as notes
from camoufoxd.web.urls import is_route

_CSV = re.compile(r"text/(?:csv|tab-separated)|application/csv|\.[ct]sv\b", re.IGNORECASE)


def add_file_records(draft: Draft, url: str, content_type: str, known: Sequence[str]) -> None:
    found = list(tables.in_file(draft.layout))
    blocks = draft.layout.blocks
    is_csv = _CSV.search(f"{content_type} {url}")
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
    table_elements = {table.element for table in layout.tables}
    finder = CardFinder(page, urls, takes_any=False)
    groups = tables.grouped(tables.in_page(layout)) + finder.lists(table_elements, known)
    if is_targeted and not groups:
        groups = CardFinder(page, urls, takes_any=True).lists(table_elements, known)
    records = _named(draft, groups, known)
    if declared:
        first, rest = thing_records(declared, page, finder.linked, draft.title)
        records = [*first, *records, *rest]
        if declared.broken_blocks:
            draft.notes.append(notes.broken_json_ld(declared.broken_blocks))
        if declared.is_cut:
            draft.notes.append(notes.declared_cut())
    _set_records(draft, records, url)


def _set_records(draft: Draft, records: list[Record], url: str) -> None:
    address, _, fragment = url.partition("#")
    for record in records:
        record.origin["@url"] = url if is_route(fragment) else address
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
