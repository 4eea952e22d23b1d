"""Cuts an answer out of a stored page, and says what was cut."""

from camoufox_client.methods import Slice
from camoufox_client.wire import CamoufoxError, Link, Page
from camoufoxd.config.schema import Config
from camoufoxd.content.document import View
from camoufoxd.content.views.slices import slice_text
from camoufoxd.notes import views as notes
from camoufoxd.notes.kind import tell
from camoufoxd.state.stored_page import StoredPage


def char_limit(asked: Slice, config: Config) -> int:
    return min(asked.max_chars or config.read.default_max_chars, config.read.max_chars_ceiling)


def cut(text: str, asked: Slice, config: Config, offset: int = 0, reserved: int = 0) -> str:
    """`reserved` is how much of the limit the rest of the answer takes."""
    return slice_text(text, offset, char_limit(asked, config) - reserved, asked.max_bytes)


def frame(stored: StoredPage, view: View) -> Page:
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
        notes=[str(note) for note in (*stored.notes, *view.notes)],
    )


def add_slice(
    page: Page, text: str, offset: int, asked: Slice, config: Config, reserved: int = 0
) -> None:
    if offset > len(text):
        raise CamoufoxError(
            "unsupported",
            f"offset is past the end of the text, which has {len(text)} characters. "
            "Use a smaller one.",
        )
    limit = char_limit(asked, config)
    page.text = cut(text, asked, config, offset, reserved)
    page.offset = offset
    end = offset + len(page.text)
    if end == len(text):
        if offset:
            tell(page, notes.end_of_text(offset))
        return
    page.truncated = page.has_more = True
    page.next_offset = end
    if asked.max_bytes and len(text[offset : offset + limit - reserved].encode()) > asked.max_bytes:
        tell(page, notes.cut(offset, end, len(text), "maxBytes", asked.max_bytes))
    elif (asked.max_chars or 0) > limit:
        page.capped_at = limit
        tell(page, notes.cut(offset, end, len(text), "ceiling", limit))
    else:
        tell(page, notes.cut(offset, end, len(text), "maxChars", limit))


def list_links(page: Page, links: list[Link], limit: int) -> None:
    page.links = links[:limit]
    if len(links) > limit:
        tell(page, notes.links_cut(limit, len(links)))
