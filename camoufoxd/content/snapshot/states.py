"""An element's state, as flags in brackets."""

import re

from camoufoxd.content.html.dom import Element, squeeze
from camoufoxd.content.html.tags import HEADINGS
from camoufoxd.content.snapshot.names import colour_of
from camoufoxd.content.snapshot.roles import FIELDS, shown_text
from camoufoxd.content.snapshot.values import MAX_VALUE_CHARS, shorten, value_flag

_MAX_OPTIONS_CHARS = 400
_FLAGS = ("checked", "disabled", "expanded", "pressed", "selected", "multiple", "readonly")
_CAPTURED_STATE = re.compile(r"checked|draggable|size=\d{1,5}x\d{1,5}|at=-?\d{1,5},-?\d{1,5}")
_TYPES = ("date", "time", "datetime-local", "month", "week", "color", "file")
# The state in a class name such as "on", "is-checked", "Mui-selected" or "row--unread".
_STATE_CLASS = re.compile(
    r"(?:[\w-]*[-_])?(?<!not-)(?<!un-)(?<!no-)(on|checked|selected|active|unread)", re.IGNORECASE
)


def row_flags(row: Element) -> str:
    """Whether a row that is not itself a control is selected or unread."""
    flags = [flag for flag in _drawn_states(row) if flag in ("selected", "unread")]
    if row.get("aria-selected") == "true":
        flags.append("selected")
    return " ".join(f"[{flag}]" for flag in dict.fromkeys(flags))


def _drawn_states(element: Element) -> list[str]:
    """The states that a page shows only by style. ARIA, where the element has it, is believed."""
    if any(element.get(f"aria-{name}") for name in ("checked", "pressed", "selected")):
        return []
    if element.tag == "input":
        return []
    words = [*element.get("class", "").split(), element.get("data-state", "")]
    states = [found[1].lower() for found in map(_STATE_CLASS.fullmatch, words) if found]
    if not states and element.get("aria-current", "false") not in ("false", ""):
        states.append("active")
    return list(dict.fromkeys(states))


def state_of(element: Element, role: str) -> str:
    flags = [
        flag
        for flag in _FLAGS
        if element.get(flag) is not None or element.get(f"aria-{flag}") == "true"
    ]
    flags += filter(_CAPTURED_STATE.fullmatch, element.get("data-cfx-state", "").split()[:3])
    if role not in FIELDS and role != "heading" and not flags:
        flags += _drawn_states(element)
    if element.tag == "text" and (colour := colour_of(element)):
        flags.append(f"colour={colour}")
    if element.get("aria-checked") == "mixed":
        flags.append("mixed")
    if role == "heading":
        flags.append(f"level={HEADINGS.get(str(element.tag), 2)}")
    if element.tag == "input" and element.get("type") in _TYPES:
        flags.append(f"type={element.get('type')}")
    if role == "link" and element.get("data-cfx-ref") and _is_only_a_control(element):
        flags.append("control")
    if role == "slider":
        low, high = (element.get(f"aria-value{end}") or element.get(end) for end in ("min", "max"))
        flags.append(f"range={(low or '0')[:20]} to {(high or '100')[:20]}")
    if role in FIELDS and (value := squeeze(_value(element))):
        flags.append(value_flag(value))
    if reason := squeeze(element.get("data-cfx-invalid", "")):
        flags.append(f'invalid="{shorten(reason, MAX_VALUE_CHARS)}"')
    if element.tag == "select":
        options = " | ".join(squeeze(shown_text(each)) for each in element.iter("option"))
        flags.append(f'options="{shorten(options, _MAX_OPTIONS_CHARS)}"')
    return " ".join(f"[{flag}]" for flag in flags)


def _is_only_a_control(link: Element) -> bool:
    """Whether the link has no text or no address, and so does not appear as one in Markdown."""
    href = link.get("href", "").strip()
    return href in ("", "#") or href.startswith("javascript:") or not shown_text(link).strip()


def _value(element: Element) -> str:
    if element.get("data-cfx") == "unseen":
        return ""
    if element.tag == "input":
        return element.get("value", "")
    if element.tag == "select":
        return ", ".join(map(shown_text, element.iterfind(".//option[@selected]")))
    if element.tag == "textarea":
        return element.text or ""
    if element.get("data-cfx-role") == "canvas":
        return ""
    return element.get("data-cfx-value") or element.get("aria-valuenow") or shown_text(element)
