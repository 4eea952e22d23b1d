"""A page's HTML to a draft."""

import re

from lxml import etree

from camoufoxd.content.blocks import Anchor, Block, Layout
from camoufoxd.content.draft import Draft
from camoufoxd.content.html import continuation, shell
from camoufoxd.content.html.challenge import MAX_CHALLENGE_CHARS, is_challenge
from camoufoxd.content.html.dom import Element, parse, title_of
from camoufoxd.content.html.markup import markup_of
from camoufoxd.content.html.metadata import published_and_author
from camoufoxd.content.html.static_styles import apply_static_styles
from camoufoxd.content.html.target import add_implied_tbodies, keep_only, matches
from camoufoxd.content.limits import MAX_HTML_BYTES, MAX_LINKS, too_large
from camoufoxd.content.main_content.selection import select_main_content
from camoufoxd.content.markdown.pictures import add_adjacent_pictures
from camoufoxd.content.markdown.render import render
from camoufoxd.content.normalize.icons import UNNAMED
from camoufoxd.content.normalize.unread import DRAWING
from camoufoxd.notes import content as notes

_ID = re.compile(r' id="([^"]+)"')


def from_html(html: str, url: str, *, images: bool = False) -> Draft:
    """`url` is where the page ended up, after any redirects."""
    if len(html) > MAX_HTML_BYTES or len(html.encode(errors="ignore")) > MAX_HTML_BYTES:
        raise too_large("page", MAX_HTML_BYTES)
    root = parse(html)
    title = title_of(root)
    published, author = published_and_author(root)
    next_page = continuation.next_page(root, url, is_dated=bool(published))
    is_for_subscribers = continuation.declares_paywall(root)
    hints = shell.hints_in(root)
    layout = render(root, url, images=images)
    main = select_main_content(layout, title)
    if images:
        main = add_adjacent_pictures(layout.blocks, main)
    draft = Draft(layout, title, main, published=published, author=author, next_page=next_page)
    text = " ".join(block.plain for block in layout.blocks)
    # Parsed again, because `render` has removed hidden elements, and a challenge's often are.
    draft.challenge = len(text) <= MAX_CHALLENGE_CHARS and is_challenge(parse(html), title, text)
    draft.is_shell = shell.is_shell(hints, layout.blocks, [layout.blocks[at] for at in main])
    draft.links = _links(draft)
    draft.notes = _notes(layout)
    if next_page and continuation.continues(url, next_page):
        draft.notes.append(notes.has_next_page())
    if continuation.asks_to_subscribe(block.plain for block in layout.blocks):
        draft.notes.append(notes.asks_to_subscribe())
    elif is_for_subscribers:
        draft.notes.append(notes.for_subscribers())
    if any(DRAWING in layout.blocks[index].text for index in main):
        draft.notes.append(notes.drawing_unread())
    return draft


def narrow(draft: Draft, html: str, url: str, target: str, *, images: bool) -> str:
    """Cuts the draft down to what the selector `target` matches, and returns that part as HTML."""
    root = _parse_visible(html)
    parts = matches(root, target)
    keep_only(root, parts)
    narrowed = etree.tostring(root, method="html", encoding="unicode")
    draft.layout = render(root, url, images=images)
    draft.main = None
    draft.links = _links(draft)
    draft.notes = [notes.only_target(len(parts)), *_notes(draft.layout)]
    return narrowed


def as_markup(html: str, target: str | None) -> Layout:
    root = _parse_visible(html)
    text = "\n".join(map(markup_of, matches(root, target) if target else [root]))
    lines = text.split("\n")
    anchors = [Anchor(name, 0, at) for at, line in enumerate(lines) for name in _ID.findall(line)]
    return Layout([Block("markup", text)], anchors=anchors)


def _notes(layout: Layout) -> list[str]:
    tables = (block.text for block in layout.blocks if block.kind == "table")
    return [notes.unnamed_icons()] if any(map(UNNAMED.search, tables)) else []


def _parse_visible(html: str) -> Element:
    root = parse(html)
    apply_static_styles(root)
    add_implied_tbodies(root)
    return root


def _links(draft: Draft) -> dict[str, str]:
    """Each link's text by its URL, those in the main content first."""
    blocks = draft.layout.blocks
    links: dict[str, str] = {}
    for index in dict.fromkeys([*(draft.main or ()), *range(len(blocks))]):
        for text, target in blocks[index].links:
            if len(links) < MAX_LINKS and target.startswith("http"):
                links.setdefault(target, text)
    return links
