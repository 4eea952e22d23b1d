"""Runs every normalisation on a tree. The order matters: tables must exist before their icons."""

import re
from collections import defaultdict

from camoufoxd.content.html.dom import Element, text_of
from camoufoxd.content.html.editing import new, prepend
from camoufoxd.content.html.static_styles import apply_static_styles
from camoufoxd.content.html.urls import Resolver
from camoufoxd.content.normalize import (
    callouts,
    code_rows,
    embeds,
    footnotes,
    grids,
    icons,
    superscripts,
    tabs,
    unread,
)

_MAX_VALUE_CHARS = 80

# A quick filter for the classes of tabs, lines of code, ratings and answers.
_TELLING_CLASS = re.compile("ab|ine|star|rating|accepted-answer")


def normalize(root: Element, urls: Resolver) -> None:
    apply_static_styles(root)
    embeds.link_documents(root, urls)
    by_role: defaultdict[str, list[Element]] = defaultdict(list)
    classed: list[tuple[str, Element]] = []
    for element in root.iterdescendants():
        if role := element.get("role"):
            by_role[role.strip().lower()].append(element)
        if (names := element.get("class")) and _TELLING_CLASS.search(names):
            classed.append((names, element))
    for role in ("checkbox", "switch", "radio"):
        for element in by_role[role]:
            _add_checkbox(element, role)
    for role in ("progressbar", "meter", "slider", "spinbutton"):
        for element in by_role[role]:
            _add_value(element, has_scale=role != "spinbutton")
    for role in ("grid", "treegrid", "table"):
        for grid in by_role[role]:
            grids.to_table(grid)
    callouts.demote_titles(root)
    tabs.name_panels(root, by_role["tablist"], by_role["tab"], classed)
    code_rows.join_lines(root, classed)
    ratings = [element for names, element in classed if "star" in names or "rating" in names]
    icons.name_icons(root, by_role["button"], [*by_role["img"], *ratings])
    for names, element in classed:
        if "accepted-answer" in names.split():
            prepend(element, new("p", "[accepted answer]", **{"class": "accepted"}))
    unread.mark_unread(root)
    footnotes.link_footnotes(root, urls)
    superscripts.mark_scripts(root)


def _add_checkbox(element: Element, role: str) -> None:
    state = element.get("aria-checked")
    if state is not None and next(element.iter("input"), None) is None:
        box = new("input", type="radio" if role == "radio" else "checkbox")
        if state != "false":
            box.set("checked", state)
        prepend(element, box)


def _add_value(element: Element, *, has_scale: bool) -> None:
    current = element.get("aria-valuenow", "")
    maximum = element.get("aria-valuemax")
    value = f"{current} of {maximum}" if current and maximum and has_scale else current
    value = element.get("aria-valuetext") or value
    has_field = next(element.iter("input", "progress", "meter"), None) is not None
    if 0 < len(value) <= _MAX_VALUE_CHARS and not has_field and not text_of(element).strip():
        prepend(element, new("input", value=value))
