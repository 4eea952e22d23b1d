"""A page's accessibility tree as indented text, with a ref on what can be acted on.

It is made from the same capture as the Markdown. The gateway's own snapshot keeps text that the
page hides, stops at 500 refs, and numbers them differently from one call to the next.
"""

import re

from camoufox_client.wire import Control
from camoufoxd.content.blocks import Anchor, Block, Layout
from camoufoxd.content.html.dom import Element, parse, squeeze
from camoufoxd.content.html.hidden import hidden_elements
from camoufoxd.content.html.tags import BLOCKS, UNSHOWN
from camoufoxd.content.html.urls import Resolver
from camoufoxd.content.snapshot.names import Names
from camoufoxd.content.snapshot.roles import FIELDS, NAMED_BY_CONTENT, role_of, shown_text
from camoufoxd.content.snapshot.states import state_of


class Tree:
    def __init__(self, root: Element, url: str, *, has_refs: bool) -> None:
        self._names = Names(root)
        self._urls = Resolver(root, url)
        self._has_refs = has_refs
        self._hidden = hidden_elements(root) if root.get("data-cfx-rendered") is None else set()
        self.lines: list[str] = []
        self.controls: dict[Element, Control] = {}
        self.anchor_lines: dict[str, int] = {}
        self._pending_text: list[str] = []
        self._add(root, 0)

    def _add(self, element: Element, depth: int) -> None:
        for name in (element.get("id"), element.tag == "a" and element.get("name")):
            if name:
                self.anchor_lines.setdefault(name, len(self.lines))
        if element.tag in UNSHOWN or element.tag == "head" or element in self._hidden:
            return
        role = role_of(element)
        if not role and self._has_refs and element.get("data-cfx-ref") and element.tag != "input":
            role = "button"
        is_block = element.tag in BLOCKS or element.tag == "br"
        if role or is_block:
            self._flush(depth)
        if role:
            self._add_node(element, role, depth)
        else:
            self._add_children(element, depth)
            if is_block:
                self._flush(depth)

    def _flush(self, depth: int) -> None:
        if text := squeeze("".join(self._pending_text)):
            self.lines.append(f"{'  ' * depth}- text: {text}")
        self._pending_text.clear()

    def _add_children(self, element: Element, depth: int) -> None:
        self._pending_text.append(element.text or "")
        for child in element:
            self._add(child, depth)
            self._pending_text.append(child.tail or "")

    def _add_node(self, element: Element, role: str, depth: int) -> None:
        name = self._names.of(element, role)
        state = state_of(element, role)
        if role == "img" and not name:
            return
        ref = self._ref(element, role)
        if ref:
            self.controls[element] = Control(ref, role, name, state)
        quoted = name.replace('"', '\\"')
        parts = [f"{'  ' * depth}- {role}", name and f'"{quoted}"', ref and f"[{ref}]", state]
        place = len(self.lines)
        self.lines.append(" ".join(filter(None, parts)))
        if role == "link" and (url := self._urls.target(element.get("href", ""))):
            self.lines.append(f"{'  ' * (depth + 1)}- /url: {url}")
        name_has_text = role in NAMED_BY_CONTENT and squeeze(shown_text(element)) in name
        if element.tag != "textarea":
            first = len(self.lines)
            self._add_children(element, depth + 1)
            self._flush(depth + 1)
            if name_has_text:
                # Drop the text that the name repeats, but keep any controls inside.
                self.lines[first:] = [line for line in self.lines[first:] if not _is_text(line)]
        if len(self.lines) == place + 2 and _is_text(self.lines[-1]):
            self.lines[place] += self.lines.pop().lstrip().removeprefix("- text")
        elif len(self.lines) > place + 1:
            self.lines[place] += ":"

    def _ref(self, element: Element, role: str) -> str:
        if (role not in NAMED_BY_CONTENT and role not in FIELDS) or element.tag == "option":
            return ""
        if not self._has_refs:
            return f"e{len(self.controls) + 1}"
        ref = element.get("data-cfx-ref", "")
        return ref if re.fullmatch(r"e\d{1,9}", ref) else ""


def _is_text(line: str) -> bool:
    return line.lstrip().startswith("- text: ")


def tree_of(html: str, url: str, *, has_refs: bool) -> tuple[Layout, list[Control]]:
    tree = Tree(parse(html), url, has_refs=has_refs)
    blocks = [
        Block("verbatim" if line.lstrip().startswith("- /url") else "line", f"{line}\n")
        for line in tree.lines
    ]
    if blocks:
        blocks[-1].text = blocks[-1].text.removesuffix("\n")
    anchors = [Anchor(name, at) for name, at in tree.anchor_lines.items()]
    return Layout(blocks, anchors=anchors), list(tree.controls.values())
