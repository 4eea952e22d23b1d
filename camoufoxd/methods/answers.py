"""Cuts an answer out of a stored page, and says what was cut."""

from camoufox_client.params import Slice
from camoufox_client.wire import CamoufoxError, Link, Page
from camoufoxd.config.schema import Config
from camoufoxd.content.document import View
from camoufoxd.content.views.slices import slice_text
from camoufoxd.notes import views as notes
from camoufoxd.state.loaded_page import LoadedPage


def char_limit(params: Slice, config: Config) -> int:
    return min(params.max_chars or config.read.default_max_chars, config.read.max_chars_ceiling)


def cut(text: str, params: Slice, config: Config, offset: int = 0, reserved: int = 0) -> str:
    """`reserved` is how much of the limit the rest of the answer takes."""
    return slice_text(text, offset, char_limit(params, config) - reserved, params.max_bytes)


def frame(stored: LoadedPage, view: View) -> Page:
    """An answer with all but its text."""
    return Page(
        url=stored.url,
        title=stored.document.title,
        published=stored.document.published,
        author=stored.document.author,
        next_page=stored.document.next_page,
        http_status=stored.status,
        total_chars=len(view.text),
        refs_count=len(stored.document.refs),
        settled=stored.verdict != "unfinished",
        settled_in_ms=stored.settled_in_ms,
        served_by=stored.served_by,
        notes=[*stored.notes, *view.notes],
    )


def add_slice(
    page: Page, text: str, offset: int, params: Slice, config: Config, reserved: int = 0
) -> None:
    page.text = cut(text, params, config, offset, reserved)
    describe_slice(page, text, offset, offset + len(page.text), params, config, reserved)


def describe_slice(
    page: Page, text: str, offset: int, end: int, params: Slice, config: Config, reserved: int = 0
) -> None:
    """Says that the answer holds `text[offset:end]`, and what cut it there."""
    if offset > len(text):
        raise CamoufoxError(
            "unsupported",
            f"offset is past the end of the text, which has {len(text)} characters. "
            "Use a smaller one.",
        )
    limit = char_limit(params, config)
    page.offset = offset
    if end == len(text):
        if offset:
            page.notes.append(notes.end_of_text(offset))
        return
    page.truncated = page.has_more = True
    page.next_offset = end
    if (
        params.max_bytes
        and len(text[offset : offset + limit - reserved].encode()) > params.max_bytes
    ):
        page.notes.append(notes.cut(offset, end, len(text), "maxBytes", params.max_bytes))
    elif (params.max_chars or 0) > limit:
        page.capped_at = limit
        page.notes.append(notes.cut(offset, end, len(text), "ceiling", limit))
    else:
        page.notes.append(notes.cut(offset, end, len(text), "maxChars", limit))


def list_links(page: Page, links: list[Link], limit: int) -> None:
    page.links = links[:limit]
    if len(links) > limit:
        page.notes.append(notes.links_cut(limit, len(links)))
