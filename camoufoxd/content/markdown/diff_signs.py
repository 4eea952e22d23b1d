"""The `+` or `-` of a line in a diff, where it is not in the line's text."""

import re

from camoufoxd.content.html.dom import Element, text_of

SIGNS = {"+": "+", "-": "-", "−": "-", "–": "-"}
_PREFIX = r"(?:^|\s)(?:(?:blob-code|diff|d2h|line|code)[-_]{1,2})?"
_SUFFIX = r"(?:-?(?:code|line))?(?:\s|$)"
_ADDED = re.compile(rf"{_PREFIX}(?:add(?:ed|ition)?|ins(?:ert(?:ed|ion)?)?){_SUFFIX}")
_REMOVED = re.compile(rf"{_PREFIX}(?:del(?:eted?|etion)?|remove?d?){_SUFFIX}")


def sign_drawn(element: Element) -> str:
    """A sign that CSS draws. In raw HTML, a data attribute holds it for the style sheet."""
    for name, value in element.items():
        if name.startswith("data-") and (sign := SIGNS.get(value.strip())):
            return sign
    return ""


def sign_by_name(element: Element) -> str:
    """The sign implied by a class such as `added`, for a line that is only coloured."""
    names = element.get("class", "")
    return "+" if _ADDED.search(names) else "-" if _REMOVED.search(names) else ""


def sign_by_tag(element: Element) -> str:
    """The sign implied by an `<ins>` or `<del>` that starts a line, if it also ends one."""
    if element.tag not in ("ins", "del"):
        return ""
    after = element.tail or ("" if element.getnext() is not None else "\n")
    is_whole = after.startswith("\n") or text_of(element).endswith("\n")
    if not is_whole:
        return ""
    return "+" if element.tag == "ins" else "-"
