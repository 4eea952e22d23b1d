"""Reads the nodes of a page's JSON-LD."""

import json
import re
from typing import Any

from camoufoxd.content.html.dom import Element

Node = dict[str, Any]

# Pages put HTML comments, CDATA marks or a semicolon around the JSON.
_WRAPPER = re.compile(
    r"^\s*+(?://|/\*)?\s*+(?:<!--|<!\[CDATA\[)(?:\s*\*/)?"
    r"|(?://\s*+|/\*\s*+)?(?:-->|]]>)(?:\s*\*/)?\s*$|;\s*$"
)


def read(root: Element) -> tuple[list[Node], int]:
    """The nodes, and the number of scripts that are not valid JSON."""
    nodes = []
    broken = 0
    for script in root.iter("script"):
        if "ld+json" not in script.get("type", "").lower() or not (script.text or "").strip():
            continue
        source = _WRAPPER.sub("", script.text or "")
        try:
            # Numbers stay as they are written, so that 19.90 is not 19.9.
            data = json.loads(source, strict=False, parse_float=str, parse_int=str)
        except (ValueError, RecursionError):
            broken += 1
            continue
        for node in nodes_in(data):
            nodes += [node, *nodes_in(node.get("@graph"))]
    return nodes, broken


def with_main_entities(nodes: list[Node]) -> list[Node]:
    """Moves what a page is about out of the page's node, to stand before it."""
    return [each for node in nodes for each in (*nodes_in(node.pop("mainEntity", None)), node)]


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def nodes_in(value: object) -> list[Node]:
    """Some pages put a list inside the list."""
    return [each for item in listed(value) for each in listed(item) if isinstance(each, dict)]
