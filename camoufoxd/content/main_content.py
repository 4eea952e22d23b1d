"""Chooses the blocks that a reader came for."""

from camoufoxd.content.blocks import Layout


def choose(layout: Layout, title: str) -> list[int]:
    for box in layout.boxes:
        if box.tag == "main" or box.names.endswith(" main"):
            return list(range(box.start, box.end))
    return list(range(len(layout.blocks)))
