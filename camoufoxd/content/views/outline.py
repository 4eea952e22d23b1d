"""Lists a view's headings as a table of contents."""

from collections.abc import Callable

from camoufoxd.content.document import View
from camoufoxd.notes.views import deeper_headings, no_outline


def outline(
    view: View, depth: int | None = None, fits: Callable[[str], bool] = lambda _: True
) -> View:
    """The headings, one a line, each with where it starts and how much stands under it.

    `depth` counts the levels that the page uses. Without it, there are as many as fit.
    """
    if not view.sections:
        return View("", notes=[no_outline()])
    levels = sorted({section.level for section in view.sections})
    shown = min(depth or len(levels), len(levels))
    listing = _down_to(view, levels[shown - 1])
    while depth is None and shown > 1 and not fits(listing.text):
        shallower = _down_to(view, levels[shown - 2])
        if len(shallower.sections) == 1:
            # The page's title alone is useless, so list the first slice of the deeper level.
            break
        listing = shallower
        shown -= 1
    if left_out := len(view.sections) - len(listing.sections):
        listing.notes.append(deeper_headings(left_out, shown, len(levels), to_fit=depth is None))
    return listing


def _down_to(view: View, level: int) -> View:
    sections = [section for section in view.sections if section.level <= level]
    lines = (f"{'#' * s.level} {s.title} (offset {s.offset}, {s.chars} chars)" for s in sections)
    return View("\n".join(lines), sections)
