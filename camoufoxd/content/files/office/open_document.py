"""Takes what is hidden out of an OpenDocument file, and writes out what anydoc would lose."""

from collections.abc import Iterator

from lxml import etree

from camoufoxd.content.files.office.package import Package, as_comment, attribute, drop
from camoufoxd.content.files.office.slides import SLIDE_MARK
from camoufoxd.content.html.dom import Element

_SPACE = "{{urn:oasis:names:tc:opendocument:xmlns:{}:1.0}}{}".format
_NOT_SHOWN = ("none", "false", "hidden", "collapse", "filter")
_TINY = ("0pt", "0.5pt", "1pt", "1.5pt")

# By family and name.
Styles = dict[tuple[str | None, str | None], Element]
Looks = dict[tuple[str | None, str | None], dict[str, str]]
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
            _mark(slide, number)
        for field in root.findall(".//{*}notes//{*}page-number"):
            drop(field)
        looks = {key: _look(key, styles) for key in styles}
        has_ground = root.find("{*}body/{*}text") is None
        for element in list(root.iterfind("{*}body//*")):
            kind = str(element.tag).rpartition("}")[2]
            look = looks.get((_FAMILIES.get(kind), attribute(element, "style-name")), {})
            is_white = not has_ground and look.get("color", "").lower() == "#ffffff"
            if _is_hidden(element, look) or (is_white and _is_on_paper(element, looks)):
                _hide(element, looks, package)
        for table in root.iter("{*}table"):
            _empty_hidden_columns(table, package)
        for comment in root.findall(".//{*}p/{*}annotation"):
            words = as_comment("".join(each.itertext()) for each in comment.iter("{*}p"))
            comment.tail = words + (comment.tail or "")
            drop(comment)
        for chart in root.findall("{*}body/{*}presentation//{*}frame/{*}object"):
            folder = (attribute(chart, "href") or "").removeprefix("./")
            data = package.tree(f"{folder}/content.xml").find(".//{*}chart/{*}table")
            if data is not None:
                chart.addprevious(data)


def _hide(element: Element, looks: Looks, package: Package) -> None:
    """A paragraph's spans may have a look of their own, and are judged by that."""
    if not str(element.tag).endswith(("}p", "}h")):
        return package.hide(element)
    inherited = looks.get(("paragraph", attribute(element, "style-name")), {})
    cause = "display" if inherited.get("display") == "none" else "color"
    cause = "font-size" if inherited.get("font-size") in _TINY else cause
    for child in list(element):
        child.tail = None
        is_shown = cause in looks.get(("text", attribute(child, "style-name")), {})
        if not is_shown and (cause == "display" or not str(child.tag).endswith("}frame")):
            package.hide(child)
    package.hides_text |= bool(element.text)
    element.text = None


def _look(key: tuple[str | None, str | None], styles: Styles) -> dict[str, str]:
    look: dict[str, str] = {}
    seen = set()
    while key in styles and key not in seen:
        seen.add(key)
        own = {name.rpartition("}")[2]: v for each in styles[key] for name, v in each.items()}
        look, key = own | look, (key[0], attribute(styles[key], "parent-style-name"))
    return look


def _is_hidden(element: Element, look: dict[str, str]) -> bool:
    if str(element.tag).endswith("}table-column"):
        return False
    said = [look.get(name) or attribute(element, name) for name in ("display", "visibility")]
    if str(element.tag).endswith(("}hidden-text", "}hidden-paragraph")):
        return attribute(element, "is-hidden") != "false"
    return any(each in _NOT_SHOWN for each in said) or look.get("font-size") in _TINY


def _is_on_paper(element: Element, looks: Looks) -> bool:
    """In doubt it is not: a table or a shape may have a colour from anywhere."""
    for each in (element, *element.iterancestors()):
        kind = str(each.tag).rpartition("}")[2]
        look = looks.get((_FAMILIES.get(kind), attribute(each, "style-name")), {})
        has_colour = look.get("background-color", "transparent") not in ("transparent", "#ffffff")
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
                cell.set(_SPACE("table", "number-columns-repeated"), str(len(span)))


def _spans(elements: Iterator[Element]) -> Iterator[tuple[Element, range]]:
    start = 0
    for element in elements:
        repeated = attribute(element, "number-columns-repeated") or ""
        count = max(int(repeated[:9]), 1) if repeated.isdecimal() else 1
        yield element, range(start, start := start + count)


def _mark(slide: Element, number: int) -> None:
    frame = etree.Element(_SPACE("drawing", "frame"), {_SPACE("presentation", "class"): "title"})
    box = etree.SubElement(frame, _SPACE("drawing", "text-box"))
    etree.SubElement(box, _SPACE("text", "p")).text = f"{SLIDE_MARK} {number}"
    slide.insert(0, frame)
