"""Prepares a Word file: removes hidden runs, and writes into the text what anydoc would lose."""

import re
from collections.abc import Iterator

from camoufoxd.content.files.office.merged_cells import fill_word_table
from camoufoxd.content.files.office.package import (
    Package,
    append_nested,
    as_comment,
    attribute,
    drop,
    local_name,
    reporting_damage,
    unless_page_number,
)
from camoufoxd.content.files.office.superscripts import mark_scripts, shifted_position
from camoufoxd.content.files.symbol_fonts import as_drawn
from camoufoxd.content.html.dom import Element

_TEXT_PARTS = re.compile(
    r"word/(?:document\d*|footnotes|endnotes|comments|header\d*|footer\d*)\.xml"
)
_CHANGES = {"ins": "Inserted", "moveTo": "Inserted", "del": "Deleted", "moveFrom": "Deleted"}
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
                _spell_out(run, properties.get("font"))
            for ruby in root.findall(".//{*}ruby"):
                reading, base = (_text_in(ruby.find(name)) for name in ("{*}rt", "{*}rubyBase"))
                _make_text(ruby, f"{base}({reading})")
            _show_tracked_changes(root, package)
            for paragraph in root.iter("{*}p"):
                mark_scripts(_runs_of(paragraph), lambda run: _position_of(run, by_style))
            for table in root.iter("{*}tbl"):
                fill_word_table(table)
    _place_comments(package)
    _place_headers(package)


def _spell_out(run: Element, font: str | None) -> None:
    """Writes the characters that are not stored as text. Without its hyphen, 2-3 would be 23."""
    for part in run:
        name = local_name(part)
        if name == "t":
            part.text = as_drawn(part.text or "", font)
        elif name == "noBreakHyphen":
            _make_text(part, "-")
        elif name == "sym" and (code := attribute(part, "char")):
            with reporting_damage():
                _make_text(part, as_drawn(chr(int(code[:4], 16)), attribute(part, "font")))
    if (box := run.find("{*}fldChar/{*}ffData/{*}checkBox")) is not None:
        state = next(box.iter("{*}checked"), box.find("{*}default"))
        run.insert(0, append_nested(run, "t"))
        run[0].text = "☑" if _is_on(state) else "☐"


def _make_text(part: Element, text: str) -> None:
    part.clear()
    part.tag = str(part.tag).removesuffix(local_name(part)) + "t"
    part.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    part.text = text


def _text_in(element: Element | None) -> str:
    return "" if element is None else "".join(each.text or "" for each in element.iter("{*}t"))


def _runs_of(paragraph: Element) -> Iterator[Element]:
    """Includes those in links and fields, but not those of a text box's own paragraphs."""
    return (run for run in paragraph.iter("{*}r") if next(run.iterancestors("{*}p")) is paragraph)


def _position_of(run: Element, by_style: dict[str | None, Properties]) -> str | None:
    style = by_style.get(attribute(run.find("{*}rPr/{*}rStyle"), "val"), {})
    properties = style | _own_properties(run)
    shift = properties.get("position", "")
    half_points = int(shift) if re.fullmatch(r"-?\d{1,5}", shift) else 0
    shifted = shifted_position(half_points, is_resized="sz" in properties)
    return shifted or properties.get("vertAlign")


def _show_tracked_changes(root: Element, package: Package) -> None:
    """Turns each change into ordinary runs with a label. anydoc would accept them all."""
    for change in list(root.iter(*(f"{{*}}{name}" for name in _CHANGES))):
        for text in change.iter("{*}delText"):
            text.tag = str(text.tag).replace("}delText", "}t")
        if texts := [text for text in change.iter("{*}t") if text.text]:
            package.has_tracked_changes = True
            texts[0].text = f"({_CHANGES[local_name(change)]}: {texts[0].text}"
            texts[-1].text = f"{texts[-1].text})"
        for child in list(change):
            change.addprevious(child)
        drop(change)


def _place_headers(package: Package) -> None:
    """Writes each page header and footer that is in use once, at the start of the text."""
    parts = package.related("word/document.xml")
    has_even = _is_on(package.tree("word/settings.xml").find("{*}evenAndOddHeaders"))
    with package.editing("word/document.xml") as root:
        has_first = any(map(_is_on, root.iter("{*}titlePg")))
        is_used = {"even": has_even, "first": has_first}
        lines = dict.fromkeys(
            f"Page {kind}: {text}"
            for kind in ("header", "footer")
            for reference in root.iter(f"{{*}}{kind}Reference")
            if is_used.get(attribute(reference, "type") or "", True)
            if (text := _margin_text(package.tree(parts.get(attribute(reference, "id"), ""))))
        )
        for body in root.iterfind("{*}body"):
            for line in reversed(lines):
                append_nested(body, "p", "r", "t").text = line
                body.insert(0, body[-1])


def _margin_text(part: Element) -> str:
    """Includes a watermark. Empty if there is only a page number."""
    for duplicate in list(part.iter("{*}Fallback")):
        if duplicate.find(".//{*}textpath") is None:
            drop(duplicate)
    paragraphs = [
        "".join(
            each.text or " "
            for run in _runs_of(paragraph)
            for each in run.iterchildren("{*}t", "{*}tab", "{*}ptab", "{*}br")
        )
        for paragraph in part.iter("{*}p")
    ]
    watermarks = [each.get("string", "") for each in part.iter("{*}textpath")]
    return unless_page_number(" ".join(watermarks + paragraphs))


def _is_on(setting: Element | None) -> bool:
    return setting is not None and attribute(setting, "val") not in _OFF


def _place_comments(package: Package) -> None:
    texts = {
        attribute(comment, "id"): as_comment(map(_text_in, comment.iter("{*}p")))
        for comment in package.tree("word/comments.xml")
    }
    if not texts:
        return
    with package.editing("word/document.xml") as root:
        for mark in list(root.iter("{*}commentReference")):
            _make_text(mark, texts.pop(attribute(mark, "id"), ""))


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
    if font := attribute(holder.find("{*}rPr/{*}rFonts"), "ascii"):
        properties["font"] = font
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
