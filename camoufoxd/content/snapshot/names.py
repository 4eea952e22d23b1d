"""An element's accessible name or, where it has none, what a person would call it."""

import re
from itertools import islice

from camoufoxd.content.html.colours import colour_name
from camoufoxd.content.html.dom import Element, squeeze
from camoufoxd.content.html.ids import IdIndex
from camoufoxd.content.snapshot.roles import FIELDS, NAMED_BY_CONTENT, shown_text

_FIELD_TAGS = ("input", "select", "textarea")
_MAX_GUESS_CHARS = 60
_SYMBOL_NAMES = dict.fromkeys("×✕✖✗⨯╳xX", "Close") | {"☰": "Menu", "⋮": "More", "⋯": "More"}
_ICON = re.compile(
    r"(?:^|\s)(?:[\w-]*icon|fa|bi|mdi|octicon|lucide|ti|ri)[-_]+([a-z][\w-]{1,30})", re.IGNORECASE
)
# What icon sets call their styles and sizes.
_ICON_STYLE = re.compile(r"(?i)solid|regular|light|only|fw|lg|sm|xs|\w*(root|button|size|wrap)\w*")
# Class names that say what a nameless part is for.
_PURPOSE_CLASS = re.compile(
    r"(?i)slider|handle|thumb|resiz|close|dismiss|toggle|expand|collaps|prev(?!iew)|next|spinner"
    r"|delete|remove|check|switch|picker"
)
_ICON_LABELS = "aria-label title data-tooltip data-cfx-name data-icon data-testid".split()
_SHAPES = {"circle": "circle", "ellipse": "ellipse", "rect": "rectangle", "polygon": "polygon"}


