"""Carries refs over a reload, as when a form posts and the server draws the same page again."""

from collections import defaultdict

from camoufox_client.wire import Control
from camoufoxd.content.views.changes import REF, without_refs


def same_controls(
    before: str, old: list[Control], after: str, new: list[Control]
) -> dict[str, str]:
    """Each old ref's successor, where both pages have just one such control on just such a line."""
    successors = _by_identity(after, new)
    return {
        refs[0]: successors[identity][0]
        for identity, refs in _by_identity(before, old).items()
        if len(refs) == 1 and len(successors.get(identity, ())) == 1
    }


def renumber(text: str, successors: dict[str, str]) -> str:
    return REF.sub(lambda found: f"[{successors.get(found[1], found[1])}]", text)


def _by_identity(text: str, controls: list[Control]) -> dict[tuple[str, int, str, str], list[str]]:
    states = {control.ref: control.state for control in controls}
    found = defaultdict(list)
    # Outside a list or table, the last line of plain text says what a control belongs to.
    context = ""
    for line in text.split("\n"):
        plain = without_refs(line)
        refs = REF.findall(line)
        if plain.strip() and not refs:
            context = plain
        is_row = line.startswith(("|", "- "))
        for place, ref in enumerate(refs):
            # A namesake's state quotes its row.
            found[plain, place, states.get(ref, ""), "" if is_row else context].append(ref)
    return found
