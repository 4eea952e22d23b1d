"""Names a colour, and finds text in raw HTML that has the colour of its background."""

import colorsys
import re

from tinycss2.color3 import RGBA, parse_color  # type: ignore[import-untyped]

from camoufoxd.content.html.css import Rule
from camoufoxd.content.html.dom import Element

_COLOUR = re.compile(r"(?<![\w-])color\s*:([^;!]*)")
_BACKGROUND = re.compile(r"(?<![\w-])background(?:-color|-image)?\s*:([^;!]*)")
_STANDS_OUT = re.compile(r"position|shadow|stroke|blend|margin[\w-]*\s*:[^;]*-\d")
_WHITE = parse_color("white")
# One name for every 30 degrees of hue.
_HUES = "red orange yellow green green green cyan blue blue purple magenta pink".split()


def colour_name(rgb: str) -> str:
    """Turns "rgb(255, 0, 0)" into "red #ff0000"."""
    channels = [min(int(part), 255) for part in re.findall(r"\d{1,3}", rgb)]
    if len(channels) != 3:
        return ""
    hue, light, saturation = colorsys.rgb_to_hls(*(channel / 255 for channel in channels))
    if saturation < 0.15 or not 0.08 < light < 0.95:
        word = "black" if light < 0.2 else "white" if light > 0.9 else "grey"
    else:
        word = _HUES[round(hue * 12) % 12]
    return f"{word} #{bytes(channels).hex()}"


def same_colour_as_background(
    root: Element, rules: list[Rule], styles: dict[Element, str]
) -> set[Element]:
    has_unknown_styles = any(
        "stylesheet" in link.get("rel", "").lower() for link in root.iter("link")
    ) or any("background" in rule.body or "color-scheme" in rule.body for rule in rules)
    return {
        element
        for element, style in styles.items()
        if "color" in style
        and (colours := _COLOUR.findall(style))
        and element.tag not in ("html", "body")
        and (background := _background(element, styles, has_unknown_styles))
        and parse_color(colours[-1]) == background
        # Links, and whatever has attributes, may have colours of their own.
        and not any(inner.attrib for inner in element.iterdescendants())
    }


def _background(
    element: Element, styles: dict[Element, str], has_unknown_styles: bool
) -> RGBA | None:
    """The plain colour behind an element, or None if that is in any doubt."""
    for holder in (element, *element.iterancestors()):
        style = styles.get(holder, "")
        if _STANDS_OUT.search(style) or holder.get("background"):
            return None
        if backgrounds := _BACKGROUND.findall(style) or [*filter(None, [holder.get("bgcolor")])]:
            colour = parse_color(backgrounds[0])
            is_opaque = isinstance(colour, RGBA) and colour.alpha == 1
            return colour if is_opaque and len(backgrounds) == 1 else None
        if has_unknown_styles:
            return None
    return _WHITE
