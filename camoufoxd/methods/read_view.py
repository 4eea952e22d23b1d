"""The part of a page that a read asked for: a slice, an outline, or what `find` matches."""

import trio

from camoufox_client.methods import Part
from camoufox_client.wire import Link, Page
from camoufoxd.call import Call
from camoufoxd.content.document import View
from camoufoxd.content.limits import MAX_LINKS
from camoufoxd.content.retrieval.find import find
from camoufoxd.content.snapshot import extraction
from camoufoxd.content.views.outline import outline
from camoufoxd.content.views.slices import fits
from camoufoxd.methods import answers
from camoufoxd.notes import views as notes
from camoufoxd.notes.kind import tell
from camoufoxd.state.stored_page import StoredPage, anchor_in
from camoufoxd.web.sites import site_of
from camoufoxd.workers.pool import Workers


async def read_view(
    workers: Workers, call: Call, stored: StoredPage, fragment: str, asked: Part
) -> Page:
    document = stored.document
    view = document.full if asked.full else document.main or document.full
    page = answers.frame(stored, view)
    anchor = "" if stored.route else fragment
    if anchor:
        page.url = f"{page.url.partition('#')[0]}#{anchor}"
    if asked.find:
        limit = answers.char_limit(asked, call.config)
        with call.time_limit():
            full = None if view is document.full else document.full
            found = await workers.run(find, view, asked.find, limit, asked.max_bytes, full)
        page.text = found.text
        page.sections = found.sections
        page.truncated = True
        if found.text:
            tell(page, notes.only_passages())
        tell(page, *found.notes)
    elif asked.outline:
        _add_outline(page, view, asked, call)
    else:
        _add_text(page, view, anchor, asked, call)
    if asked.links:
        await _add_links(page, stored, asked, call)
    if asked.schema:
        page.extracted, extraction_notes = extraction.extract(dict(asked.schema), document.refs)
        tell(page, *extraction_notes)
    return page


def _add_outline(page: Page, view: View, asked: Part, call: Call) -> None:
    limit = answers.char_limit(asked, call.config)
    headings = outline(view, asked.depth, lambda text: fits(text, limit, asked.max_bytes))
    answers.add_slice(page, headings.text, asked.offset or 0, asked, call.config)
    first = headings.text.count("\n", 0, page.offset)
    page.sections = headings.sections[first : first + len(page.text.splitlines())]
    page.truncated |= len(headings.sections) < len(view.sections)
    if headings.text:
        tell(page, notes.is_outline())
    tell(page, *headings.notes)


async def _add_links(page: Page, stored: StoredPage, asked: Part, call: Call) -> None:
    kept = links = stored.document.links
    if asked.same_site:
        # In a thread, since the first use loads the public suffix list.
        links = await trio.to_thread.run_sync(_on_site, kept, stored.url)
        if kept and not links:
            tell(page, notes.no_links_on_site(len(kept)))
    limit = asked.max_links or call.config.read.max_links
    answers.list_links(page, links, limit)
    if len(kept) >= MAX_LINKS and len(links) <= limit:
        tell(page, notes.links_not_kept(len(kept)))


def _on_site(links: list[Link], url: str) -> list[Link]:
    site = site_of(url)
    return [link for link in links if site_of(link.url) == site]


def _add_text(page: Page, view: View, anchor: str, asked: Part, call: Call) -> None:
    start = asked.offset
    if start is None and anchor:
        start = anchor_in(view, anchor)
        tell(page, notes.anchor_outside_main() if start is None else notes.starts_at_anchor(start))
    answers.add_slice(page, view.text, start or 0, asked, call.config)
    if page.has_more and not asked.offset and len(view.sections) > 1:
        tell(page, notes.shorter_ways())
