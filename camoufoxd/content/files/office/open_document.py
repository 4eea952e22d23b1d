"""Prepares an OpenDocument file: removes hidden content, and inlines what anydoc would lose."""

from collections.abc import Iterator

from lxml import etree

from camoufoxd.content.files.office.merged_cells import fill_open_document_table
from camoufoxd.content.files.office.package import (
    Package,
    as_comment,
    attribute,
    drop,
    local_name,
    unless_page_number,
)
from camoufoxd.content.files.office.powerpoint import SLIDE_MARK
from camoufoxd.content.files.office.superscripts import as_script
from camoufoxd.content.html.dom import Element, integer

_qualified = "{{urn:oasis:names:tc:opendocument:xmlns:{}:1.0}}{}".format
_NOT_SHOWN = ("none", "false", "hidden", "collapse", "filter")
_TINY_SIZES = ("0pt", "0.5pt", "1pt", "1.5pt")

# By family and name.
Styles = dict[tuple[str | None, str | None], Element]
PropertiesByStyle = dict[tuple[str | None, str | None], dict[str, str]]
_FAMILIES = {
    "span": "text",
    "p": "paragraph",
    "h": "paragraph",
    "table": "table",
    "page": "drawing-page",
}


def prepare(package: Package) -> None:
    with package.editing("content.xml") as root:
        styles: Styles = {
            (attribute(style, "family"), attribute(style, "name")): style
            for tree in (package.tree("styles.xml"), root)
            for style in tree.iter("{*}style")
        }
        for number, slide in enumerate(root.findall(".//{*}presentation/{*}page"), 1):
            _mark_slide(slide, number)
        for field in root.findall(".//{*}notes//{*}page-number"):
            drop(field)
        for text in root.iterfind("{*}body/{*}text"):
            _place_headers(text, package)
        by_style = {key: _resolve_style(key, styles) for key in styles}
        has_background = root.find("{*}body/{*}text") is None
        for element in list(root.iterfind("{*}body//*")):
            properties = _properties_of(element, by_style)
            is_white = not has_background and properties.get("color", "").lower() == "#ffffff"
            if _is_hidden(element, properties) or (is_white and _is_on_white(element, by_style)):
                _hide(element, by_style, package)
        for span in root.iter("{*}span"):
            _mark_script(span, _properties_of(span, by_style).get("text-position", "0"))
        for table in root.iter("{*}table"):
            _empty_hidden_columns(table, package)
            fill_open_document_table(table)
            _shorten_empty_runs(table)
        for text in root.iterfind("{*}body/{*}text"):
            _show_tracked_changes(text, package)
        for comment in root.findall(".//{*}p/{*}annotation"):
            words = as_comment("".join(each.itertext()) for each in comment.iter("{*}p"))
            comment.tail = words + (comment.tail or "")
            drop(comment)
        for chart in root.findall("{*}body/{*}presentation//{*}frame/{*}object"):
            folder = (attribute(chart, "href") or "").removeprefix("./")
            data = package.tree(f"{folder}/content.xml").find(".//{*}chart/{*}table")
            if data is not None:
                chart.addprevious(data)


def _mark_script(span: Element, position: str) -> None:
    """`position` starts with "super", "sub" or the percentage by which the text is raised."""
    if span.text and not len(span) and not position.startswith("0"):
        name = "subscript" if position.startswith(("sub", "-")) else "superscript"
        span.text = as_script(span.text, name, span.tail or "")


def _shorten_empty_runs(table: Element) -> None:
    """anydoc refuses a sheet with one cell far from the others, for the size of its rectangle."""
    for name, attribute_name, most in (
        ("table-row", "number-rows-repeated", 5),
        ("table-cell", "number-columns-repeated", 200),
    ):
        for element in table.iter(f"{{*}}{name}"):
            count = integer(attribute(element, attribute_name), 1)
            if count > most and element.find(".//{*}p") is None:
                element.set(_qualified("table", attribute_name), str(most))


def _show_tracked_changes(text: Element, package: Package) -> None:
    """The file lists the changes at its start, and only marks their places in the text."""
    regions = {attribute(each, "id"): each for each in text.iter("{*}changed-region")}
    for mark in list(text.iter("{*}change", "{*}change-start", "{*}change-end")):
        region = regions.get(attribute(mark, "change-id"))
        if region is None or region.find("{*}format-change") is not None:
            continue
        deleted = " ".join("".join(each.itertext()) for each in region.iterfind("{*}deletion/{*}p"))
        opening = "(Inserted: " if region.find("{*}deletion") is None else "(Deleted: "
        labels = {"change": f"{opening}{deleted})", "change-start": opening, "change-end": ")"}
        mark.tail = labels[local_name(mark)] + (mark.tail or "")
        drop(mark)
        package.has_tracked_changes = True


