"""An element's state, as flags in brackets."""

import re

from camoufoxd.content.html.dom import Element, squeeze
from camoufoxd.content.html.tags import HEADINGS
from camoufoxd.content.snapshot.names import colour_of
from camoufoxd.content.snapshot.roles import FIELDS, shown_text

_MAX_VALUE_CHARS = 200
_MAX_OPTIONS_CHARS = 400
_FLAGS = ("checked", "disabled", "expanded", "pressed", "selected", "multiple", "readonly")
_CAPTURED_STATE = re.compile(r"checked|draggable|size=\d{1,5}x\d{1,5}|at=-?\d{1,5},-?\d{1,5}")
_TYPES = ("date", "time", "datetime-local", "month", "week", "color", "file")


def state_of(element: Element, role: str) -> str:
    flags = [
        flag
        for flag in _FLAGS
        if element.get(flag) is not None or element.get(f"aria-{flag}") == "true"
    ]
    flags += filter(_CAPTURED_STATE.fullmatch, element.get("data-cfx-state", "").split()[:3])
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
        flags.append(f'value="{_cut(value, _MAX_VALUE_CHARS)}"')
    if reason := squeeze(element.get("data-cfx-invalid", "")):
        flags.append(f'invalid="{_cut(reason, _MAX_VALUE_CHARS)}"')
    if element.tag == "select":
        options = " | ".join(squeeze(shown_text(each)) for each in element.iter("option"))
        flags.append(f'options="{_cut(options, _MAX_OPTIONS_CHARS)}"')
    return " ".join(f"[{flag}]" for flag in flags)


def _is_only_a_control(link: Element) -> bool:
    """Whether the link has no text or no address, and so does not appear as one in Markdown."""
    href = link.get("href", "").strip()
    return href in ("", "#") or href.startswith("javascript:") or not shown_text(link).strip()


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}… (cut from {len(text)} characters)"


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
