"""The styles of raw HTML, as far as its `style` attributes and `<style>` elements give them."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2  # type: ignore[import-untyped]
from lxml import etree

from camoufoxd.content.html.dom import Element

_SIMPLE_SELECTOR = re.compile(r"(?:[a-z][a-z0-9]*)?[.#][\w-]+")

_styled = etree.XPath("descendant::*/@style/..")
_hidden = etree.XPath("descendant::*/@hidden/..")
_named = etree.XPath("//*[@class or @id]")


class Rule(NamedTuple):
    selectors: list[str]
    # Its declarations, in lower case.
    body: str
    # False inside another rule, such as @media, and in a sheet for another medium.
    is_unconditional: bool


def rules_of(root: Element) -> list[Rule]:
    rules: list[Rule] = []
    for sheet in root.iter("style"):
        parent = sheet.getparent()
        if parent is not None and parent.tag in ("noscript", "template"):
            continue
        is_for_screen = sheet.get("media", "all") in ("all", "screen", "")
        rules += _parse_sheet(sheet.text or "", is_for_screen)
    return rules


# Parsing a large sheet takes longer than converting its page, and a site's pages share theirs.
@lru_cache(maxsize=32)
def _parse_sheet(css: str, is_for_screen: bool) -> list[Rule]:
    rules: list[Rule] = []
    for node in tinycss2.parse_stylesheet(css, skip_comments=True):
        # A rule that is nested absurdly deep is ignored.
        with suppress(RecursionError):
            rules.extend(_flatten(node, is_for_screen))
    return rules


def _flatten(node: Any, is_unconditional: bool) -> Iterator[Rule]:
    if node.type not in ("at-rule", "qualified-rule") or not node.content:
        return
    declarations = node.content
    if any(token.type == "{} block" for token in node.content):
        children = tinycss2.parse_blocks_contents(node.content)
        declarations = [child for child in children if child.type == "declaration"]
        for child in children:
            yield from _flatten(child, is_unconditional=False)
    if node.type == "qualified-rule":
        selectors = [""]
        for token in node.prelude:
            if token == ",":
                selectors.append("")
            else:
                selectors[-1] += token.serialize()
        body = tinycss2.serialize(declarations).lower()
        yield Rule([selector.strip() for selector in selectors], body, is_unconditional)


def simple_rules(rules: list[Rule], extract: Callable[[str], str | None]) -> dict[str, str]:
    """Maps each selector of one class or id to the declaration that `extract` finds in its rule."""
    return {
        selector: found
        for rule in rules
        if rule.is_unconditional and (found := extract(rule.body))
        for selector in rule.selectors
        if _SIMPLE_SELECTOR.fullmatch(selector)
    }


def styles_of(root: Element, by_selector: dict[str, str]) -> dict[Element, str]:
    """Each element's declarations: those from `by_selector`, then its `style` attribute."""
    marked = (*_styled(root), *_hidden(root), *root.iter("dialog"))
    styles = {element: element.get("style", "").lower() for element in marked}
    for element in _named(root) if by_selector else ():
        names = [f".{name}" for name in element.get("class", "").split()]
        for name in (*names, f"#{element.get('id')}"):
            if rule := by_selector.get(name) or by_selector.get(f"{element.tag}{name}"):
                styles[element] = f"{rule};{styles.get(element, '')}"
    return styles
