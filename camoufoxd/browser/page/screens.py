"""Screen sizes and colour schemes, as people write them."""

import re

from camoufoxd.browser.interface import Screen
from camoufoxd.browser.page.steps import bad_argument

# What a gateway accepts.
_SIDES = range(100, 4001)
_PART = re.compile(r"(\d{1,9})\s*(?:px)?\s*[x×*]\s*(\d{1,9})\s*(?:px)?|(dark|light)(?: mode)?")


def parse_screen(written: str) -> Screen:
    """Such as "390x844", "dark" or "390x844 dark"."""
    written = written.lower()
    parts = _PART.findall(written)
    sizes = [(int(width), int(height)) for width, height, _ in parts if width]
    schemes = [scheme for _, _, scheme in parts if scheme]
    has_other_words = bool(_PART.sub("", written).replace(",", "").strip())
    if not parts or has_other_words or len(sizes) > 1 or len(schemes) > 1:
        raise bad_argument("Give a size such as 390x844, or dark or light, or both: 390x844 dark")
    if sizes and not all(side in _SIDES for side in sizes[0]):
        raise bad_argument(f"A screen's sides are from {_SIDES[0]} to {_SIDES[-1]} pixels")
    return Screen(size=sizes[0] if sizes else None, color_scheme=schemes[0] if schemes else None)
