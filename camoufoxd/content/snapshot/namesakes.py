"""Tells apart controls with the same name, such as each row's Delete, by their rows' text."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from camoufox_client.wire import Control
from camoufoxd.content.html.dom import Element, squeeze
from camoufoxd.content.html.tags import UNSHOWN
from camoufoxd.content.snapshot.roles import FIELDS, role_of

_MAX_CHARS = 40
_MAX_PIECES = 60


def with_row_context(controls: dict[Element, Control]) -> list[Control]:
    groups = defaultdict(list)
    for element, control in controls.items():
        if control.role not in ("heading", "link") and "[at=" not in control.state:
            groups[control.role, control.name].append(element)
    described = dict(controls)
    for group in (each for each in groups.values() if len(each) > 1):
        holders = Counter(ancestor for element in group for ancestor in element.iterancestors())
        for element in group:
            # A control's row is its largest ancestor that holds no other control of the group.
            own = [ancestor for ancestor in element.iterancestors() if holders[ancestor] == 1]
            if own and (words := squeeze(" ".join(islice(_words(own[-1], element), _MAX_PIECES)))):
                words = words if len(words) <= _MAX_CHARS else f"{words[:_MAX_CHARS].rstrip()}…"
                state = f'{controls[element].state} [in "{words}"]'.lstrip()
                described[element] = replace(controls[element], state=state)
    return list(described.values())


def _words(element: Element, control_element: Element) -> Iterator[str]:
    """Leaves out fields, or typing into one would change how its neighbours are described."""
    if element is control_element or element.tag in UNSHOWN or role_of(element) in FIELDS:
        return
    yield element.text or ""
    for child in element:
        yield from _words(child, control_element)
        yield child.tail or ""
