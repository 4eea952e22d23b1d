"""Carries refs over a reload, as when a form posts and the server draws the same page again."""

from collections import defaultdict

from camoufox_client.wire import Control
from camoufoxd.content.views.changes import REF, without_refs


def same_controls(
    before: str, old: list[Control], after: str, new: list[Control]
) -> dict[str, str]:
    """Each old ref's successor, where both pages have just one such control on just such a line."""
    lines_now = set(after.split("\n"))
    successors = _by_identity(after, new)
    captions = _captions(before)
    return {
        refs[0]: successors[identity][0]
        for identity, refs in _by_identity(before, old).items()
        if len(refs) == len(successors.get(identity, ())) == 1
        and (not captions[refs[0]] or captions[refs[0]] in lines_now)
    }


def renumber(text: str, successors: dict[str, str]) -> str:
    return REF.sub(lambda found: f"[{successors.get(found[1], found[1])}]", text)


def _by_identity(text: str, controls: list[Control]) -> dict[tuple[str, int, str, str], list[str]]:
    states = {control.ref: control.state for control in controls}
    found = defaultdict(list)
    previous = ""
    for line in filter(str.strip, text.split("\n")):
        plain = without_refs(line)
        for place, ref in enumerate(REF.findall(line)):
            # A namesake's state quotes its row.
            found[plain, place, states.get(ref, ""), "" if _is_row(line) else previous].append(ref)
        previous = plain
    return found


def _captions(text: str) -> dict[str, str]:
    """By ref, the last line of plain text above it, which may name the record that it acts on."""
    captions: dict[str, str] = {}
    caption = ""
    for line in filter(str.strip, text.split("\n")):
        refs = REF.findall(line)
        if not refs:
            caption = line
        captions |= dict.fromkeys(refs, "" if _is_row(line) else caption)
    return captions


def _is_row(line: str) -> bool:
    return line.startswith(("|", "- "))
