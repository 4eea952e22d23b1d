"""Tells whether a page's own HTML may lack its content, so that only a browser can read it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lxml import etree

from camoufoxd.content.blocks import Block
from camoufoxd.content.html.dom import Element

# Main content that is shorter than this is thin. So is a page with this little text outside links.
_MIN_MAIN_CHARS = 250
_MIN_UNLINKED_CHARS = 60
# Beside this much text, an empty container or a placeholder belongs to a widget.
_AMPLE_CHARS = 1500
# A container with less text than this holds at most a heading or a placeholder.
_EMPTY_CHARS = 40

_DATA_TYPES = re.compile(r"json|template|math", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"(loading|please wait)\b.{0,30}", re.IGNORECASE)
# Where frameworks draw their application.
_CONTAINER_IDS = "root app __next __nuxt ___gatsby svelte content main swagger-ui redoc"
_containers = etree.XPath(
    "//main | //app-root | //redoc | //div[@role='main' or "
    f"(@id and contains(' {_CONTAINER_IDS} ', concat(' ', @id, ' ')))]"
)
_empty_with_id = etree.XPath(
    "(//div | //section | //p | //ul | //tbody)[@id and not(*) and not(normalize-space())]"
    "[not(ancestor::nav or ancestor::header or ancestor::footer or ancestor::aside)]/@id"
)
_QUOTED_ID = re.compile(r"""["']#?([\w-]+)["']""")
_text = etree.XPath(".//text()[not(parent::script or parent::style or ancestor::noscript)]")
_refreshes = etree.XPath(
    "//meta[translate(@http-equiv, 'REFSH', 'refsh') = 'refresh'][not(ancestor::noscript)]/@content"
)


class Hints(NamedTuple):
    """What the HTML shows before it is converted, which removes scripts and empty elements."""

    # Its content is in frames, or at an address that it refreshes to.
    leads_elsewhere: bool
    # It has a script or an inline frame.
    can_grow: bool
    has_empty_container: bool


def hints_in(root: Element) -> Hints:
    if root.get("data-cfx-rendered") is not None:
        return Hints(leads_elsewhere=False, can_grow=False, has_empty_container=False)
    is_redirect = any(re.search(r"[;,]\s*\S", content) for content in _refreshes(root))
    scripts = [each for each in root.iter("script") if not _DATA_TYPES.search(each.get("type", ""))]
    can_grow = bool(scripts) or root.find(".//iframe") is not None
    return Hints(
        leads_elsewhere=is_redirect or root.find(".//frameset") is not None,
        can_grow=can_grow,
        has_empty_container=bool(scripts) and _has_empty_container(root, scripts),
    )


def _has_empty_container(root: Element, scripts: list[Element]) -> bool:
    """One of the usual ones, or any that a script in the page names."""
    if any(map(_is_empty, _containers(root))):
        return True
    ids = set(_empty_with_id(root))
    return bool(ids) and any(
        ids.intersection(_QUOTED_ID.findall(each.text or "")) for each in scripts
    )


def is_shell(hints: Hints, blocks: Sequence[Block], main: Sequence[Block]) -> bool:
    if hints.leads_elsewhere or not hints.can_grow:
        return hints.leads_elsewhere
    if sum(len(block.plain) for block in main) < _MIN_MAIN_CHARS:
        return True
    if _unlinked_chars(blocks) < _MIN_UNLINKED_CHARS:
        return True
    has_placeholder = any(
        block.kind == "text" and not block.links and _PLACEHOLDER.fullmatch(block.plain)
        for block in blocks
    )
    return (hints.has_empty_container or has_placeholder) and _unlinked_chars(main) < _AMPLE_CHARS


def _is_empty(container: Element) -> bool:
    return sum(len(text.strip()) for text in _text(container)) < _EMPTY_CHARS


def _unlinked_chars(blocks: Sequence[Block]) -> int:
    """A menu's separators are no text."""
    prose = (block for block in blocks if block.link_chars < 0.8 * len(block.plain))
    return sum(len(block.plain) - block.link_chars for block in prose)
