"""Following references by id, in a capture that has joined several documents into one.

Each frame and each shadow root has ids of its own: every Shoelace field is `id="input"`. A frame's
content is inside a `data-cfx-frame` element, and `data-cfx-scope` numbers the shadow roots.
"""

from collections import defaultdict

from lxml import etree

from camoufoxd.content.html.dom import Element


def _scope_of(element: Element) -> tuple[Element | None, str | None]:
    frames = (e for e in element.iterancestors("div") if e.get("data-cfx-frame") is not None)
    return next(frames, None), element.get("data-cfx-scope")


class IdIndex:
    """Elements by an attribute that holds an id, such as `id` itself or a label's `for`."""

    def __init__(self, root: Element, attribute: str = "id") -> None:
        self._elements: dict[str, list[Element]] = defaultdict(list)
        for value in etree.XPath(f"descendant::*/@{attribute}")(root):
            self._elements[str(value)].append(value.getparent())
        # Filled for an id when it is first asked for, since most never are.
        self._by_scope: dict[str, dict[object, list[Element]]] = {}

    def all(self, name: str | None, seen_from: Element) -> list[Element]:
        """Those with the value `name` that are in the same frame and shadow root as `seen_from`."""
        if not name or name not in self._elements:
            return []
        if name not in self._by_scope:
            self._by_scope[name] = defaultdict(list)
            for element in self._elements[name]:
                self._by_scope[name][_scope_of(element)].append(element)
        return self._by_scope[name].get(_scope_of(seen_from), [])

    def first(self, name: str | None, seen_from: Element) -> Element | None:
        return next(iter(self.all(name, seen_from)), None)