class Names:
    def __init__(self, root: Element) -> None:
        self._by_id = IdIndex(root)
        self._by_for = IdIndex(root, "for")

    def of(self, element: Element, role: str) -> str:
        if element.get("data-cfx-role") == "button" and (cell := _first_cell(element)):
            return cell
        name = self._accessible(element, role)
        # The page's layout keeps apart words that its markup runs together.
        spaced = element.get("data-cfx-name", "")
        if name and spaced.replace(" ", "") == name.replace(" ", ""):
            name = max(name, spaced, key=len)
        # An icon that repeats its caption.
        half = name[: len(name) // 2]
        if name == f"{half} {half}" and element.find(".//img") is not None:
            name = half
        if name in _SYMBOL_NAMES and role in ("button", "link"):
            return f"{name} ({_SYMBOL_NAMES[name]})" if name not in "xX" else name
        if name or (role not in FIELDS and role not in NAMED_BY_CONTENT) or role == "heading":
            return name
        if role == "canvas":
            return _from_markup(element)[:_MAX_GUESS_CHARS]
        takes_input = role in (*FIELDS, "checkbox", "radio", "switch")
        label = element.get("data-cfx-name")
        guess = (label or _nearby_label(element, role)) if takes_input else _icon_name(element)
        return squeeze(guess or _from_markup(element))[:_MAX_GUESS_CHARS]

    def is_from_nearby_text(self, element: Element, role: str) -> bool:
        has_own = self._accessible(element, role) or element.get("data-cfx-name")
        return not has_own and bool(_nearby_label(element, role))

    def labels_of(self, element: Element) -> list[Element]:
        ids = element.get("aria-labelledby", "").split()[:10]
        labels = [label for name in ids for label in self._by_id.all(name, element)[:1]]
        if labels or element.tag not in _FIELD_TAGS:
            return labels
        if labels := self._labels_for(element) or list(element.iterancestors("label"))[:1]:
            return labels
        # A label outside a web component names the component, not the field inside it.
        for component in element.iterancestors():
            if "-" in str(component.tag) and len(list(islice(component.iter(*_FIELD_TAGS), 2))) < 2:
                return self._labels_for(component)
        return []

    def _labels_for(self, element: Element) -> list[Element]:
        name = element.get("id")
        labels = [each for each in self._by_for.all(name, element) if each.tag == "label"]
        namesakes = [each for each in self._by_id.all(name, element) if each.tag == element.tag]
        # Fields that wrongly share an id, as the rows of a copied form do, have a label each.
        if len(namesakes) > 1:
            return [labels[namesakes.index(element)]] if len(labels) == len(namesakes) else []
        # Further labels are usually error messages.
        return [label for label in labels if shown_text(label).strip()][:1] or labels[:1]

    def _accessible(self, element: Element, role: str) -> str:
        labels = self.labels_of(element)
        is_button = element.tag == "input" and role == "button"
        kind = element.get("type", "")
        value = None if kind == "file" else element.get("value")
        candidates = (
            element.get("aria-label"),
            " ".join(map(shown_text, labels)),
            shown_text(element) if role in NAMED_BY_CONTENT else None,
            element.get("alt"),
            (value or kind.title()) if is_button else None,
            element.get("placeholder"),
            element.get("title"),
        )
        return next(filter(None, (squeeze(each or "") for each in candidates)), "")


def _first_cell(row: Element) -> str:
    """The name of a row that takes clicks. Its other cells are in the page's text."""
    if row.tag != "tr" and row.get("role") != "row":
        return ""
    return next(filter(None, (squeeze(shown_text(cell)) for cell in row)), "")


def _nearby_label(field: Element, role: str) -> str:
    """The nearest text with no other field between: after a checkbox, and before other fields."""
    directions = (False, True) if role in ("checkbox", "radio", "switch") else (True,)
    for element in islice([field, *field.iterancestors()], 4):
        for is_before in directions:
            if text := _next_text(element, is_before=is_before):
                return text
        parent = element.getparent()
        if parent is None:
            break
        # Text before a group of fields labels at most the first, and never one of its checkboxes.
        fields = list(islice(parent.iter(*_FIELD_TAGS), 5))
        if fields and (fields[0] is not field or len(fields) > (4 if len(directions) == 1 else 1)):
            break
    return ""


def _next_text(element: Element, *, is_before: bool) -> str:
    parent = element.getparent()
    texts = [] if is_before else [element.tail]
    for sibling in islice(element.itersiblings(preceding=is_before), 3):
        if is_before:
            texts.append(sibling.tail)
        is_control = sibling.get("data-cfx-role") or sibling.get("contenteditable") is not None
        if is_control or next(sibling.iter(*_FIELD_TAGS, "button"), None) is not None:
            break
        texts.append(shown_text(sibling))
        if not is_before:
            texts.append(sibling.tail)
    else:
        if is_before and parent is not None:
            texts.append(parent.text)
    text = next(filter(None, (squeeze(each or "") for each in texts)), "")
    return text if len(text) <= _MAX_GUESS_CHARS else ""


def _icon_name(element: Element) -> str:
    """What an icon's own markup calls it."""
    inside = list(islice(element.iter(), 8))
    for name in _ICON_LABELS:
        for each in inside:
            if words := each.text if each.tag == "title" else each.get(name):
                return words
    for each in inside:
        source = each.get("href" if each.tag == "use" else "src") or each.get("xlink:href") or ""
        named = [
            *_ICON.findall(each.get("class", "")),
            *re.findall(r"([\w-]+)(?:\.\w+)?$", source[-80:]),
        ]
        if word := next((word for word in named if not _ICON_STYLE.fullmatch(word)), ""):
            return word
    if parts := [word for word in element.get("class", "").split() if _PURPOSE_CLASS.search(word)]:
        return " ".join(parts[:2])
    is_triangle = len(re.findall(r"[\d.]+", element.get("points", "")[:200])) == 6
    shape = "triangle" if is_triangle else _SHAPES.get(str(element.tag), "")
    return f"{colour_of(element)} {shape}".strip()


def _from_markup(element: Element) -> str:
    return element.get("name") or element.get("id") or element.get("class", "")


def colour_of(element: Element) -> str:
    return colour_name(element.get("data-cfx-colour", ""))
