"""Gives text to icons that are all that a cell or button shows, and to ticks in lists."""

import re
from itertools import islice

from camoufoxd.content.html.colours import colour_name
from camoufoxd.content.html.dom import Element, integer, squeeze
from camoufoxd.content.html.editing import new, prepend, xml_safe
from camoufoxd.content.html.tags import HEADINGS
from camoufoxd.content.markdown.fields import FIELDS

# A label is invisible to people, so it may be long enough for a name but not for an injection.
_MAX_LABEL_CHARS = 80
# Icon fonts draw the characters of the private use area.
_READABLE = re.compile("[^\\s\u200b-\u200d\ufeff\ue000-\uf8ff\U000f0000-\U0010ffff]")
_GLYPH = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")
_NOT_READ = frozenset({"title", "desc", "style", "script"})
_NAME_ATTRIBUTES = ("class", "data-icon", "data-testid", "href", "xlink:href", "name", "icon")
_SHAPE_ATTRIBUTES = (
    "class",
    "src",
    "d",
    "points",
    "href",
    "fill",
    "data-cfx-drawn",
    "data-cfx-shape",
)
UNNAMED = re.compile(r"\[icon \d+\]")
_WORD = re.compile(r"[A-Z]?[a-z]+")
_TICKS = frozenset({"check", "checkmark", "tick", "yes", "done"})
_CROSSES = frozenset({"cross", "xmark", "times", "close"})
_CROSS_BY_LETTER = re.compile(r"(?:icon|bi|lucide|fa)-(?:x|no)(?:-(?:lg|circle|square)|[\s.]|$)")
_ICON = re.compile(r"(?:icon|\bbi|\blucide|\bfa|\bmdi)-([a-z][a-z-]{1,30})")
_ICON_STYLES = frozenset({"solid", "regular", "light", "brands", "fw", "lg", "sm", "xs", "wrapper"})
_SIGNS = frozenset("✓✔✅☑☒☐✗✘✕✖×❌")


def name_icons(root: Element, buttons: list[Element], pictures: list[Element]) -> None:
    shapes: dict[object, int] = {}
    for picture in pictures:
        # A number in the label tells a rating or a small chart from decoration.
        if any(map(str.isdigit, label := _label(picture))) and _has_no_text(picture):
            _set_text(picture, label)
    for chart in filter(_has_no_text, list(root.iter("canvas"))):
        _set_text(chart, _label(chart))
    for button in (*root.iter("button"), *buttons):
        # Skip buttons in headings (permalinks, folds) and in named column headers (sorting).
        heads = button.iterancestors("th", *HEADINGS) if _has_no_text(button) else None
        if heads is not None and all(head.tag == "th" and _has_no_text(head) for head in heads):
            _name_icons_in(button, None, is_button=True)
    for cell in root.iter("td", "th"):
        if not _has_no_text(cell):
            _name_leading_sign(cell)
        else:
            _name_icons_in(cell, shapes if cell.tag == "td" and _is_under_headers(cell) else None)
    for item in root.iter("li"):
        _name_leading_sign(item)


def _has_no_text(element: Element) -> bool:
    if element.tag in _NOT_READ:
        return True
    if element.tag in FIELDS:
        return element.get("type") == "hidden"
    if _READABLE.search(element.text or "") or element.get("alt", "").strip():
        return False
    return all(not _READABLE.search(child.tail or "") and _has_no_text(child) for child in element)


def _is_under_headers(cell: Element) -> bool:
    table = next(cell.iterancestors("table"), None)
    first = None if table is None else next(table.iter("tr"), None)
    return first is not None and first.find("th") is not None


def _name_icons_in(
    holder: Element, shapes: dict[object, int] | None, *, is_button: bool = False
) -> None:
    """With `shapes`, icons that have no name are numbered, so that their cell does not look
    empty."""
    icons = _icons_in(holder)
    if not icons and not is_button:
        return None
    if (state := holder.get("aria-checked")) in ("true", "false") and not is_button:
        return _set_text(icons[0], "✓" if state == "true" else "✗")
    screen_reader_texts = [e.get("data-cfx-label", "") for e in holder.iter("span")]
    shared = _short(" ".join(screen_reader_texts)) or _label(holder)
    labels = [_label_up_to(icon, holder) for icon in icons]
    if shared and (is_button or not any(labels)):
        return _set_text(icons[0] if icons else holder, shared)
    for icon, label in zip(icons, labels, strict=True):
        if not any(labels):
            label = _css_content(icon) or (
                "" if is_button else _tick_or_cross(icon) or _describe(icon, shapes)
            )
        _set_text(icon, label)


