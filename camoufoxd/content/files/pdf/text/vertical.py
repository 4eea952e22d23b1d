"""Finds Chinese and Japanese that is written from top to bottom."""

import re
from collections.abc import Callable
from itertools import pairwise

from camoufoxd.content.files.pdf.geometry import Rect

CJK = re.compile("[\u3001-\u30ff\u3400-\u9fff\uac00-\ud7af\ufe10-\ufe4f\uff01-\uff60]")
# Fewer characters above each other may be the cells of a table.
_MIN_STACKED = 4


def vertical_lines(text: str, box_of: Callable[[int], Rect]) -> list[list[int]]:
    """The indices of each vertical line's characters. `box_of` gives a box on the upright page."""
    if not CJK.search(text):
        return []
    runs: list[list[int]] = []
    steps_down = []
    before = None
    for found in re.finditer(r"\S", text):
        box = box_of(found.start())
        size = max(box.width, box.height, before.width if before else 0)
        step = (box.y - before.y) / size if before and size else -1
        # A short number stands across the line, and punctuation off its centre.
        is_in_line = before is not None and abs(box.x - before.x) < 0.8 * size and -0.2 < step < 1.7
        if not is_in_line or (step < 0.2 and CJK.match(found[0])):
            runs.append([])
            steps_down.append(0)
        elif step >= 0.2:
            steps_down[-1] += 1
        runs[-1].append(found.start())
        before = box
    with_cjk = [
        (run, steps)
        for run, steps in zip(runs, steps_down, strict=True)
        if any(CJK.match(text[at]) for at in run)
    ]
    lines = [run for run, steps in with_cjk if steps >= _MIN_STACKED - 1]
    if sum(map(len, lines)) < len(CJK.findall(text)) / 2:
        return lines
    # On a vertical page, the short lines that end paragraphs are vertical too.
    ends = {run[-1] for run in lines}
    previous_end = {run[0]: before[-1] for before, run in pairwise(runs)}
    return [run for run, steps in with_cjk if steps or previous_end.get(run[0]) in ends]