def _place_headers(text: Element, package: Package) -> None:
    """Moves the paragraphs of the pages' headers and footers to the start of the text."""
    pages = package.tree("styles.xml").findall(".//{*}master-page")
    found = {
        (kind, words): paragraph
        for kind in ("header", "footer")
        for page in pages
        for part in page.iterchildren(*(f"{{*}}{kind}{side}" for side in ("", "-first", "-left")))
        if attribute(part, "display") != "false"
        for paragraph in part.iter("{*}p")
        if (words := unless_page_number("".join(paragraph.itertext())))
    }
    for (kind, _), paragraph in reversed(found.items()):
        paragraph.text = f"Page {kind}: {paragraph.text or ''}"
        text.insert(0, paragraph)


def _properties_of(element: Element, by_style: PropertiesByStyle) -> dict[str, str]:
    return by_style.get((_FAMILIES.get(local_name(element)), attribute(element, "style-name")), {})


def _hide(element: Element, by_style: PropertiesByStyle, package: Package) -> None:
    """In a hidden paragraph, keeps the spans whose own style overrides what hides it."""
    if not str(element.tag).endswith(("}p", "}h")):
        return package.hide(element)
    inherited = by_style.get(("paragraph", attribute(element, "style-name")), {})
    cause = "display" if inherited.get("display") == "none" else "color"
    cause = "font-size" if inherited.get("font-size") in _TINY_SIZES else cause
    for child in list(element):
        child.tail = None
        is_shown = cause in by_style.get(("text", attribute(child, "style-name")), {})
        if not is_shown and (cause == "display" or not str(child.tag).endswith("}frame")):
            package.hide(child)
    package.hides_text |= bool(element.text)
    element.text = None


def _resolve_style(key: tuple[str | None, str | None], styles: Styles) -> dict[str, str]:
    properties: dict[str, str] = {}
    seen = set()
    while key in styles and key not in seen:
        seen.add(key)
        own = {name.rpartition("}")[2]: v for each in styles[key] for name, v in each.items()}
        properties = own | properties
        key = (key[0], attribute(styles[key], "parent-style-name"))
    return properties


def _is_hidden(element: Element, properties: dict[str, str]) -> bool:
    if str(element.tag).endswith("}table-column"):
        return False
    values = [
        properties.get(name) or attribute(element, name) for name in ("display", "visibility")
    ]
    if str(element.tag).endswith(("}hidden-text", "}hidden-paragraph")):
        return attribute(element, "is-hidden") != "false"
    return any(each in _NOT_SHOWN for each in values) or properties.get("font-size") in _TINY_SIZES


def _is_on_white(element: Element, by_style: PropertiesByStyle) -> bool:
    """False in a table or a shape, whose background can be set in too many ways to check."""
    for each in (element, *element.iterancestors()):
        kind = local_name(each)
        properties = _properties_of(each, by_style)
        has_colour = properties.get("background-color", "transparent") not in (
            "transparent",
            "#ffffff",
        )
        if has_colour or kind in ("table-cell", "frame", "custom-shape", "section"):
            return False
    return True


def _empty_hidden_columns(table: Element, package: Package) -> None:
    hidden = [
        span
        for column, span in _spans(table.iter("{*}table-column"))
        if attribute(column, "visibility") in _NOT_SHOWN
    ]
    for row in table.iter("{*}table-row") if hidden else ():
        for cell, span in _spans(iter(row)):
            if any(span.start in each and span[-1] in each for each in hidden):
                for content in list(cell):
                    package.hide(content)
                cell.attrib.clear()
                cell.set(_qualified("table", "number-columns-repeated"), str(len(span)))


def _spans(elements: Iterator[Element]) -> Iterator[tuple[Element, range]]:
    start = 0
    for element in elements:
        count = max(integer(attribute(element, "number-columns-repeated"), 1), 1)
        yield element, range(start, start + count)
        start += count


def _mark_slide(slide: Element, number: int) -> None:
    frame = etree.Element(
        _qualified("drawing", "frame"), {_qualified("presentation", "class"): "title"}
    )
    box = etree.SubElement(frame, _qualified("drawing", "text-box"))
    etree.SubElement(box, _qualified("text", "p")).text = f"{SLIDE_MARK} {number}"
    slide.insert(0, frame)