def _icons_in(element: Element) -> list[Element]:
    is_gone = element.get("data-cfx") == "gone" and element.get("data-cfx-drawn") is None
    if is_gone or element.tag in ("br", "wbr", "input", *_NOT_READ):
        return []
    if element.tag in ("svg", "img") or element.get("role") == "img":
        return [element]
    if inner := [icon for child in element for icon in _icons_in(child)]:
        return inner
    is_drawn = element.get("data-cfx-drawn") is not None or _GLYPH.search(element.text or "")
    is_named = element.tag not in ("td", "th") and (element.get("class") or _label(element))
    return [element] if is_drawn or is_named or element.get("data-cfx-dot") else []


def _label_up_to(icon: Element, holder: Element) -> str:
    for element in (icon, *icon.iterancestors()):
        if element is holder:
            break
        if label := _label(element):
            return label
    return ""


def _label(element: Element) -> str:
    titles = (element.findtext("title") if element.tag == "svg" else None, element.get("title"))
    tips = map(element.get, ("data-tooltip-content", "data-bs-original-title", "data-tooltip"))
    given = (element.get("aria-label"), *titles, *tips, _labelled_by(element))
    return next(filter(None, (_short(each or "") for each in given)), "")


def _labelled_by(element: Element) -> str:
    """Follows aria-labelledby only to the next sibling, which is where a tooltip is."""
    name = element.get("aria-labelledby")
    label = element.getnext() if name else None
    if label is None or label.get("id") != name:
        return ""
    return label.get("data-cfx-label", "")


def _short(text: str) -> str:
    text = squeeze(text)
    return text if len(text) <= _MAX_LABEL_CHARS else ""


def _css_content(icon: Element) -> str:
    text = icon.get("data-cfx-drawn", "")
    return _short(text) if _READABLE.search(text) else ""


def _naming_attributes(icon: Element) -> str:
    names = [e.get(key, "") for e in islice(icon.iter(), 4) for key in _NAME_ATTRIBUTES]
    return " ".join([*names, icon.get("src", "").rpartition("/")[2][:100]])


def _tick_or_cross(icon: Element) -> str:
    names = _naming_attributes(icon)
    words = {word.lower() for word in _WORD.findall(names)}
    # The parts of a checkbox are named for it, whether it is ticked or not.
    if not words.isdisjoint(("box", "form", "unchecked", "blank")):
        return ""
    is_tick = not words.isdisjoint(_TICKS)
    is_cross = not words.isdisjoint(_CROSSES) or _CROSS_BY_LETTER.search(names) is not None
    if is_tick == is_cross:
        return ""
    return "✓" if is_tick else "✗"


def _describe(icon: Element, shapes: dict[object, int] | None) -> str:
    if shapes is None:
        return ""
    if name := next(
        (n for n in _ICON.findall(_naming_attributes(icon)) if n not in _ICON_STYLES), None
    ):
        return f"[icon: {name}]"
    if colour := colour_name(icon.get("data-cfx-dot", "")):
        return f"[icon: {colour}]"
    # A larger picture is not an icon. Callers get it with `images`.
    if integer(icon.get("width"), 16) not in range(3, 65):
        return ""
    is_picture = icon.tag in ("svg", "img") or icon.get("data-cfx-drawn") is not None
    if not is_picture and not (icon.text or "").strip():
        return ""
    shape = (icon.text, *(e.get(key) for e in islice(icon.iter(), 20) for key in _SHAPE_ATTRIBUTES))
    return f"[icon {shapes.setdefault(shape, len(shapes) + 1)}]"


def _set_text(icon: Element, words: str) -> None:
    if not words:
        return
    if icon.tag == "img":
        icon.set("alt", xml_safe(words))
    else:
        # Icon fonts use <i>, which would be read as emphasis.
        if icon.tag in ("i", "em", "b"):
            icon.tag = "span"
        icon.text = None
        prepend(icon, new("img", alt=words))


def _name_leading_sign(item: Element) -> None:
    """In a list of features, a tick or a cross before an item says whether it is included."""
    lead = item
    while (
        len(lead) and not (lead.text or "").strip() and lead.tag != "svg" and not _css_content(lead)
    ):
        if (lead := lead[0]).tag in ("a", "button", "label", "li", "table"):
            return
    if (drawn := _css_content(lead)) and drawn[0] in _SIGNS:
        prepend(lead, new("img", alt=drawn[0]))
    elif lead is not item and lead.tag in ("svg", "i", "span", "img") and _has_no_text(lead):
        sign = _tick_or_cross(lead)
        _set_text(lead, sign and (_label(lead) or sign))
