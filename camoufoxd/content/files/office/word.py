"""Takes the hidden runs out of a Word file, and puts its comments where they belong."""

import re

from camoufoxd.content.files.office.package import Package, as_comment, attribute, local_name
from camoufoxd.content.html.dom import Element

_TEXT_PARTS = re.compile(
    r"word/(?:document\d*|footnotes|endnotes|comments|header\d*|footer\d*)\.xml"
)
_OFF = ("0", "false", "off")
# In half points.
_TINY_SIZES = ("0", "1", "2", "3")
_NO_FILL = (None, "auto", "FFFFFF", "ffffff")

Properties = dict[str, str]


def prepare(package: Package) -> None:
    sheet = package.tree("word/styles.xml")
    styles = {attribute(style, "styleId"): style for style in sheet.iter("{*}style")}
    by_style = {name: _resolve_style(name, styles) for name in styles}
    for name in filter(_TEXT_PARTS.fullmatch, list(package.parts)):
        with package.editing(name) as root:
            has_background = root.find("{*}background") is not None
            for run in list(root.iter("{*}r")):
                paragraph = next(run.iterancestors("{*}p"), run)
                properties = (
                    by_style.get(attribute(paragraph.find("{*}pPr/{*}pStyle"), "val"), {})
                    | by_style.get(attribute(run.find("{*}rPr/{*}rStyle"), "val"), {})
                    | _own_properties(run)
                )
                is_white = properties.get("color", "").upper() == "FFFFFF" and not has_background
                is_invisible = properties.get("sz") in _TINY_SIZES or (
                    is_white and _is_on_white(run, properties)
                )
                if is_invisible or properties.get("vanish", "0") not in _OFF:
                    _empty(run, package)
    _place_comments(package)


def _place_comments(package: Package) -> None:
    texts = {
        attribute(comment, "id"): as_comment(
            "".join(text.text or "" for text in each.iter("{*}t")) for each in comment.iter("{*}p")
        )
        for comment in package.tree("word/comments.xml")
    }
    if not texts:
        return
    with package.editing("word/document.xml") as root:
        for mark in list(root.iter("{*}commentReference")):
            mark.text = texts.pop(attribute(mark, "id"), "")
            mark.tag = str(mark.tag).replace("}commentReference", "}t")
            mark.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")


def _empty(run: Element, package: Package) -> None:
    # The marks that begin and end a field must stay in pairs.
    for part in list(run):
        if not str(part.tag).endswith(("}rPr", "}fldChar", "}instrText")):
            package.hide(part)


def _own_properties(holder: Element) -> Properties:
    properties = {
        local_name(each): attribute(each, "val") or "1" for each in holder.iterfind("{*}rPr/*")
    }
    if holder.find("{*}pPr/{*}shd") is not None:
        properties["shd"] = "1"
    return properties


def _resolve_style(name: str | None, styles: dict[str | None, Element]) -> Properties:
    properties: Properties = {}
    seen = set()
    while name and name in styles and name not in seen:
        seen.add(name)
        properties = _own_properties(styles[name]) | properties
        name = attribute(styles[name].find("{*}basedOn"), "val")
    return properties


def _is_on_white(run: Element, properties: Properties) -> bool:
    """False in a table or a shape, whose background can be set in too many ways to check."""
    if "shd" in properties or "highlight" in properties:
        return False
    if next(run.iterancestors("{*}tc", "{*}txbxContent"), None) is not None:
        return False
    shadings = (each.find("{*}pPr/{*}shd") for each in run.iterancestors("{*}p"))
    return all(attribute(shading, "fill") in _NO_FILL for shading in shadings)
