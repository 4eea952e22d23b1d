"""Counts the pages of a manual that lose a paragraph from their main content.

uv run python -m tests.benchmarks.manuals /usr/share/doc/postgresql-doc-15/html [FOLDER...]
"""

import re
import sys
from pathlib import Path

from camoufoxd.content.blocks import Block
from camoufoxd.content.convert import from_html

# What the common generators call their menus and footers.
NAVIGATION = re.compile(r"nav|foot|sidebar|\btoc\b|^header$|modal")


def is_paragraph(block: Block) -> bool:
    box = block.box
    while box:
        if box.tag in ("nav", "footer") or (box.parent and NAVIGATION.search(box.names)):
            return False
        box = box.parent
    own_chars = len(block.plain) - block.link_chars
    is_marked = block.box.tag in ("p", "dt", "dd", "pre")
    return own_chars > 80 or (is_marked and own_chars > 0.1 * len(block.plain))


def lost_paragraphs(path: Path) -> list[str]:
    draft = from_html(path.read_text("utf-8", "replace"), f"https://example.com/{path.name}")
    kept = set(draft.main or ())
    blocks = enumerate(draft.layout.blocks)
    return [block.plain for index, block in blocks if index not in kept and is_paragraph(block)]


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        losses = {path: lost_paragraphs(path) for path in sorted(Path(folder).rglob("*.html"))}
        for path, lost in losses.items():
            if lost:
                print(f"  {path.name}: {len(lost)}, such as {lost[0][:60]!r}")
        print(f"{folder}: {sum(map(bool, losses.values()))} of {len(losses)} pages lose any")
