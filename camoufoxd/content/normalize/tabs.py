"""Moves each tab's name from the tab bar to the top of its panel."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from lxml import etree

from camoufoxd.content.html.dom import Element, squeeze, text_of
from camoufoxd.content.html.editing import erase, new, swap
from camoufoxd.content.html.ids import IdIndex

_TAB_BAR = re.compile(
    r"(?:^|[\s_-])(?:tabs?|tabbed-labels|tab(?:s?[-_]*)(?:list|nav|bar|buttons|headers?|labels))"
    r"(?:\s|$)",
    re.IGNORECASE,
)
_PANEL = re.compile(r"pane|content|block|tab|language-", re.IGNORECASE)
# The class of a panel that directly follows its own label, with no tab bar.
_OWN_PANEL = re.compile(r"tab(?:s|bed)?[-_]*(?:content|pane)", re.IGNORECASE)
_PANEL_ATTRIBUTES = ("aria-controls", "data-bs-target", "data-target", "data-tab", "href")
_MAX_NAME_CHARS = 100
# How many wrappers may stand around the bar, or around the panels.
_WRAPPERS = 4
_NEARBY = 50

_marked_tabs = etree.XPath("descendant::*/@data-cfx-tab")
_marked_panels = etree.XPath("descendant::*/@data-cfx-panel")


def name_panels(
    root: Element, lists: list[Element], tabs: list[Element], classed: list[tuple[str, Element]]
) -> None:
    """`classed` holds (class, element) for the elements that may be tab bars without a role."""
    bars: dict[Element, list[Element]] = {}
    known = set(lists)
    for tab in tabs:
        bar = next((e for e in tab.iterancestors() if e in known), tab.getparent())
        if bar is not None:
            bars.setdefault(bar, []).append(tab)
    around = {e for tab in tabs for e in tab.iterancestors()}
    for bar in (*lists, *(element for names, element in classed if _TAB_BAR.search(names))):
        if bar not in around and (found := _tabs_without_roles(bar)):
            bars[bar] = found
    for names, element in classed:
        label = element.getprevious()
        if label is not None and label.tag == "label" and _OWN_PANEL.search(names):
            bars[label] = [label]
    done = _name_by_bars(root, bars) if bars else set()
    marked = {str(number): number.getparent() for number in _marked_tabs(root)}
    for number in _marked_panels(root) if marked else ():
        if number.getparent() not in done and number in marked:
            _move_name(marked[number], number.getparent())


def _name_by_bars(root: Element, bars: dict[Element, list[Element]]) -> set[Element]:
    """Names the panels of each bar's tabs, and returns those panels."""
    by_id = IdIndex(root)
    by_label = IdIndex(root, "aria-labelledby")
    done: set[Element] = set()
    for bar, members in bars.items():
        panels = [_panel_of(tab, by_id, by_label) for tab in members]
        if bar.tag == "label":
            panels = [bar.getnext()]
        elif len(set(panels)) < len(panels):
            panels = _by_position(bar, members, panels)
        for tab, panel in zip(members, panels, strict=True):
            if panel is not None and panel not in done and panel not in tab.iterancestors():
                done.add(panel)
                _move_name(tab, panel)
                # Tabs made without a script are the labels of radio buttons that are not shown.
                switch = by_id.first(tab.get("for"), tab)
                if switch is not None and switch.tag == "input":
                    erase(switch)
    return done


def _tabs_without_roles(bar: Element) -> list[Element]:
    tabs = [child for child in bar if child.tag != "input" and child.get("data-cfx") != "gone"]
    are_tabs = all(tab.tag in ("a", "button", "label", "li") for tab in tabs)
    return tabs if len(tabs) > 1 and are_tabs and all(map(_name, tabs)) else []


def _name(tab: Element) -> str:
    name = squeeze(" ".join(tab.itertext())) or tab.get("aria-label") or tab.get("title") or ""
    return name if len(name) <= _MAX_NAME_CHARS else ""


def _panel_of(tab: Element, by_id: IdIndex, by_label: IdIndex) -> Element | None:
    for labelled in by_label.all(tab.get("id"), tab):
        if labelled.get("role") == "tabpanel":
            return labelled
    for element in (tab, *tab.iterchildren("a", "button")):
        for attribute in _PANEL_ATTRIBUTES:
            panel = by_id.first(element.get(attribute, "").removeprefix("#"), element)
            is_sure = attribute != "href" or element.get("role") == "tab"
            if panel is not None and panel.tag != "input" and (is_sure or _is_panel(panel)):
                return panel
    return None


def _is_panel(element: Element) -> bool:
    if element.tag in ("input", "label", "a", "button", "span"):
        return False
    return element.get("role") == "tabpanel" or bool(_PANEL.search(element.get("class", "")))


def _by_position(
    bar: Element, tabs: list[Element], known: list[Element | None]
) -> list[Element | None]:
    """Pairs tabs with panels where attributes do not.

    As many panels as tabs are in the tabs' order. A single panel belongs to the selected tab.
    """
    uses = Counter(known)
    if len(uses.keys() - {None}) > 1:
        return [panel if uses[panel] == 1 else None for panel in known]
    chosen = next((tab for tab in tabs if tab.get("aria-selected") == "true"), None)
    only = next((panel for panel in known if panel is not None), None)
    if only is not None and uses[only] == 1:
        return known
    for group in _groups_after(bar):
        panels = [e for e in group if e.get("role") == "tabpanel"] or [*filter(_is_panel, group)]
        if len(panels) == len(tabs):
            return [*panels]
        if panels and panels[0].get("role") == "tabpanel":
            only = panels[0] if only is None and len(panels) == 1 else only
            break
    return [only if tab is chosen else None for tab in tabs]


def _groups_after(bar: Element) -> Iterator[list[Element]]:
    for holder in (bar, *islice(bar.iterancestors(), _WRAPPERS)):
        group = list(islice(holder.itersiblings(), _NEARBY))
        filled = [element for element in group if _has_text(element)]
        for _ in range(_WRAPPERS if filled else 0):
            yield group
            group = list(islice(filled[0], _NEARBY))
            if not (filled := [element for element in group if _has_text(element)]):
                return
        if filled:
            return


def _has_text(element: Element) -> bool:
    return element.tag not in ("script", "style") and any(map(str.strip, element.itertext()))


def _move_name(tab: Element, panel: Element) -> None:
    """Leaves the name in the bar if the panel is empty, as it is until its content is loaded."""
    is_in_place = tab.getnext() is panel and tab.tag != "label"
    if is_in_place or not (name := _name(tab)) or not text_of(panel).strip():
        return
    if panel.tag in ("html", "body", "td", "tr", "tbody") or tab in panel.iterancestors():
        return
    erase(tab)
    head = new("summary")
    head.append(new("b", name))
    swap(panel, section := new("div"))
    section.extend((head, panel))
