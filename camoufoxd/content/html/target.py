"""The part of a page that a CSS selector names."""

from cssselect import HTMLTranslator, SelectorError
from lxml import etree

from camoufox_client.wire import CamoufoxError
from camoufoxd.content.html.dom import Element
from camoufoxd.content.html.tags import BLOCKS, UNSHOWN
from camoufoxd.content.markdown.numbering import Numbering


def compiled(selector: str) -> etree.XPath:
    try:
        path = etree.XPath(HTMLTranslator().css_to_xpath(selector))
        # A namespace's prefix is refused only when it is used.
        path(etree.Element("html"))
    except (SelectorError, etree.XPathError, ValueError, RecursionError):
        raise CamoufoxError(
            "unsupported",
            "target is not a CSS selector that can be used here. Give one such as `main` or "
            "`table.results`, with no pseudo-element; to look for words, use `find`.",
        ) from None
    return path


def add_implied_tbodies(root: Element) -> None:
    """A browser puts rows in a `<tbody>`, and selectors are written for what browsers make."""
    for table in list(root.iter("table")):
        body = None
        for child in list(table):
            if child.tag != "tr":
                body = None
                continue
            if body is None:
                child.addprevious(body := etree.Element("tbody"))
            body.append(child)


def matches(root: Element, selector: str) -> list[Element]:
    """The outermost visible matches, in order. Call `apply_static_styles` on the tree first."""
    found: list[Element] = compiled(selector)(root)
    shown = [e for e in found if e.get("data-cfx") != "gone" and e.tag not in UNSHOWN - {"title"}]
    if not shown:
        raise CamoufoxError(
            "extraction_empty",
            'target matches nothing that the page shows. Read with `format: "html"` to see its '
            "markup; if the element comes late, give the selector as `waitFor` too.",
        )
    all_shown = set(shown)
    return [element for element in shown if all_shown.isdisjoint(element.iterancestors())]


def keep_only(root: Element, parts: list[Element]) -> None:
    """Removes all but `parts`. Their ancestors stay, emptied, so that a row is still in its
    table."""
    kept = {*parts, *root.iter("base")}
    around = {ancestor for part in kept for ancestor in part.iterancestors()}
    for holder in around:
        holder.text = None
        if holder.tag == "ol":
            # Each item's number must survive the removal of those before it.
            numbering = Numbering(holder)
            for item in holder.iterchildren("li"):
                item.set("value", str(numbering.number(item)))
        for child in list(holder):
            child.tail = None
            if child not in kept and child not in around:
                holder.remove(child)
    for part in parts:
        if part.tag not in BLOCKS or part.get("data-cfx") == "inline":
            part.set("data-cfx", "block")
